package twin

import (
	"fmt"
	"path/filepath"
	"slices"

	"rundata/orchestrator/results/csvtable"
	"rundata/workloads"
)

// stageKey names a stage in a result folder.
type stageKey struct {
	run, job int
	name     string
}

// sizes is what a folder's runs measured of their shuffles, by task.
type sizes struct{ outputs, inputs map[stageKey][]int64 }

func readSizes(dir string) (s sizes, err error) {
	if s.outputs, err = readColumn(filepath.Join(dir, "outputs.csv"), "output_bytes"); err != nil {
		return s, err
	}
	s.inputs, err = readColumn(filepath.Join(dir, "reducers.csv"), "input_bytes")
	return s, err
}

// readColumn gives each stage's values in the order of its tasks, however the rows have been sorted since.
func readColumn(path, column string) (map[stageKey][]int64, error) {
	type entry struct{ task, bytes int }
	const run, job, stage, task, bytes = 0, 1, 2, 3, 4
	entries := map[stageKey][]entry{}
	err := csvtable.Each(path, "run,job,stage,task,"+column, func(r *csvtable.Row) {
		key := stageKey{r.Whole(run), r.Whole(job), r.Text(stage)}
		entries[key] = append(entries[key], entry{r.Whole(task), r.Whole(bytes)})
	})
	values := map[stageKey][]int64{}
	for key, all := range entries {
		slices.SortFunc(all, func(a, b entry) int { return a.task - b.task })
		for _, e := range all {
			values[key] = append(values[key], int64(e.bytes))
		}
	}
	return values, err
}

// ofRun gives a run's stages the sizes that only running them could tell. The others
// keep the scenario's, so that the simulator is told no more than it has to be.
func (s sizes) ofRun(run int, plan workloads.Plan) (map[workloads.StageKey]workloads.Measured, error) {
	all := map[workloads.StageKey]workloads.Measured{}
	for job := range plan.Jobs {
		stages := plan.StagesOf(job)
		isReal := func(index int) bool { return stages[index].Output != nil && stages[index].Output.Real }
		for i := range stages {
			stage := &stages[i]
			key := stageKey{run, job, stage.Name}
			least, most := stage.Blocks, plan.MostBlocks(stage)
			if stage.Reduce != nil {
				least, most = len(stage.Reduce.Partitions), len(stage.Reduce.Partitions)
			}

			var m workloads.Measured
			if isReal(i) {
				if rows := len(s.outputs[key]); rows < least || rows > most {
					return nil, fmt.Errorf("outputs.csv has %d rows of %v, which has %d tasks", rows, stage, least)
				}
				m.OutputBytes = padded(s.outputs[key], most)
			}
			if stage.Reduce != nil && slices.ContainsFunc(stage.Reduce.Reads, isReal) {
				if m.InputBytes = s.inputs[key]; len(m.InputBytes) != least {
					return nil, fmt.Errorf("reducers.csv has %d rows of %v, which has %d", len(m.InputBytes), stage, least)
				}
			}
			if m.OutputBytes != nil || m.InputBytes != nil {
				all[workloads.StageKey{Job: job, Index: i}] = m
			}
		}
	}
	return all, nil
}

// padded repeats the mean up to a length. A stage that arrives a little later in
// the simulator may find a block that an event had not yet added on containers.
func padded(sizes []int64, length int) []int64 {
	var total int64
	for _, bytes := range sizes {
		total += bytes
	}
	mean := total / int64(max(1, len(sizes)))
	return slices.Concat(sizes, slices.Repeat([]int64{mean}, length-len(sizes)))
}
