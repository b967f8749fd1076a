// Package verdict judges whether a run on containers was the experiment that
// its scenario describes. An overloaded host gives plausible wrong numbers, and
// nothing else would show it. See [Judge].
package verdict

import (
	"fmt"
	"math"
	"strings"
)

// The limits of a faithful run.
const (
	maxSlotLag     = 0.03
	minLinkReached = 0.95
	maxArrivalLag  = 0.03
	minSpareCPU    = 0.10
	maxStolenCPU   = 0.05
	// comfortableLoad is the share of the host that the advice aims for.
	comfortableLoad = 0.5
)

// Evidence is what was measured beside the run. Its shares are fractions of 1.
type Evidence struct {
	// SlotLag is the time by which tasks overran their pace, as the host saw
	// them, over the time that they should have taken.
	SlotLag float64 `json:"slot_lag"`
	// LinkReached is the share of its rate that WorstLink reached while busy.
	LinkReached float64 `json:"link_reached"`
	WorstLink   string  `json:"worst_link"`
	// Drops counts the packets that a link's queue had no room for.
	Drops int64 `json:"drops"`
	// ArrivalLag is the latest submission of a job, over the mean job time.
	ArrivalLag float64 `json:"arrival_lag"`
	// SpareCPU is the host's idle time, and StolenCPU what its hypervisor withheld.
	SpareCPU  float64 `json:"spare_cpu"`
	StolenCPU float64 `json:"stolen_cpu"`
	// FailedTasks counts attempts that had to be repeated, and FailedMoves the
	// kept blocks that stayed where they were.
	FailedTasks int `json:"failed_tasks"`
	FailedMoves int `json:"failed_moves"`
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
}

// Faithful reports whether the run's times can be trusted.
func (v Verdict) Faithful() bool { return len(v.Causes) == 0 }

// Judge weighs the evidence.
func Judge(e Evidence) Verdict {
	v := Verdict{Evidence: e, Causes: []string{}}
	blame := func(guilty bool, format string, args ...any) {
		if guilty {
			v.Causes = append(v.Causes, fmt.Sprintf(format, args...))
		}
	}
	blame(e.SlotLag > maxSlotLag, "tasks ran %.1f%% behind their pace", 100*e.SlotLag)
	blame(e.LinkReached < minLinkReached, "the link of %s reached %.0f%% of its rate while busy", e.WorstLink, 100*e.LinkReached)
	blame(e.ArrivalLag > maxArrivalLag, "a job was submitted late by %.1f%% of the mean job time", 100*e.ArrivalLag)
	blame(e.SpareCPU < minSpareCPU, "the host had %.0f%% of its CPU to spare", 100*e.SpareCPU)
	blame(e.StolenCPU > maxStolenCPU, "other virtual machines took %.0f%% of the host's CPU", 100*e.StolenCPU)
	if !v.Faithful() {
		// A saturated host hides how much more it needed; the lag shows some of it.
		demand := (1 - e.SpareCPU) / comfortableLoad * (1 + e.SlotLag)
		factor := max(2, demand, e.SlotLag/(maxSlotLag/2))
		v.Advice = fmt.Sprintf("stop other work on the host, or run with --slow-motion %g", math.Ceil(e.SlowMotion*factor))
	}
	blame(e.Drops > 0, "the links' queues dropped %d packets", e.Drops)
	blame(e.FailedTasks > 0, "%d tasks failed and were run again", e.FailedTasks)
	blame(e.FailedMoves > 0, "%d kept blocks did not move, for the reasons in moves.csv", e.FailedMoves)
	return v
}

// String gives the causes and the advice.
func (v Verdict) String() string {
	if v.Advice == "" {
		return strings.Join(v.Causes, "; ")
	}
	return strings.Join(v.Causes, "; ") + "; " + v.Advice
}
