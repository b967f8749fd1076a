package runloop

import (
	"math"
	"slices"

	"rundata/orchestrator/core"
	"rundata/workloads"
)

// agenda is how far the loop has come through the plan's jobs and timed events.
type agenda struct {
	// nextWhole is the ID of the first stage of the next job to submit.
	nextWhole int
	// ready holds the stages that wait for nothing any more.
	ready  []arrival
	played int // timed events

	lastJob int
	// lastWhole is when the last job was due, and lastWork when a task or a move last ended.
	lastWhole, lastWork float64
}

type arrival struct {
	job int
	due float64
}

func (l *loop) settled() bool { return len(l.ready) == 0 && l.core.Settled() }

// nextArrival is when the next job or stage is due, or +Inf if that is not known yet.
func (l *loop) nextArrival() float64 {
	if len(l.ready) > 0 {
		return min(l.ready[0].due, l.nextSubmission())
	}
	return l.nextSubmission()
}

func (l *loop) nextSubmission() float64 {
	if l.nextWhole == len(l.Plan.Jobs) {
		return math.Inf(1)
	}
	switch job := &l.Plan.Jobs[l.nextWhole]; {
	case !job.AfterPrevious:
		return l.lastWhole + job.Gap
	case l.settled():
		return l.lastWork + job.Gap
	}
	return math.Inf(1)
}

func (l *loop) nextChange() float64 {
	if l.played == len(l.Plan.Events) {
		return math.Inf(1)
	}
	return l.Plan.Events[l.played].At
}

// playDue keeps to the order of the plan however late it is called. A job finds
// done the changes of its own instant.
func (l *loop) playDue() (err error) {
	for now := l.Backend.Now(); err == nil; {
		switch arrival, change := l.nextArrival(), l.nextChange(); {
		case min(arrival, change) > now:
			return nil
		case change <= arrival:
			l.outcome.LateEvent = max(l.outcome.LateEvent, now-change)
			err = l.change()
		default:
			l.outcome.LateArrival = max(l.outcome.LateArrival, now-arrival)
			err = l.submit(arrival)
		}
	}
	return err
}

func (l *loop) change() error {
	e := &l.Plan.Events[l.played]
	l.played++
	if e.Kind == workloads.SwapPolicy {
		l.Policy, l.Successors = l.Successors[0], l.Successors[1:]
	}
	if err := l.changer.Apply(*e); err != nil {
		return err
	}
	return l.observe(core.Event{Kind: core.Changed, At: e.At, Change: e})
}

// submit has the stage that is due arrive, or else those of the next job that wait for no other.
func (l *loop) submit(due float64) error {
	if len(l.ready) > 0 && l.ready[0].due == due {
		job := l.ready[0].job
		l.ready = l.ready[1:]
		return l.arrive(job, due)
	}
	first := l.nextWhole
	l.nextWhole, l.lastWhole = first+l.Plan.StagesPerJob(), due
	for job := first; job < l.nextWhole; job++ {
		if job > first && len(l.Plan.Stages[job-first].After) > 0 {
			continue
		}
		if err := l.arrive(job, due); err != nil {
			return err
		}
	}
	return nil
}

func (l *loop) arrive(job int, due float64) error {
	l.lastJob = job
	return l.observe(core.Event{Kind: core.JobArrived, At: due, Job: job})
}

// releaseStages readies the stages that waited only for this one, if it has ended.
func (l *loop) releaseStages(job int) {
	if _, ended := l.core.Ended(job); !ended {
		return
	}
	first := job - job%len(l.Plan.Stages)
	for i, stage := range l.Plan.Stages {
		due, free := 0.0, slices.Contains(stage.After, job-first)
		for _, earlier := range stage.After {
			at, ended := l.core.Ended(first + earlier)
			due, free = max(due, at), free && ended
		}
		if free {
			l.ready = append(l.ready, arrival{first + i, due})
		}
	}
}
