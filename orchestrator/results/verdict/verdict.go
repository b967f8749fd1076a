// Package verdict judges whether a run on containers was the experiment that
// its scenario describes. An overloaded host gives plausible wrong numbers, and
// nothing else would show it. See [Judge].
package verdict

import (
	"fmt"
	"strings"
)

// MinSpareCPU is the share of a host that must be idle for its times to be trusted.
const MinSpareCPU = 0.10

// The other limits of a faithful run.
const (
	// A policy that meets delays also decides worse, so a job can lose twice what its tasks do.
	maxSlotLag = 0.02
	// maxAddedTime leaves room, in the 5% within which a faithful run must be,
	// for those decisions and for the 0.8% that HDFS's checksums take.
	maxAddedTime  = 0.025
	maxArrivalLag = 0.03
	maxThrottled  = 0.15 // validating a burst of blocks takes a quiet master to 5%
	// maxStolenCPU is for a run at full speed. Slow motion shrinks every stall, and raises it in proportion.
	maxStolenCPU = 0.05
)

// Evidence is what was measured beside the run. Its shares are fractions of 1.
type Evidence struct {
	// SlotLag is the time by which tasks overran their pace, as the host saw
	// them, over the time that they should have taken.
	SlotLag float64 `json:"slot_lag"`
	// JobLag is the share of the jobs' time that the host's delays added, along the slot that ended each.
	JobLag float64 `json:"job_lag"`
	// LinkReached is the share of its rate that WorstLink reached while busy.
	LinkReached float64 `json:"link_reached"`
	WorstLink   string  `json:"worst_link"`
	Links
	// Drops counts the packets that a link's queue had no room for.
	Drops int64 `json:"drops"`
	// ArrivalLag is the latest submission of a job or timed event, over the mean job time.
	ArrivalLag float64 `json:"arrival_lag"`
	// DecisionLag is what the scale added to each job's slowest decision, over the jobs' time.
	DecisionLag float64 `json:"decision_lag"`
	// Throttled is the share of the run for which its CPU quota stopped MostThrottled.
	Throttled     float64 `json:"throttled"`
	MostThrottled string  `json:"most_throttled,omitempty"`
	// SpareCPU is the host's idle time, and StolenCPU what its hypervisor withheld.
	SpareCPU  float64 `json:"spare_cpu"`
	StolenCPU float64 `json:"stolen_cpu"`
	// Hosts and Routes are empty for a run on the current engine.
	Hosts  []Host  `json:"hosts,omitempty"`
	Routes []Route `json:"routes,omitempty"`
	// FailedTasks counts attempts that had to be repeated, and FailedMoves the
	// kept blocks that stayed where they were, other than for a node that was down.
	FailedTasks int `json:"failed_tasks"`
	FailedMoves int `json:"failed_moves"`
	// LostNodes says how each edge died that the scenario did not kill.
	LostNodes []string `json:"lost_nodes,omitempty"`
	// JVM is set for a run on Spark.
	JVM *JVM `json:"jvm,omitempty"`
	// SlowMotion is how many times the run was slowed down.
	SlowMotion float64 `json:"slow_motion"`
}

// Verdict is the judgement of one run.
type Verdict struct {
	Evidence
	// Causes says what makes the run unfaithful, and is empty if nothing does.
	Causes []string `json:"causes"`
	// Advice names a setting that should fit this host.
	Advice string `json:"advice,omitempty"`
	// HostTooSlow is set if a cause is one that slower motion remedies.
	HostTooSlow bool `json:"host_too_slow,omitempty"`
}

// Faithful reports whether the run's times can be trusted.
func (v Verdict) Faithful() bool { return len(v.Causes) == 0 }

// Judge weighs the evidence.
func Judge(e Evidence) Verdict {
	v := Verdict{Evidence: e, Causes: []string{}}
	causeIf := func(holds bool, format string, args ...any) {
		if holds {
			v.Causes = append(v.Causes, fmt.Sprintf(format, args...))
		}
	}
	causeIf(e.SlotLag > maxSlotLag*e.leeway(), "tasks ran %.1f%% behind their pace", 100*e.SlotLag)
	late := e.addedTime() > maxAddedTime*e.leeway()
	causeIf(late && e.JobLag >= e.DecisionLag, "the host's delays made up %.1f%% of the jobs' time", 100*e.addedTime())
	causeIf(late && e.JobLag < e.DecisionLag,
		"the scale magnified the policy's own time to %.1f%% of the jobs'", 100*e.DecisionLag)
	v.Causes = append(v.Causes, e.slowLinks()...)
	causeIf(e.ArrivalLag > maxArrivalLag*e.leeway(),
		"a job or event came late by %.1f%% of the mean job time", 100*e.ArrivalLag)
	causeIf(e.Throttled > maxThrottled,
		"%s stood at its CPU quota for %.0f%% of the run", e.MostThrottled, 100*e.Throttled)
	for _, h := range e.titledHosts() {
		causeIf(h.SpareCPU < MinSpareCPU, "%s had %.0f%% of its CPU to spare", h.Name, 100*h.SpareCPU)
		causeIf(h.StolenCPU > maxStolenCPU*max(1, e.SlowMotion),
			"other virtual machines took %.0f%% of %s's CPU", 100*h.StolenCPU, h.Name)
	}
	for _, r := range e.Routes {
		causeIf(r.GotMbit < minRouteReached*r.WantMbit,
			"the network %s carried %.0f Mbit/s, and its links could send %.0f", r.ends(), r.GotMbit, r.WantMbit)
	}
	v.Causes = append(v.Causes, e.JVM.pauses()...)
	// The causes so far are the host's, and those below are not.
	v.HostTooSlow = !v.Faithful()
	if v.HostTooSlow {
		v.Advice = e.advice()
	}
	v.Causes = append(v.Causes, e.brokenLinks()...)
	v.Causes = append(v.Causes, e.JVM.coldness()...)
	causeIf(len(e.LostNodes) > 0, "the scenario did not plan this: %s", strings.Join(e.LostNodes, ", "))
	causeIf(e.FailedTasks > 0, "%d tasks failed and were run again", e.FailedTasks)
	causeIf(e.FailedMoves > 0, "%d kept blocks did not move, for the reasons in moves.csv", e.FailedMoves)
	return v
}

// addedTime is the share of the jobs' time that the host and the scale added.
func (e Evidence) addedTime() float64 { return e.JobLag + e.DecisionLag }

// String gives the causes and the advice.
func (v Verdict) String() string {
	if v.Advice == "" {
		return strings.Join(v.Causes, "; ")
	}
	return strings.Join(v.Causes, "; ") + "; " + v.Advice
}
