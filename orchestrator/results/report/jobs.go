package report

import (
	"fmt"
	"slices"

	"rundata/orchestrator/results/csvtable"
)

// jobTimes holds the job times of a cell's runs.
type jobTimes struct {
	all []float64
	// sums and counts are for groups of width consecutive jobs.
	width        int
	sums, counts [maxCurvePoints]float64

	workloads, stages breakdown
}

func (f *folder) readJobs() error {
	var points []string
	cellOf := make([]*cell, len(f.Runs))
	for _, c := range f.cells {
		if len(points) < maxJobPoints && !slices.Contains(points, c.Point()) {
			points = append(points, c.Point())
		}
		if slices.Contains(points, c.Point()) {
			c.jobs = &jobTimes{}
		}
		for _, run := range c.Runs {
			if cellOf[run.ID] = c; c.jobs != nil {
				c.jobs.width = max(c.jobs.width, (run.Jobs-1)/maxCurvePoints+1)
			}
		}
	}

	const run, job, arrival, end, jct, workload = 0, 1, 2, 3, 4, 5
	rows := make([]int, len(f.Runs))
	err := csvtable.Each(f.path("jobs.csv"), "run,job,arrival_s,end_s,jct_s,workload", func(r *csvtable.Row) {
		id := r.Whole(run)
		if id >= len(f.Runs) { // written after the summary
			return
		}
		rows[id]++
		if jobs := cellOf[id].jobs; jobs != nil {
			time, group := r.Number(jct), r.Index(job, f.Runs[id].Jobs)/jobs.width
			jobs.all = append(jobs.all, time)
			jobs.sums[group] += time
			jobs.counts[group]++
			jobs.workloads.add(r.Text(workload), id, time)
		}
		if d := f.details[id]; d != nil {
			d.end = max(d.end, r.Number(end), resolution)
			if f.Runs[id].Jobs <= maxArrivals {
				d.arrivals = append(d.arrivals, number(r.Number(arrival)))
			}
		}
	})
	for _, run := range f.Runs {
		if err == nil {
			err = f.checkRows("jobs.csv", run, rows[run.ID], run.Jobs)
		}
	}
	if err != nil {
		return err
	}
	return optional(f.readStages(cellOf))
}

// resolution is the least time that the tables can hold, in seconds.
const resolution = 1e-6

func (j *jobTimes) sequence() []point {
	var points []point
	for group, count := range j.counts {
		if count > 0 {
			points = append(points, point{X: number(group * j.width), Y: number(j.sums[group] / count)})
		}
	}
	return points
}

func jobSection(g grid) section {
	s := section{ID: "jobs", Title: "Job times"}
	for _, name := range g.points {
		sequence := figure{
			Title: "Job time over the sequence", Kind: lines, X: axis{Name: "Job", Whole: true}, Y: axis{Name: "Job time (s)"},
		}
		var curves []series
		width, seeds, jobs := 1, 1, 0
		for _, c := range g.byPoint[name] {
			if c.jobs == nil {
				continue
			}
			line := g.series(c)
			line.Name += marks(c)
			line.Points = c.jobs.sequence()
			sequence.Series = append(sequence.Series, line)
			line.Points = cumulative(c.jobs.all)
			curves = append(curves, line)
			width, seeds, jobs = max(width, c.jobs.width), max(seeds, len(c.Runs)), max(jobs, len(c.jobs.all))
		}
		if len(curves) == 0 {
			continue
		}
		spread := distribution("Distribution of job time", "Job time (s)", "Jobs", curves)
		spread.Caption = "The share of jobs that took at most this long."
		sequence.Caption = "From a job's arrival to the end of its last task."
		if seeds > 1 {
			sequence.Caption += " Each point is a mean over the seeds."
			spread.Caption += " The seeds are pooled."
		}
		if width > 1 {
			sequence.Caption += fmt.Sprintf(" Aggregated: each point is the mean of %d jobs in a row.", width)
		}
		if jobs >= 2*maxCurvePoints {
			spread.Caption += fmt.Sprintf(" Aggregated: a curve has about %d of its %s.", maxCurvePoints, counted(jobs, "step"))
		}
		note := marksNote(g.byPoint[name])
		sequence.Caption, spread.Caption = sequence.Caption+note, spread.Caption+note
		v := view{Label: name, Figures: []figure{logIfSpread(sequence), spread}, Tables: breakdownTables(g.byPoint[name])}
		addPhases(&v, g.byPoint[name])
		s.Views = append(s.Views, v)
	}
	if drawn := len(s.Views); drawn > 0 && drawn < len(g.points) {
		s.Notes = []string{fmt.Sprintf("%d of the %s are drawn here.", drawn, counted(len(g.points), "setting"))}
	}
	return s
}
