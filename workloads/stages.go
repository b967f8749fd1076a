package workloads

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rundata/topologies/strict"
)

const maxStages = 100

// Dealt marks a stage's workload or data set as the one that its job was dealt.
const Dealt = -1

// Stage is a part of every job, as the scenario states it.
type Stage struct {
	Name string
	// After holds the indexes of the stages that must end first. All are lower than this one's.
	After []int
	// Workload and Set are indexes into the scenario's, or [Dealt].
	Workload, Set int
	// Blocks, if not 0, is the most blocks that it reads.
	Blocks int
}

// readStages needs the workloads and the data to have been read.
func (s *Scenario) readStages(v, workloads strict.Value) {
	var stages []Stage
	var names []string
	var items []strict.Mapping
	for _, item := range listOrNone(v, maxStages) {
		m := item.Mapping("name", "after", "workload", "set", "blocks")
		stage := Stage{
			Name:     strict.Read(m.Need("name", "filter"), "", strict.Name),
			Workload: strict.Read(m.Get("workload"), Dealt, indexIn(s.workloadNames())),
			Set:      s.readSet(m.Get("set"), Dealt),
			Blocks:   strict.Read(m.Get("blocks"), 0, parseBlocks),
		}
		if stage.Name != "" && slices.Contains(names, stage.Name) {
			m.Get("name").Problemf("two stages are named %s; give each a name of its own", strict.Quote(stage.Name))
		}
		if s.Data.Blocks > 0 && stage.Blocks > s.Data.Blocks {
			m.Get("blocks").Problemf("a data set starts with %d blocks, so a stage cannot read %d", s.Data.Blocks, stage.Blocks)
		}
		stages, names, items = append(stages, stage), append(names, stage.Name), append(items, m)
	}
	for i, m := range items {
		stages[i].After = readAfter(m.Get("after"), names)
	}
	s.Jobs.Stages = inOrder(stages, items)

	s.checkShares(workloads, stages)
	if len(stages) > 0 && s.hasShares() && !slices.ContainsFunc(items, func(m strict.Mapping) bool { return !m.Has("workload") }) {
		workloads.Against(v).Problemf("the shares have no effect when every stage names its workload; remove them")
	}
}

// readAfter reads a stage's name, or a list of them.
func readAfter(v strict.Value, names []string) (after []int) {
	items := []strict.Value{v}
	if v.IsList() {
		items = listOrNone(v, maxStages)
	}
	for _, item := range items {
		strict.Read(item, 0, func(text string) (int, error) {
			stage, err := indexIn(names)(text)
			if err == nil && !slices.Contains(after, stage) {
				after = append(after, stage)
			}
			return stage, err
		})
	}
	return after
}

// inOrder puts each stage after those that it waits for, and otherwise keeps the file's order.
func inOrder(stages []Stage, items []strict.Mapping) []Stage {
	var sorted []Stage
	var path []int
	position := map[int]int{}
	var visit func(int) bool
	visit = func(i int) bool {
		if _, placed := position[i]; placed {
			return true
		}
		if start := slices.Index(path, i); start >= 0 {
			var cycle []string
			for _, on := range append(path[start:], i) {
				cycle = append(cycle, stages[on].Name)
			}
			items[i].Get("after").Problemf("these stages wait for each other, so none could start: %s", strings.Join(cycle, " after "))
			return false
		}
		path = append(path, i)
		stage := stages[i]
		stage.After = nil
		for _, earlier := range stages[i].After {
			if !visit(earlier) {
				return false
			}
			stage.After = append(stage.After, position[earlier])
		}
		path, position[i], sorted = path[:len(path)-1], len(sorted), append(sorted, stage)
		return true
	}
	for i := range stages {
		if !visit(i) {
			return nil
		}
	}
	return sorted
}

// readSet reads the name of a data set to its index.
func (s *Scenario) readSet(v strict.Value, fallback int) int {
	return strict.Read(v, fallback, func(text string) (int, error) {
		if s.Jobs.drawsSets() {
			return 0, fmt.Errorf("%s cannot be named, as jobs.sizes or jobs.trace decides the data sets; use data.sets and data.blocks", strict.Quote(text))
		}
		n, _ := strconv.Atoi(strings.TrimPrefix(text, "set"))
		if text != DataSetName(n-1) || n < 1 || n > max(1, s.Data.Sets) {
			return 0, fmt.Errorf("%s is not a data set; with data.sets at %d they are set1 to set%[2]d", strict.Quote(text), s.Data.Sets)
		}
		return n - 1, nil
	})
}

func (j Jobs) drawsSets() bool { return j.Trace != nil || len(j.Sizes) > 0 }

type stageEntry struct {
	Name     string   `yaml:"name"`
	After    []string `yaml:"after,omitempty,flow"`
	Workload string   `yaml:"workload,omitempty"`
	Set      string   `yaml:"set,omitempty"`
	Blocks   int      `yaml:"blocks,omitempty"`
}

func (s Scenario) stageEntries() (list []stageEntry) {
	for _, stage := range s.Jobs.Stages {
		out := stageEntry{Name: stage.Name, Blocks: stage.Blocks}
		for _, earlier := range stage.After {
			out.After = append(out.After, s.Jobs.Stages[earlier].Name)
		}
		if stage.Workload != Dealt {
			out.Workload = s.Workloads[stage.Workload].Name
		}
		if stage.Set != Dealt {
			out.Set = DataSetName(stage.Set)
		}
		list = append(list, out)
	}
	return list
}
