package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rundata/orchestrator/results/csvtable"
)

// batches is one run of batches.csv, in microseconds.
type batches struct {
	kept, notKept parts
	// places holds each kept batch's place in its task.
	places []int
}

type parts struct{ keep, compute, wait []float64 }

func (f *folder) readBatches() error {
	const run, kept, batch, wait, keep, compute = 0, 1, 2, 3, 4, 5
	return csvtable.Each(f.path("batches.csv"), "run,keep,batch,wait_us,keep_us,compute_us", func(r *csvtable.Row) {
		id := r.Whole(run)
		if f.details[id] == nil && id >= len(f.overhead.Points) {
			return
		}
		b := f.batches[id]
		if b == nil {
			b = &batches{}
			f.batches[id] = b
		}
		side := &b.notKept
		if r.Flag(kept) {
			side, b.places = &b.kept, append(b.places, r.Whole(batch))
		}
		side.keep, side.compute, side.wait = append(side.keep, r.Number(keep)), append(side.compute, r.Number(compute)), append(side.wait, r.Number(wait))
	})
}

func (b *batches) figures() []figure {
	if b == nil {
		return nil
	}
	var curves []series
	for variant, side := range []parts{b.kept, b.notKept} {
		if len(side.keep) == 0 {
			continue
		}
		suffix := []string{"", ", block not kept"}[variant]
		curves = append(curves,
			series{"keeping" + suffix, accent, variant, cumulative(slices.Clone(side.keep))},
			series{"computing" + suffix, palette[3], variant, cumulative(side.compute)},
			series{"waiting" + suffix, palette[1], variant, cumulative(side.wait)})
	}
	spread := distribution("Parts of a batch", "Time (µs)", "Batches", curves)
	spread.Caption = english.Sprintf("Batches of kept blocks: %d. Of other blocks, dashed: %d. Waiting is for the network.", len(b.kept.keep), len(b.notKept.keep))
	if len(b.places) == 0 {
		spread.Wide = true
		return []figure{spread}
	}
	return []figure{spread, logIfSpread(b.alongTask())}
}

func (b *batches) alongTask() figure {
	last := slices.Max(b.places)
	width := last/maxCurvePoints + 1
	groups := make([][]float64, last/width+1)
	for i, place := range b.places {
		groups[place/width] = append(groups[place/width], b.kept.keep[i])
	}
	median, slowest := series{Name: "median", Colour: accent}, series{Name: "slowest", Colour: palette[0]}
	for i, times := range groups {
		if len(times) == 0 {
			continue
		}
		slices.Sort(times)
		median.Points = append(median.Points, point{X: number(i * width), Y: number(stat.Quantile(0.5, stat.Empirical, times, nil))})
		slowest.Points = append(slowest.Points, point{X: number(i * width), Y: number(times[len(times)-1])})
	}
	f := figure{
		Title: "Keeping, from a task's first batch to its last", Kind: lines, Series: []series{median, slowest},
		X: axis{Name: "Batch", Whole: true}, Y: axis{Name: "Keeping (µs)"}, Caption: "Over the tasks that kept their block.",
	}
	if width > 1 {
		f.Caption += fmt.Sprintf(" Aggregated: each point is %d batches of each task.", width)
	}
	return f
}
