package experiment_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"rundata/orchestrator/core"
	"rundata/workloads"
)

// program is a back end that reveals stages at set times, and refuses a launch that does not match them.
type program struct {
	now      float64
	calendar []core.Event
	// cancels says whether a task that is launched is no longer wanted.
	cancels func(core.Launch) bool

	revealed []core.Revelation
	stages   []core.Stage
	homes    map[core.BlockID]core.NodeID
	launches map[core.TaskID]core.Launch
	// These total what was reported.
	wanBytes, shuffleBytes int64
	cancelled, moves       int
}

func newProgram() *program {
	return &program{
		cancels: func(core.Launch) bool { return false },
		homes:   map[core.BlockID]core.NodeID{}, launches: map[core.TaskID]core.Launch{},
	}
}

// randomProgram has pauses far longer than a policy may stall, and stages that come together.
func randomProgram(random *rand.Rand, nodes int) *program {
	p := newProgram()
	p.cancels = func(core.Launch) bool { return random.IntN(8) == 0 }
	var sizes []int
	at, jobs := 0.0, 0
	for number := range 1 + random.IntN(10) {
		at += []float64{0, 0, 1, 3, 30, 2000}[random.IntN(6)]
		r := core.Revelation{Stage: workloads.JobStage{Job: random.IntN(jobs + 1), Name: fmt.Sprint(number)}}
		jobs = max(jobs, r.Stage.Job+1)
		if random.IntN(2) == 0 {
			r.Stage.Output = &workloads.Output{Real: true}
		}
		tasks := 1 + random.IntN(15)
		if random.IntN(2) == 0 {
			r.Stage.Reduce = randomParts(random, tasks, nodes)
			p.reveal(at, r)
			continue
		}
		for len(sizes) == 0 || random.IntN(3) == 0 {
			set := workloads.DataSet{Name: "=/in, \"put\" <b>" + fmt.Sprint(random.IntN(3))}
			for range 1 + random.IntN(8) {
				set.Blocks = append(set.Blocks, workloads.Block{Bytes: 1 + random.Int64N(4e6), Home: random.IntN(nodes)})
			}
			r.Sets, sizes = append(r.Sets, set), append(sizes, len(set.Blocks))
		}
		r.Stage.Set = random.IntN(len(sizes))
		for range tasks {
			r.Stage.Indexes = append(r.Stage.Indexes, random.IntN(sizes[r.Stage.Set]))
		}
		p.reveal(at, r)
	}
	p.add(core.Event{Kind: core.ProgramEnded, At: at + float64(1000*random.IntN(2))})
	return p
}

func randomParts(random *rand.Rand, tasks, nodes int) *workloads.Reduce {
	reduce := &workloads.Reduce{Speed: 1e6, Parts: make([][]workloads.Held, tasks)}
	most := random.IntN(4) // In one stage of four, no task has any input.
	for i := range reduce.Parts {
		for range random.IntN(most + 1) {
			held := workloads.Held{Node: random.IntN(nodes), Bytes: 1e5 * random.Int64N(9)}
			reduce.Parts[i] = append(reduce.Parts[i], held)
		}
	}
	return reduce
}

func (p *program) reveal(at float64, r core.Revelation) {
	sets := 0
	for _, earlier := range p.revealed {
		sets += len(earlier.Sets)
	}
	for i, set := range r.Sets {
		for index, block := range set.Blocks {
			p.homes[core.BlockID{Set: sets + i, Index: index}] = core.NodeID(block.Home)
		}
	}
	p.revealed = append(p.revealed, r)
	p.add(core.Event{Kind: core.Revealed, At: at, Reveal: &r})
}

func (p *program) add(e core.Event) {
	place := sort.Search(len(p.calendar), func(i int) bool { return p.calendar[i].At > e.At })
	p.calendar = slices.Insert(p.calendar, place, e)
}

func (p *program) Now() float64                            { return p.now }
func (p *program) Apply(workloads.Event) error             { return errors.New("a program has no timed events") }
func (p *program) Arrive(_ core.StageID, stage core.Stage) { p.stages = append(p.stages, stage) }

func (p *program) Launch(l core.Launch) error {
	if err := p.check(l); err != nil {
		return fmt.Errorf("task %d: %w", l.Task, err)
	}
	p.launches[l.Task] = l
	if p.cancels(l) {
		p.cancelled++
		p.add(core.Event{Kind: core.TaskEnded, At: p.now + 0.25, Task: l.Task, Cancelled: true, Error: "killed"})
		return nil
	}
	end := core.Event{Kind: core.TaskEnded, Task: l.Task, Compute: l.Compute + 0.5, OutputBytes: 7}
	for _, in := range l.Inputs {
		if in.From != l.Node {
			end.WANBytes += in.Bytes
		}
	}
	fetched := p.now + float64(end.WANBytes)/1e6
	end.At = fetched + end.Compute
	if l.Part != nil {
		p.shuffleBytes += end.WANBytes
		end.InputBytes = l.Bytes()
		p.add(core.Event{Kind: core.FetchEnded, At: fetched, Task: l.Task})
	} else {
		p.wanBytes += end.WANBytes
		end.Source = l.Source()
	}
	p.add(end)
	if l.Keep {
		p.add(core.Event{Kind: core.MoveEnded, At: end.At + 1, Task: l.Task})
	}
	return nil
}

func (p *program) check(l core.Launch) error {
	if _, again := p.launches[l.Task]; again || int(l.Stage) >= len(p.stages) {
		return errors.New("it is launched twice, or before its stage arrived")
	}
	stage, index := p.revealed[l.Stage].Stage, int(l.Task-p.stages[l.Stage].FirstTask)
	if stage.Reduce == nil {
		if l.Block != (core.BlockID{Set: stage.Set, Index: stage.Indexes[index]}) || l.Source() != p.homes[l.Block] {
			return errors.New("it reads another block, or where its own is not")
		}
		return nil
	}
	unread := map[core.NodeID]int64{}
	for _, held := range stage.Reduce.Parts[index] {
		unread[core.NodeID(held.Node)] += held.Bytes
	}
	for _, in := range l.Inputs {
		unread[in.From] -= in.Bytes
	}
	for _, bytes := range unread {
		if bytes != 0 {
			return errors.New("its inputs are not those that were revealed")
		}
	}
	if l.Part == nil {
		return errors.New("it has no part")
	}
	return nil
}

// Wait gives all the events of one instant together.
func (p *program) Wait(_ context.Context, deadline float64) (events []core.Event, _ error) {
	if len(p.calendar) == 0 || p.calendar[0].At > deadline {
		if math.IsInf(deadline, 1) {
			return nil, errors.New("the run hangs")
		}
		p.now = max(p.now, deadline)
		return nil, nil
	}
	p.now = p.calendar[0].At
	for len(p.calendar) > 0 && p.calendar[0].At == p.now {
		e := p.calendar[0]
		if e.Kind == core.MoveEnded {
			p.homes[p.launches[e.Task].Block] = p.launches[e.Task].Node
			p.moves++
		}
		events, p.calendar = append(events, e), p.calendar[1:]
	}
	return events, nil
}
