package containers

import "rundata/orchestrator/core"

// lags follows the host's delays along each slot of each job. A mean over
// tasks would hide one stall, though the whole job waits for it.
type lags map[lane]lag

type lane struct{ job, node, slot int }

type lag struct {
	lost float64 // so far
	due  float64 // when the last task would have ended without that
}

// add takes a task that ended overrun late, and whose slot then stood idle
// while the run loop was busy with earlier news.
func (all lags) add(task core.Launch, end, overrun, unheard float64) {
	key := lane{task.Job, task.Node, task.Slot}
	lost := all[key].lost + overrun
	all[key] = lag{lost: lost + unheard, due: end - lost}
}

// share is the part of the jobs' time that those delays added.
func (all lags) share(jobs []core.Job) float64 {
	due := make([]float64, len(jobs))
	for key, l := range all {
		due[key.job] = max(due[key.job], l.due)
	}
	var late, total float64
	for id, job := range jobs {
		late, total = late+job.End-max(due[id], job.Arrival), total+job.Time()
	}
	return late / total
}
