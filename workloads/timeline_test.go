package workloads

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/topologies"
)

// eventful follows least, whose edges have links of 50Mbit/s.
const eventful = `events:
  - {at: 2m, restart: edge2}
  - {at: 1s, link: edge1, down: 20Mbit/s}
  - {at: 5s, link: edge1, trace: rates.csv, direction: up}
  - {at: 1m, kill: edge2}
  - {at: 1m, slow: edge2, slowdown: 4.5}
  - {at: 1m, add: edge3, blocks: 2}
  - {at: 3m, cut: edge2}
  - {at: 3m, restore: edge2}
  - {at: 3m, link: master, rate: 1Gbit/s}
  - {at: 4m, add: edge1, blocks: 1, set: set1}
  - {at: 4m, policy: "delay:to=dc,wait=1s"}
`

func TestEventsAreSortedAndTheirRatesFilledIn(t *testing.T) {
	const mbit = topologies.Mbit
	s, err := parse(least + eventful)
	require.NoError(t, err)
	assert.Equal(t, []Event{
		{At: 1, Kind: SetRate, Node: 1, Up: 50 * mbit, Down: 20 * mbit},
		{At: 5, Kind: SetRate, Node: 1, Up: 40 * mbit, Down: 20 * mbit},
		{At: 15, Kind: SetRate, Node: 1, Up: 2.5 * mbit, Down: 20 * mbit, Traced: true},
		{At: 30.5, Kind: SetRate, Node: 1, Up: 8 * mbit, Down: 20 * mbit, Traced: true},
		{At: 60, Kind: Kill, Node: 2},
		{At: 60, Kind: Slow, Node: 2, Slowdown: 4.5},
		{At: 60, Kind: AddData, Node: 3, Blocks: 2},
		{At: 120, Kind: Restart, Node: 2},
		{At: 180, Kind: Cut, Node: 2},
		{At: 180, Kind: Restore, Node: 2},
		{At: 180, Kind: SetRate, Up: 1000 * mbit, Down: 1000 * mbit},
		{At: 240, Kind: AddData, Node: 1, Blocks: 1},
		{At: 240, Kind: SwapPolicy, Policy: "delay:to=dc,wait=1s"},
	}, s.Events)
	requireReadsBack(t, s)
}

func TestAddedBlocksLeaveTheRestOfThePlanAlone(t *testing.T) {
	plain, err := parse(least+eventful, "events=[]", "workload.times=pareto")
	require.NoError(t, err)
	grown, err := parse(least+eventful, "workload.times=pareto")
	require.NoError(t, err)
	set := grown.Plan().Sets[0]
	require.Equal(t, 3, set.Added)
	assert.Equal(t, plain.Plan().Sets[0].Blocks, set.Blocks[:12])
	assert.Equal(t, []int{3, 3, 1}, []int{set.Blocks[12].Home, set.Blocks[13].Home, set.Blocks[14].Home})
}

func TestTheMostEventsAllowedCanBeSavedAndReadBack(t *testing.T) {
	s := mustLoad(t, "smoke")
	for i := range maxEvents {
		s.Events = append(s.Events, Event{At: float64(i) / 8, Kind: SetRate, Node: 1, Up: 1234567.125, Down: topologies.Mbit})
	}
	requireReadsBack(t, s)
}

// requireOneProblem takes mistakes that are all on the given line.
func requireOneProblem(t *testing.T, text string, line int, want string, overrides ...string) {
	t.Helper()
	_, err := parse(text, overrides...)
	require.ErrorContains(t, err, want, text)
	assert.NotContains(t, err.Error(), "\n", text)
	assert.Contains(t, err.Error(), fmt.Sprintf("mine.yaml:%d: ", line), text)
}

func TestEachMistakeInAnEventGetsOneMessage(t *testing.T) {
	for event, want := range map[string]string{
		"at: 10, cut: edge1":              `"10" has no unit`,
		"cut: edge1":                      "at is missing; add it, as in at: 30s",
		"at: 9s, cut: egde1":              `did you mean "edge1"?`,
		"at: 9s, kill: master":            "kill takes only edges",
		"at: 9s":                          "the event does nothing; give it one of link, cut",
		"at: 9s, cut: edge1, slow: edge1": "write two events",
		"at: 9s, link: edge1":             "rate is missing",
		"at: 9s, link: edge1, rate: 1Mbps, up: 2Mbps":     "give either rate, or up and down",
		"at: 9s, link: edge1, up: 1Mbps, direction: up":   "has no effect without a trace",
		"at: 9s, link: edge1, trace: r.csv, up: 1Mbps":    "has no effect with a trace",
		"at: 9s, link: edge1, trace: r.csv, direction: u": `did you mean "up"?`,
		"at: 1000h, link: edge1, trace: r.csv":            "the trace would end at 1000h0m25.5s",
		"at: 9s, slow: edge1, slowdown: 0.5":              "use 1 to 1000",
		"at: 9s, add: edge1, blocks: 1, set: set2":        "they are set1 to set1",
		"at: 9s, restore: edge1":                          "at 9s edge1 is not down",
		"at: 9s, restart: edge3":                          "at 9s edge3 is still down from the cut at 1s, which only restore undoes",
	} {
		requireOneProblem(t, least+"events:\n  - {at: 1s, cut: edge3}\n  - {"+event+"}\n", 8, want)
	}
	events := func(list string) string { return least + "events: [" + list + "]\n" }
	requireOneProblem(t, events("{at: 1s, cut: shop}"), 6, "use one of master, edge1, edge2, … edge900", "topology={edges: 900, cores: 1, link: 1Mbps}")
	requireOneProblem(t, events("{at: 1s, add: edge1, blocks: 1}"), 6, "set is missing", "data.sets=2")
	requireOneProblem(t, events("{at: 1s, add: edge1, blocks: 1}"), 6, "blocks cannot be added", "jobs.sizes=3")
	requireOneProblem(t, events("{at: 1s, add: edge1, blocks: 10000000}"), 6, "the limit is 10000000")
	requireOneProblem(t, events(strings.Repeat("{at: 1s, policy: delay},", maxSwaps+1)), 6, "at most 20 times")
}

func TestARefusedPolicyHasItsLine(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "mine.yaml", least+"policies: [early]\nevents: [{at: 1s, policy: late}]\n")
	refuse := func(policy string) error { return errors.New("no " + policy) }
	_, err := LoadChecked("mine.yaml", nil, PolicyChecks{Listed: refuse, Swapped: refuse})
	assert.EqualError(t, err, "mine.yaml:6: policies.0: no early\nmine.yaml:7: events.0.policy: no late")
}

func TestARateTraceIsFoundBesideItsScenario(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "study/day.yaml", least+"events: [{at: 1s, link: edge1, trace: up.csv}, {at: 1s, link: edge2, trace: up.csv}]\n")
	save(t, "study/up.csv", "2s,8Mbit/s\n")
	assert.Equal(t, Event{At: 3, Kind: SetRate, Node: 1, Up: 1e6, Down: 1e6}, mustLoad(t, "study/day.yaml").Events[0])

	save(t, "study/up.csv", "2s,8\n")
	_, err := Load("study/day.yaml", nil)
	require.ErrorContains(t, err, `study/day.yaml:6: events.0.trace: "up.csv" cannot be used`)
	assert.Equal(t, 1, strings.Count(err.Error(), `up.csv:1: the rate "8" has no unit`))
}
