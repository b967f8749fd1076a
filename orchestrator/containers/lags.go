package containers

import "rundata/orchestrator/core"

// lags follows the host's delays along each slot of each job. A mean over
// tasks would hide one stall, though the whole job waits for it. Its times are
// full-scale seconds, and its zero value is ready for use.
type lags struct {
	tasks []taskLag // in the order that they ended
	moves map[core.BlockID]moveLag
}

type taskLag struct {
	core.Launch
	end float64
	// overrun is how late it ended. unheard is how long its slot then stood
	// idle, while the run loop was busy with earlier news.
	overrun, unheard float64
	// move is that of its block, if it had ended by then.
	move moveLag
}

// moveLag is a move that ended late, since validating takes as long at any scale.
type moveLag struct{ end, late float64 }

func (l *lags) addTask(task core.Launch, end, overrun, unheard float64) {
	lag := taskLag{Launch: task, end: end, overrun: overrun, unheard: unheard}
	if task.Source == task.Node {
		lag.move = l.moves[task.Block]
	}
	l.tasks = append(l.tasks, lag)
}

func (l *lags) addMove(block core.BlockID, end, late float64) {
	if l.moves == nil {
		l.moves = map[core.BlockID]moveLag{}
	}
	l.moves[block] = moveLag{end, max(0, late)}
}

// share is the part of the jobs' time that those delays added.
func (l *lags) share(jobs []core.Job) float64 {
	type slot struct{ node, index int }
	type lane struct {
		job int
		slot
	}
	var (
		freeSince = map[slot]float64{}
		lost      = map[lane]float64{}
		due       = make([]float64, len(jobs)) // when each would have ended without delays
	)
	for _, task := range l.tasks {
		at := lane{task.Job, slot{task.Node, task.Slot}}
		// The task waited for its block's move only once it had a job and a slot.
		ready := max(jobs[task.Job].Arrival, freeSince[at.slot])
		lost[at] += max(0, min(task.move.late, task.move.end-ready))
		lost[at] += task.overrun
		due[task.Job] = max(due[task.Job], task.end-lost[at])
		lost[at] += task.unheard
		freeSince[at.slot] = task.end
	}
	var late, total float64
	for id, job := range jobs {
		late += job.End - max(due[id], job.Arrival)
		total += job.Time()
	}
	return late / total
}
