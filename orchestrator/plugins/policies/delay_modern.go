package policies

import (
	"math"
	"slices"

	"rundata/orchestrator/policy"
)

// modernDelay is delay scheduling as Spark has done it since 3.1.
//
// Slots are offered in rounds. A full round offers every idle slot, when tasks arrive and
// once a second. A task's end offers only its own node's. A local launch restarts a job's
// timer only if the job has been leaving no slot unused, so an idle datacenter makes it run out.
type modernDelay struct {
	launcher
	wait float64
	// nextTick is when the next full round is due. The ticks know nothing of jobs, so their phase is drawn.
	nextTick float64
	timers   map[int]*modernTimer
	// leftIdle holds each node's idle slots after the last call. More of them show that a task has ended.
	leftIdle []int
}

type modernTimer struct {
	runsOut float64
	// refused says that the job has left a slot unused since the timer last started.
	refused bool
}

func newModernDelay(l launcher, wait float64) *modernDelay {
	return &modernDelay{launcher: l, wait: wait, nextTick: policy.Draw(l.seed), timers: map[int]*modernTimer{}}
}

func (d *modernDelay) Decide(s *policy.State) (policy.Decision, error) {
	d.cluster.begin(s)
	defer d.cluster.end()
	for _, end := range s.Changes.EndedJobs {
		delete(d.timers, end.Job)
	}

	var decision policy.Decision
	jobs := slices.Collect(policy.ByJob(s.Tasks))
	for _, offered := range d.rounds(s) {
		decision.Placements = d.round(jobs, offered, decision.Placements)
	}
	for _, change := range s.Changes.Nodes {
		d.leftIdle[change.Node] = d.cluster.idle(change.Node)
	}
	for _, p := range decision.Placements {
		d.leftIdle[p.Node] = d.cluster.idle(p.Node)
	}
	if len(decision.Placements) < len(s.Tasks) {
		decision.WakeAt = d.nextTick
	}
	return decision, nil
}

// rounds returns the nodes that each of this call's rounds offers.
func (d *modernDelay) rounds(s *policy.State) (rounds []nodeRange) {
	full := len(s.Changes.Offered) > 0 || d.leftIdle == nil
	if d.leftIdle == nil {
		d.leftIdle = make([]int, len(s.Nodes))
	}
	if d.nextTick <= s.Now {
		full = true
		d.nextTick += math.Floor(s.Now-d.nextTick) + 1
	}
	for _, change := range s.Changes.Nodes {
		full = full || change.CameUp
		if d.cluster.idle(change.Node) > d.leftIdle[change.Node] {
			rounds = append(rounds, nodeRange{change.Node, change.Node + 1})
		}
	}
	if full {
		return []nodeRange{everyNode(s)}
	}
	return rounds
}

// round offers slots to each job in turn, and takes the tasks that it places out of jobs.
func (d *modernDelay) round(jobs [][]policy.Task, offered nodeRange, placed []policy.Placement) []policy.Placement {
	s := d.cluster.state
	d.beginRound(offered)
	idle := 0
	for node := offered.from; node < offered.to; node++ {
		idle += d.cluster.idle(node)
	}
	for i, job := range jobs {
		if len(job) == 0 {
			continue
		}
		timer := d.timers[job[0].Job]
		if timer == nil {
			timer = &modernTimer{runsOut: s.Now + d.wait}
			d.timers[job[0].Job] = timer
		}
		if idle == 0 {
			continue
		}

		before := len(placed)
		placed = d.launchLocal(job, placed)
		launchedLocal := len(placed) > before
		if timer.runsOut <= s.Now {
			placed = d.launchRemote(job, placed, before)
		}
		launched := placed[before:]
		idle -= len(launched)
		jobs[i] = unlaunched(job, launched)

		switch {
		case idle > 0 && len(jobs[i]) > 0:
			timer.refused = true
		case len(launched) > 0 && (offered == everyNode(s) || !timer.refused):
			timer.refused = false
			if launchedLocal { // Otherwise the job stays at the level where any slot will do.
				timer.runsOut = s.Now + d.wait
			}
		}
	}
	return placed
}

// unlaunched leaves the state's own list as it is.
func unlaunched(job []policy.Task, launched []policy.Placement) []policy.Task {
	if len(launched) == 0 {
		return job
	}
	gone := make(map[int]bool, len(launched))
	for _, p := range launched {
		gone[p.Task] = true
	}
	return slices.DeleteFunc(slices.Clone(job), func(t policy.Task) bool { return gone[t.ID] })
}
