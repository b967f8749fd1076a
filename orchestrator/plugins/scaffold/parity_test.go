package scaffold

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rundata/orchestrator/policy"
)

// These compare the Python API with Go's, through testdata/actor.py.txt.

// requireSameAs reads what the actor said into a value of want's type. An empty list equals a nil one.
func requireSameAs[T any](t *testing.T, want T, said policy.Figure, about any) {
	t.Helper()
	var got T
	require.NoError(t, json.Unmarshal([]byte(said.Name), &got))
	require.Equal(t, fmt.Sprintf("%+v", want), fmt.Sprintf("%+v", got), about)
}

// randomUpdate draws from few values, so that tasks come back, nodes stay alike and slots tie.
func randomUpdate(r *rand.Rand, first bool) policy.Update {
	coin := func() bool { return r.IntN(2) == 0 }
	u := policy.Update{Now: 10 * r.Float64()}
	for _, index := range r.Perm(4) {
		node := policy.Node{Alive: coin(), Slowdown: float64(1 + r.IntN(2)), Waiting: r.IntN(1 + 12*r.IntN(2))}
		node.WaitingWork = 9 * r.Float64() * float64(node.Waiting)
		node.Up.Rate, node.Down.Rate = float64(r.IntN(3)), float64(r.IntN(3))
		for range r.IntN(5) {
			node.Slots = append(node.Slots, policy.Slot{Tasks: r.IntN(2), BusyUntil: 20 * r.Float64(), QueuedWork: r.Float64()})
		}
		if first || coin() {
			u.Nodes = append(u.Nodes, policy.NodeUpdate{Index: index, Node: node})
		}
	}
	for id := range 20 {
		if r.IntN(3) == 0 {
			u.Tasks = append(u.Tasks, policy.Task{ID: id, Job: id / 3, At: r.IntN(4), Moving: coin(), Estimate: r.Float64()})
		}
	}
	for id := 20; id < 30; id++ {
		reducer := policy.Reducer{ID: id, Job: id / 3, Estimate: r.Float64()}
		for node := r.IntN(3); node < 4; node += 1 + r.IntN(2) {
			reducer.Inputs = append(reducer.Inputs, policy.Input{Node: node, Bytes: r.Int64N(100)})
		}
		if r.IntN(3) == 0 {
			u.Reducers = append(u.Reducers, reducer)
		}
	}
	for range r.IntN(3) {
		u.Withdrawn = append(u.Withdrawn, r.IntN(30), r.IntN(30), r.IntN(30))
		u.EndedTasks = append(u.EndedTasks, policy.TaskEnd{
			Task: r.Int(), Job: r.Int(), Node: r.Int(), Start: r.Float64(), End: r.Float64(), Compute: r.Float64(), Failed: coin(),
		})
		u.EndedJobs = append(u.EndedJobs, policy.JobEnd{Job: r.Int(), At: r.Float64()})
		u.Overruled = append(u.Overruled, policy.Overrule{Task: r.Int(), Node: r.Int(), Keep: coin()})
	}
	return u
}

// helped is what each helper makes of a state.
type helped struct {
	Jobs                  [][]int
	Local                 []int
	Idle, Spare, NextFree []int
	Backlogs              [][]float64
	// Reducers holds, job by job, each one's ID, its bytes, and those on node 1.
	Reducers [][][3]int64
}

func applyHelpers(state *policy.State) (h helped) {
	for job := range policy.ByJob(state.Tasks) {
		var ids []int
		for _, task := range job {
			ids = append(ids, task.ID)
			h.Local = append(h.Local, task.LocalNode())
		}
		h.Jobs = append(h.Jobs, ids)
	}
	for job := range policy.ByJob(state.Reducers) {
		var rows [][3]int64
		for _, r := range job {
			rows = append(rows, [3]int64{int64(r.ID), r.Bytes(), r.BytesAt(1)})
		}
		h.Reducers = append(h.Reducers, rows)
	}
	for _, node := range state.Nodes {
		backlogs := node.SlotBacklogs(state.Now)
		h.Idle = append(h.Idle, node.IdleSlots())
		h.Spare = append(h.Spare, node.SpareSlots())
		h.NextFree = append(h.NextFree, policy.NextFree(backlogs))
		h.Backlogs = append(h.Backlogs, backlogs)
	}
	return h
}

func compareChangesAndHelpers(t *testing.T, dir string) {
	process := start(t, dir+":do=helpers")
	require.True(t, process.PlacesReducers())
	require.False(t, start(t, dir+":do=answer").PlacesReducers())
	r := rand.New(rand.NewPCG(1, 2))
	var state policy.State
	for step := range 500 {
		update := randomUpdate(r, step == 0)
		decision, err := process.Decide(t.Context(), update)
		require.NoError(t, err)
		state.Apply(update)
		requireSameAs(t, state.Changes, decision.Figures[0], step)
		requireSameAs(t, applyHelpers(&state), decision.Figures[1], step)
		state.Remove(decision.Placements)
	}
}

// optionTexts returns the hard cases, and random joins of their pieces.
func optionTexts() []string {
	texts := []string{
		"", "auto", " on ", "off", "-0", "-0s", "+7", "1_000", "1__0", "1e400", "1e-400", "inf", "NaN", "Infinity", "٣",
		"0x1p-2", "0x_1.8p1", "0x.8p1", "0x_.8p1", "0x.p1", "0x10", "0x1p99999", "1h2m3.5s", "0.1234567891s", ".s", "1.s",
		"2562047h", "2562048h", "99999999999999999999", "0.33333333333333333333333h", `a"b\`, "größe",
	}
	pieces := strings.Fields("0 1 7 25 000 . . - + _ e E 0x p f s s ms m h us µs μs ns")
	r := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		var text strings.Builder
		for range 1 + r.IntN(6) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

// optionRead is one text, read in every way. OrAuto is −1 for auto.
type optionRead struct {
	Choice                  string
	Int                     int
	Number, Seconds, OrAuto float64
	Problems                string
}

func readOption(text string) optionRead {
	setup := policy.Setup{Options: map[string]string{"x": text, "z": "", "y": ""}}
	o := policy.NewOptions(setup, policy.Option{Name: "x", Values: []string{"on", "off"}}, policy.Option{Name: "w", Default: "2"})
	read := optionRead{Choice: o.Choice("x"), Int: o.Int("x", -1, 1000), Number: o.Float("x"), Seconds: o.Seconds("x"), OrAuto: -1}
	if fixed := o.SecondsOrAuto("x"); fixed != nil {
		read.OrAuto = *fixed
	}
	o.Refuse(o.Text("w") + o.Text("unlisted"))
	read.Problems = o.Err().Error()
	return read
}

func compareOptions(t *testing.T, dir string) {
	// Nodes' names carry the texts, since a command line could not.
	var update policy.Update
	texts := optionTexts()
	for i, text := range texts {
		update.Nodes = append(update.Nodes, policy.NodeUpdate{Index: i, Node: policy.Node{Name: text}})
	}
	decision, err := decide(t, dir+":do=options", update)
	require.NoError(t, err)
	require.Len(t, decision.Figures, len(texts))
	for i, text := range texts {
		requireSameAs(t, readOption(text), decision.Figures[i], text)
	}
}
