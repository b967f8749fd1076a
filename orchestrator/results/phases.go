package results

import (
	"cmp"
	"slices"

	"rundata/orchestrator/core"
)

// Phases divides a job's time, so that the three add up to it. Stages may run
// side by side and reducers in waves, so each moment goes to the earliest phase
// that is under way. A program's pause between stages goes to the next one's map or reduce.
type Phases struct {
	// Map is the time in which a stage that reads blocks had arrived and not ended.
	Map float64 `json:"map"`
	// Shuffle is the other time in which a reducer was fetching.
	Shuffle float64 `json:"shuffle"`
	// Reduce is the rest, in which reducers computed or waited for slots.
	Reduce float64 `json:"reduce"`
}

type interval struct{ from, to float64 }

// covered is the length of the intervals' union. It sorts them.
func covered(intervals []interval) (length float64) {
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	reached := 0.0
	for _, i := range intervals {
		length += max(0, i.to-max(i.from, reached))
		reached = max(reached, i.to)
	}
	return length
}

func (r Record) phases(job core.Job) Phases {
	var maps, fetches []interval
	for i, id := range job.Stages {
		stage := &r.Stages[id]
		if stage.Spec.Reduce == nil {
			from := stage.Arrival
			if r.Plan.Open {
				from = r.preparedFrom(job, i)
			}
			maps = append(maps, interval{from, stage.End})
			continue
		}
		for _, reducer := range r.tasksOf(stage) {
			fetches = append(fetches, interval{reducer.Start, fetchEnd(&reducer)})
		}
	}
	mapping := covered(maps)
	either := covered(append(maps, fetches...))
	// Rounding must not leave a phase just below zero.
	return Phases{Map: mapping, Shuffle: max(0, either-mapping), Reduce: max(0, job.Time()-either)}
}

func (r Record) meanPhases() (mean Phases) {
	jobs := float64(len(r.Jobs))
	for _, job := range r.Jobs {
		mean.Add(r.phases(job), 1/jobs)
	}
	return mean
}

// Add adds a multiple of other times.
func (p *Phases) Add(other Phases, weight float64) {
	p.Map += weight * other.Map
	p.Shuffle += weight * other.Shuffle
	p.Reduce += weight * other.Reduce
}

// MeanPhases divides the group's mean job time.
func (g Group) MeanPhases() (mean Phases) {
	for _, run := range g.Runs {
		phases := run.MeanPhases
		if !run.Shuffled() {
			phases = Phases{Map: run.MeanJCT}
		}
		mean.Add(phases, 1/float64(len(g.Runs)))
	}
	return mean
}

func phaseRows(r Record, out *rows) {
	if !r.shuffled() {
		return
	}
	for id, job := range r.Jobs {
		p := r.phases(job)
		out.whole(id).seconds(p.Map, p.Shuffle, p.Reduce).bytes(job.ShuffleBytes).end()
	}
}
