package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"rundata/topologies"
)

// Past these limits single tasks are too small to see, and a timeline shows
// averages over groups of nodes and slices of time.
const (
	maxExactTasks = 2000
	maxExactSlots = 160
	maxEdgeRows   = 20
	timeSlices    = 120
	maxArrivals   = 50
)

type timeline struct {
	End      number   `json:"end"`
	Lanes    []lane   `json:"lanes"`
	Arrivals []number `json:"arrivals,omitempty"`
	Marks    []mark   `json:"marks,omitempty"`
	Stages   []string `json:"stages,omitempty"`
}

// lane is a slot, a link, or a group of either. It has spans, or a cell for each slice of time.
type lane struct {
	Name  string   `json:"name"`
	Label string   `json:"label,omitempty"`
	Link  bool     `json:"link,omitempty"`
	Spans []span   `json:"spans,omitempty"`
	Cells []number `json:"cells,omitempty"`
	// row is that of its nodes in the grouping.
	row int
}

// span is from, to, kind and value and, for a task, its job, its number and its stage.
type span []number

// The kinds of span, as in assets/charts.js.
const (
	localTask   = 0
	remoteTask  = 1
	keepingTask = 2
	linkReaders = 4
	nodeDown    = 5
	fetching    = 6
	reducing    = 7
)

// task is a stretch of one slot's time. A reducer has two: it fetches, and then computes.
type task struct {
	job, id, stage int
	node, slot     int
	kind           number
	start, end     float64
}

// link is one direction of a node's link.
type link struct {
	node   int
	inward bool
}

// grouping puts the master in a row of its own, and neighbouring edges together in the others.
type grouping struct {
	nodes  []topologies.Node
	perRow int
}

func newGrouping(t topologies.Topology, edgeRows int) grouping {
	return grouping{t.Nodes, (len(t.Edges()) + edgeRows - 1) / edgeRows}
}

func (g grouping) row(node int) int { return (node + g.perRow - 1) / g.perRow }
func (g grouping) rows() int        { return g.row(len(g.nodes)-1) + 1 }

func (g grouping) members(row int) []topologies.Node {
	return g.nodes[max(0, (row-1)*g.perRow+1):min(len(g.nodes), row*g.perRow+1)]
}

func (g grouping) name(row int) string {
	members := g.members(row)
	if len(members) == 1 {
		return members[0].Name
	}
	return members[0].Name + "–" + members[len(members)-1].Name
}

func slots(nodes []topologies.Node) int {
	total := 0
	for _, node := range nodes {
		total += node.Cores
	}
	return total
}

// activity gathers a run's tasks. It holds them only if there are few.
type activity struct {
	grouping
	end    float64
	exact  bool
	tasks  []task
	stages []string
	// readers holds, by link and time, the change in the number of tasks that read over it.
	readers map[link]map[float64]int
	// shuffled says that some were reducers.
	shuffled bool
	// By row and slice of time, the mean number of tasks that run there, and that read from or into there.
	running, out, in [][timeSlices]float64
}

func newActivity(t topologies.Topology, tasks int, end float64) *activity {
	if tasks <= maxExactTasks && slots(t.Nodes) <= maxExactSlots {
		return &activity{grouping: grouping{t.Nodes, 1}, end: end, exact: true, readers: map[link]map[float64]int{}}
	}
	a := &activity{grouping: newGrouping(t, maxEdgeRows), end: end}
	for _, rows := range []*[][timeSlices]float64{&a.running, &a.out, &a.in} {
		*rows = make([][timeSlices]float64, a.rows())
	}
	return a
}

func (a *activity) stageIndex(name string) int {
	if !slices.Contains(a.stages, name) {
		a.stages = append(a.stages, name)
	}
	return slices.Index(a.stages, name)
}

// addTask takes in a task that reads a block.
func (a *activity) addTask(t task, source int, kept bool) {
	t.kind = localTask
	if source != t.node {
		t.kind = remoteTask
		if kept {
			t.kind = keepingTask
		}
		a.useLink(link{node: source}, t)
		a.useLink(link{node: t.node, inward: true}, t)
	}
	a.useSlot(t)
}

func (a *activity) addReducer(t task, fetched float64, sources []int) {
	a.shuffled = true
	fetch, compute := t, t
	fetch.kind, fetch.end = fetching, fetched
	compute.kind, compute.start = reducing, fetched
	a.useSlot(compute)
	if fetched <= t.start {
		return
	}
	a.useSlot(fetch)
	remote := false
	for _, source := range sources {
		if source != t.node {
			a.useLink(link{node: source}, fetch)
			remote = true
		}
	}
	if remote {
		a.useLink(link{node: t.node, inward: true}, fetch)
	}
}

