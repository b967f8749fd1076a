package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"

	"rundata/orchestrator/core"
	"rundata/topologies"
	"rundata/workloads"
)

// partsTable is only in the folder of a program, whose shuffles.csv cannot say what a stage reads.
var partsTable = table{"parts.csv", "job,stage,reducer,task,source,bytes", partRows}

func partRows(r Record, out *rows) {
	for id, stage := range r.reducerStages {
		for i, t := range r.tasksOf(stage) {
			for _, in := range t.Inputs {
				r.stage(id, out).whole(i, int(stage.FirstTask)+i)
				out.text(r.Scenario.Topology.Nodes[in.From].Name).bytes(in.Bytes).end()
			}
		}
	}
}

func (f *Folder) appendParts(run Run, record Record) error {
	if !record.Plan.Open {
		return nil
	}
	return f.appendTo(partsTable.file, func(w io.Writer) error {
		if f.written[partsTable.file].Bytes == 0 {
			if err := partsTable.writeHeader(w); err != nil {
				return err
			}
		}
		return partsTable.writeRows(w, run, record)
	})
}

// savedConditions stands in for the scenario of a program's run. It has no jobs, so no command runs it.
func savedConditions(r Record, version string) ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "# What rundata %s ran a program on.\n", version)
	fmt.Fprintln(&text, "# This is no scenario: only `rundata submit` repeats the run.")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Program  string                `yaml:"program"`
		Topology topologies.Topology   `yaml:"topology"`
		Seed     uint64                `yaml:"seed"`
		Scale    string                `yaml:"scale"`
		Speed    string                `yaml:"speed"`
		Reducers workloads.ReducerRule `yaml:"reducers"`
	}{
		r.Program, r.Scenario.Topology, r.Scenario.Seed,
		r.Scenario.Scale.String(), r.Plan.Workloads[0].Speed.String(), r.reducerRule(),
	})
	if err := errors.Join(err, encoder.Close()); err != nil {
		return nil, fmt.Errorf("write the conditions of %s: %w", r.Program, err)
	}
	return text.Bytes(), nil
}

// preparedFrom is when the program began to prepare a stage: at its arrival, or
// else when the job's earlier stages had all ended.
func (r Record) preparedFrom(job core.Job, index int) float64 {
	idleSince := job.Arrival
	for _, id := range job.Stages[:index] {
		idleSince = max(idleSince, r.Stages[id].End)
	}
	return min(idleSince, r.Stages[job.Stages[index]].Arrival)
}

func (s Summary) programNotes() (notes []string) {
	for _, run := range s.Runs {
		if run.Program == "" {
			continue
		}
		notes = appendNew(notes, fmt.Sprintf(
			"The jobs are the actions and queries of %q, whose output rundata does not check.", run.Program))
		if run.Cancelled > 0 {
			notes = append(notes, fmt.Sprintf(
				"The program cancelled %d of its %d tasks (%v). Their jobs count with the time until then.",
				run.Cancelled, run.Tasks+run.Reducers, run.Trial))
		}
	}
	return notes
}
