package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rundata/topologies"
	"rundata/topologies/strict"
	"rundata/workloads/ratetrace"
)

const (
	maxEvents = ratetrace.MaxSteps
	// maxSweptEvents bounds those of all the points of a sweep.
	maxSweptEvents = 1_000_000
	// maxSwaps is small, as every policy's process starts before the clock does.
	maxSwaps = 20
)

// verb is the key that says what an event does, with the other keys that it takes.
type verb struct {
	key     string
	kind    EventKind
	details []string
}

var verbs = []verb{
	{"link", SetRate, []string{"rate", "up", "down", "trace", "direction", "traced"}},
	{"cut", Cut, nil},
	{"restore", Restore, nil},
	{"slow", Slow, []string{"slowdown"}},
	{"kill", Kill, nil},
	{"restart", Restart, nil},
	{"add", AddData, []string{"blocks", "set"}},
	{"policy", SwapPolicy, nil},
}

// written is an event with the value to blame for it. A rate of 0 is one that it leaves alone.
type written struct {
	Event
	at strict.Value
	// item is its place in the file's list, which orders the events of one instant.
	item int
}

// timeline reads the events of a scenario whose other parts have been read.
type timeline struct {
	*Scenario
	from   sources
	nodes  []string
	events []written
	// item is the one being read.
	item int
	// repeating holds the traces that start over, until all else has been read.
	repeating []following
	// flawed says that some event was left out, so the rest may not add up.
	flawed bool
	err    error
}

// readEvents returns the problems of the rate traces' own files.
func (s *Scenario) readEvents(v strict.Value, from sources) error {
	if !v.Present() || len(s.Topology.Nodes) == 0 {
		return nil
	}
	t := timeline{Scenario: s, from: from}
	for _, node := range s.Topology.Nodes {
		t.nodes = append(t.nodes, node.Name)
	}
	for i, item := range listOrNone(v, maxEvents) {
		t.item = i
		if t.read(item); t.overLimit(item) {
			return t.err
		}
	}
	t.repeat()
	slices.SortStableFunc(t.events, func(a, b written) int { return cmp.Or(cmp.Compare(a.At, b.At), a.item-b.item) })
	if !t.flawed {
		t.resolve()
	}
	return t.err
}

// overLimit records that there are too many events, if there are.
func (t *timeline) overLimit(blamed strict.Value) bool {
	if len(t.events) <= maxEvents {
		return false
	}
	blamed.Problemf("with a rate trace's every line as one, this makes %d events; the limit is %d", len(t.events), maxEvents)
	return true
}

func (t *timeline) read(item strict.Value) {
	given := slices.DeleteFunc(slices.Clone(verbs), func(v verb) bool { return !item.Has(v.key) })
	if len(given) != 1 {
		t.flawed = true
		explainVerbs(item, given)
		return
	}
	verb := given[0]
	m := item.Mapping(append([]string{"at", verb.key}, verb.details...)...)
	e, subject := Event{Kind: verb.kind}, m.Get(verb.key)
	start, timed := readGood(m.Need("at", "30s"), parseGap)
	e.At = start.Seconds()
	named := true
	if e.Kind == SwapPolicy {
		e.Policy = readPolicy(subject, nil)
	} else {
		e.Node, named = readGood(subject, t.nodeFor(verb))
	}
	t.flawed = t.flawed || !timed || !named

	switch e.Kind {
	case SetRate:
		if m.Has("trace") {
			t.follow(m, e)
			return
		}
		e.Up, e.Down = readRates(m)
		e.Traced = strict.Read(m.Get("traced"), "false", strict.OneOf("true", "false")) == "true"
	case Slow:
		e.Slowdown = topologies.ReadSlowdown(m.Need("slowdown", "6"))
	case AddData:
		e.Blocks, e.Set = strict.Read(m.Need("blocks", "10"), 0, parseBlocks), t.readSet(m.Get("set"), 0)
		if t.Jobs.drawsSets() && !m.Has("set") {
			subject.Problemf("blocks cannot be added, as jobs.sizes or jobs.trace decides the data sets; use data.sets and data.blocks")
		} else if t.Data.Sets > 1 {
			m.Need("set", "set1")
		}
	default:
	}
	t.events = append(t.events, written{e, subject, t.item})
}

// explainVerbs records why an event does not do exactly one thing.
func explainVerbs(item strict.Value, given []verb) {
	if len(given) > 1 {
		item.Problemf("an event does one thing, and this has both %s and %s; write two events", given[0].key, given[1].key)
		return
	}
	var keys, details []string
	for _, v := range verbs {
		keys, details = append(keys, v.key), append(details, v.details...)
	}
	item.Mapping(slices.Concat([]string{"at"}, keys, details)...)
	if item.IsMapping() || item.Label() == "" {
		item.Problemf("the event does nothing; give it one of %s", strings.Join(keys, ", "))
	}
}

func (t *timeline) nodeFor(v verb) func(string) (int, error) {
	return func(text string) (int, error) {
		node, err := indexIn(t.nodes)(text)
		if err == nil && node == topologies.Master && v.kind != SetRate {
			err = fmt.Errorf("%s is the master, and %s takes only edges; the master's link can change its rate", strict.Quote(text), v.key)
		}
		return node, err
	}
}

func readRates(m strict.Mapping) (up, down topologies.Rate) {
	if m.Has("direction") {
		m.Get("direction").Problemf("has no effect without a trace; give up or down a rate")
	}
	if !m.Has("up") && !m.Has("down") {
		rate := topologies.ReadRateOrPause(m.Need("rate", "5Mbit/s"))
		return rate, rate
	}
	if m.Has("rate") {
		m.Get("rate").Problemf("it would set both directions; give either rate, or up and down")
	}
	return topologies.ReadRateOrPause(m.Get("up")), topologies.ReadRateOrPause(m.Get("down"))
}

// resolve plays the events in order, to fill in rates and to see that each is possible when it comes.
func (t *timeline) resolve() {
	nodes := slices.Clone(t.Topology.Nodes)
	outages := map[int]Event{}
	undo := map[EventKind]EventKind{Cut: Restore, Kill: Restart}
	swaps := 0
	for _, e := range t.events {
		node := &nodes[e.Node]
		outage, down := outages[e.Node]
		switch e.Kind {
		case SetRate:
			e.Up, e.Down = cmp.Or(e.Up, node.Link.Up), cmp.Or(e.Down, node.Link.Down)
			node.Link.Up, node.Link.Down = e.Up, e.Down
		case Cut, Kill, Restore, Restart:
			switch {
			case down && e.Kind == undo[outage.Kind]:
				delete(outages, e.Node)
			case down:
				e.at.Problemf("at %v %s is still down from the %s at %v, which only %s undoes", e.time(), node.Name, outage.Kind, outage.time(), undo[outage.Kind])
			case undo[e.Kind] == "":
				e.at.Problemf("at %v %s is not down; restore follows a cut, and restart a kill", e.time(), node.Name)
			default:
				outages[e.Node] = e.Event
			}
		case SwapPolicy:
			if swaps++; swaps == maxSwaps+1 {
				e.at.Problemf("the policy may be swapped at most %d times", maxSwaps)
			}
		default:
		}
		t.Events = append(t.Events, e.Event)
	}
}