func (a *activity) useSlot(t task) {
	if a.exact {
		a.tasks = append(a.tasks, t)
	} else {
		a.spread(&a.running[a.row(t.node)], t)
	}
}

func (a *activity) useLink(l link, t task) {
	switch {
	case a.exact:
		if a.readers[l] == nil {
			a.readers[l] = map[float64]int{}
		}
		a.readers[l][t.start]++
		a.readers[l][t.end]--
	case l.inward:
		a.spread(&a.in[a.row(l.node)], t)
	default:
		a.spread(&a.out[a.row(l.node)], t)
	}
}

// spread adds to each slice the share of it that the task covers.
func (a *activity) spread(row *[timeSlices]float64, t task) {
	from, to := timeSlices*min(1, t.start/a.end), timeSlices*min(1, t.end/a.end)
	for slice := math.Floor(from); slice < to; slice++ {
		row[int(slice)] += min(to, slice+1) - max(from, slice)
	}
}

func (a *activity) figure(arrivals []number) figure {
	f := figure{
		Title: "Slots and links", Wide: true, Kind: lanes, X: axis{Name: "Time (s)"},
		Timeline: &timeline{End: number(a.end), Lanes: append(a.slotLanes(), a.linkLanes()...), Arrivals: arrivals, Stages: a.stages},
		Caption:  "Each bar above is a task on a slot.",
	}
	if !a.exact {
		f.Caption = fmt.Sprintf("Aggregated: each cell is a mean over %s s", amount(a.end/timeSlices))
		if a.perRow > 1 {
			f.Caption += fmt.Sprintf(", and each row is up to %d edges together", a.perRow)
		}
		f.Caption += ". Above, the darkest shade means that every slot was busy."
	}
	f.Caption += " Below, a link is darker the more running tasks read their block over it; " +
		"a block may arrive before its task ends."
	if a.shuffled {
		f.Caption += " Until it has fetched all its input, a reducer counts on the link of every node that holds some."
	}
	if len(arrivals) > 0 {
		f.Caption += " Dashed lines are job arrivals."
	}
	return f
}

func (a *activity) slotLanes() []lane {
	var all []lane
	for row := range a.rows() {
		name, count := a.name(row), slots(a.members(row))
		if !a.exact {
			all = append(all, lane{Name: name, Label: name, Cells: cells(a.running[row], float64(count)), row: row})
			continue
		}
		spans := map[int][]span{}
		for _, t := range a.tasks {
			if t.node == row {
				// In the paper's model the datacenter never runs out of slots.
				spans[t.slot], count = append(spans[t.slot], t.span()), max(count, t.slot+1)
			}
		}
		first := len(all)
		for slot := range count {
			all = append(all, lane{Name: fmt.Sprintf("%s, slot %d", name, slot), Spans: spans[slot], row: row})
		}
		all[first].Label = name
	}
	return all
}

func (t task) span() span {
	return span{number(t.start), number(t.end), t.kind, 1, number(t.job), number(t.id), number(t.stage)}
}

// linkLanes has the way from each edge to the master, and the opposite ways where they were used.
func (a *activity) linkLanes() []lane {
	var all []lane
	for _, direction := range []string{"out", "in"} {
		inward := direction == "in"
		for row := range a.rows() {
			name := a.name(row) + " " + direction
			l := lane{Name: name, Label: name, Link: true}
			switch {
			case a.exact:
				l.Spans = readerSpans(a.readers[link{row, inward}])
			case inward:
				l.Cells = cells(a.in[row], 1)
			default:
				l.Cells = cells(a.out[row], 1)
			}
			if used := l.Spans != nil || l.Cells != nil; used || inward == (row == topologies.Master) {
				all = append(all, l)
			}
		}
	}
	return all
}

// readerSpans has one for each stretch in which the number of tasks that read over a link stays the same.
func readerSpans(changes map[float64]int) []span {
	var spans []span
	since, count := 0.0, 0
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		if count > 0 {
			spans = append(spans, span{number(since), number(at), linkReaders, number(count)})
		}
		since, count = at, count+changes[at]
	}
	return spans
}

// cells divides a row and rounds it to three digits. An idle row has none.
func cells(row [timeSlices]float64, divisor float64) []number {
	if row == [timeSlices]float64{} {
		return nil
	}
	values := make([]number, timeSlices)
	for i, value := range row {
		if value /= divisor; value > 0 {
			shift := math.Pow(10, 2-math.Floor(math.Log10(value)))
			values[i] = number(math.Round(value*shift) / shift)
		}
	}
	return values
}
