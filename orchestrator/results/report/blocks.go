package report

import (
	"fmt"
	"math"

	"rundata/topologies"
)

const (
	maxEdgeBands = 10
	blockSamples = 240
)

// whereabouts counts the blocks on each group of nodes as a run goes on.
type whereabouts struct {
	grouping
	end, lastMove float64
	moves         int
	// changes is by sample and row. Sample 0 is the start, and the last one has the moves that ended after the last job.
	changes [blockSamples + 2][]int
}

func newWhereabouts(t topologies.Topology, end float64) *whereabouts {
	return &whereabouts{grouping: newGrouping(t, maxEdgeBands), end: end}
}

func (w *whereabouts) change(sample, node, by int) {
	if w.changes[sample] == nil {
		w.changes[sample] = make([]int, w.rows())
	}
	w.changes[sample][w.row(node)] += by
}

// sample is the first at or after a time.
func (w *whereabouts) sample(at float64) int {
	if at >= w.end {
		return blockSamples + 1
	}
	return int(math.Ceil(blockSamples * at / w.end))
}

func (w *whereabouts) add(home int, at float64) { w.change(w.sample(at), home, 1) }

func (w *whereabouts) move(from int, at float64) {
	sample := max(1, w.sample(at))
	w.change(sample, from, -1)
	w.change(sample, topologies.Master, 1)
	w.moves, w.lastMove = w.moves+1, max(w.lastMove, at)
}

func (w *whereabouts) figure() figure {
	end := max(w.end, w.lastMove)
	f := figure{
		Title: "Where the blocks are", Wide: true, Kind: stack,
		X: axis{Name: "Time (s)", Max: number(end)}, Y: axis{Name: "Blocks", Whole: true},
		Caption: fmt.Sprintf("Counted every %s s. A block has moved once its copy on the master is validated.", amount(w.end/blockSamples)),
	}
	if w.perRow > 1 {
		f.Caption += fmt.Sprintf(" Aggregated: each band is up to %d edges.", w.perRow)
	}
	for row := range w.rows() {
		band := series{Name: w.name(row), Colour: accent}
		if row != topologies.Master {
			band.Colour = edgeShades[(row-1)%len(edgeShades)]
		}
		count := 0
		for sample, changes := range w.changes {
			at := w.end * float64(sample) / blockSamples
			switch {
			case sample > blockSamples:
				at = end
			case changes == nil:
				continue
			}
			if changes != nil {
				count += changes[row]
			}
			band.Points = append(band.Points, point{X: number(at), Y: number(count)})
		}
		f.Y.Max += number(count)
		f.Series = append(f.Series, band)
	}
	return f
}
