package report

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/results"
	"rundata/topologies"
)

// crowded has too many tasks to draw one by one, and edges that do not fill the last row.
var crowded = []string{"topology={edges: 43, link: 20MB/s, cores: 2, slowdown: 3}", "data={blocks: 43, block_size: 8MB, placement: zipf}", "jobs.count=500"}

// taskSeconds returns the time that tasks ran in all, and that of those that read over the WAN.
func taskSeconds(record results.Record) (all, remote float64) {
	for _, task := range record.Tasks {
		if all += task.End - task.Start; task.Source() != task.Node {
			remote += task.End - task.Start
		}
	}
	return all, remote
}

func TestASmallRunHasEveryTaskOnItsSlotAndLinks(t *testing.T) {
	dir, records := simulate(t, "smoke", "policies=[delay+]")
	record := records[0]
	drawn := map[string]lane{}
	seconds := map[bool]float64{} // by whether a link leads in
	for _, l := range mustBuild(t, dir).views("timeline")[0].Figures[0].Timeline.Lanes {
		drawn[l.Name] = l
		for _, s := range l.Spans {
			if l.Link {
				seconds[strings.HasSuffix(l.Name, " in")] += float64((s[1] - s[0]) * s[3])
			}
		}
	}
	for id, task := range record.Tasks {
		spans := drawn[english.Sprintf("%s, slot %d", record.Scenario.Topology.Nodes[task.Node].Name, task.Slot)].Spans
		at := slices.IndexFunc(spans, func(s span) bool { return s[5] == number(id) })
		require.GreaterOrEqual(t, at, 0, "task %d", id)
		assert.InDeltaSlice(t, []float64{task.Start, task.End}, []float64{float64(spans[at][0]), float64(spans[at][1])}, 1e-6)
		assert.Equal(t, task.Source() == task.Node, spans[at][2] == localTask)
		assert.Equal(t, task.Keep, spans[at][2] == keepingTask)
	}
	_, remote := taskSeconds(record)
	assert.InEpsilon(t, remote, seconds[false], 1e-6)
	assert.InEpsilon(t, remote, seconds[true], 1e-6)
}

func TestALargeRunIsAggregatedWithoutLoss(t *testing.T) {
	dir, records := simulate(t, "smoke", append(crowded, "policies=[rundata]")...)
	record, p := records[0], mustBuild(t, dir)
	activity, blocks := p.views("timeline")[0].Figures[0], p.views("timeline")[0].Figures[1]
	assert.Regexp(t, "^Aggregated: .* up to 3 edges", activity.Caption)

	slots := map[string]float64{"master": float64(record.Scenario.Topology.Nodes[topologies.Master].Cores), "edge43": 2}
	var busy, in float64
	for _, l := range activity.Timeline.Lanes {
		for _, cell := range l.Cells {
			seconds := float64(cell * activity.Timeline.End / timeSlices)
			if count, alone := slots[l.Name]; alone {
				busy += count * seconds
			} else if !l.Link {
				busy += 6 * seconds
			} else if l.Name == "master in" {
				in += seconds
			}
		}
	}
	all, remote := taskSeconds(record)
	assert.InEpsilon(t, all, busy, 0.005)
	assert.InEpsilon(t, remote, in, 0.005)

	master := blocks.Series[0].Points
	assert.Equal(t, []number{0, number(len(record.Moves))}, []number{master[0].Y, master[len(master)-1].Y})
	for i, sample := range master {
		total, moved := number(0), number(0)
		for _, band := range blocks.Series {
			total += band.Points[i].Y
		}
		for _, move := range record.Moves {
			if move.End <= float64(sample.X)+1e-6 {
				moved++
			}
		}
		assert.Equal(t, []number{43, moved}, []number{total, sample.Y}, "at %v s", sample.X)
	}

	sequence := p.views("jobs")[0].Figures[0]
	assert.Contains(t, sequence.Caption, "mean of 3 jobs")
	jobs := record.Jobs
	assert.InDelta(t, (jobs[3].Time()+jobs[4].Time()+jobs[5].Time())/3, float64(sequence.Series[0].Points[1].Y), 1e-6)
}

func TestEveryPointOfADistributionIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 199, 401, 20_000} {
		values := make([]float64, count)
		for i := range values {
			values[i] = float64(int(100 * random.ExpFloat64())) // with ties
		}
		points := cumulative(slices.Clone(values))
		assert.LessOrEqual(t, len(points), 2*maxCurvePoints+10)
		assert.Equal(t, point{X: number(slices.Max(values)), Y: 100}, points[len(points)-1])
		for _, p := range points[1:] {
			atMost := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v > float64(p.X) })
			assert.InDelta(t, 100*float64(len(atMost))/float64(count), float64(p.Y), 1e-9)
		}
	}
}
