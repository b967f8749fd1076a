package explain

import (
	"context"
	"fmt"

	"rundata/orchestrator/core"
	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/plugins/policies/lp"
	"rundata/orchestrator/policy"
)

const explanationFormat = 1

// Explanation is a policy's answer to a case. It marshals to the output of `plan --json`.
type Explanation struct {
	Format int `json:"format"`
	// Bound is the optimum of the case's linear program, whatever the policy.
	Bound float64 `json:"lp_bound_s"`
	// Predicted is the paper's model applied to the placements. The model has
	// no time for deciding, so it leaves out how long a task was left unplaced.
	Predicted float64 `json:"predicted_s"`
	// Placements are in the order of the case's tasks.
	Placements []Placement `json:"placements"`
	// Figures are what the policy said about the job.
	Figures map[string]float64 `json:"figures"`

	tasks []Task
}

// Placement is where one task runs.
type Placement struct {
	Task string `json:"task"`
	// Node is an edge's name or "dc".
	Node string `json:"node"`
	// Slot counts from 0, and is nil in the datacenter.
	Slot *int `json:"slot"`
	// Keep says that the block moves to the datacenter with the task.
	Keep   bool   `json:"keep"`
	Reason string `json:"reason,omitempty"`
	// Placed is when the policy placed the task, and End is when the model has it end.
	Placed float64 `json:"placed_s"`
	End    float64 `json:"end_s"`
	// Figures are what the policy said about the task.
	Figures map[string]float64 `json:"figures,omitempty"`
}

// Explain plays the case's job under a policy. An error is the policy's fault
// unless the case is invalid, which no case from [Load] is.
func Explain(ctx context.Context, c Case, p runloop.Policy) (Explanation, error) {
	nodes, err := c.nodes()
	if err != nil {
		return Explanation{}, fmt.Errorf("check case: %w", err)
	}
	m := newModel(c, nodes)
	outcome, err := runloop.Run(ctx, m.config(p))
	if err != nil {
		return Explanation{}, err
	}

	e := Explanation{
		Format: explanationFormat, Bound: lp.Solve(m.problem(), lp.Fewest).Bound,
		Figures: map[string]float64{}, tasks: c.Tasks,
	}
	for i, end := range m.predict(outcome.Tasks) {
		e.Placements = append(e.Placements, m.describe(c.Tasks[i].ID, &outcome.Tasks[i], end))
		e.Predicted = max(e.Predicted, end)
	}
	for _, f := range outcome.Stages[0].Figures {
		e.Figures[f.Name] = f.Value
	}
	for _, f := range outcome.TaskFigures {
		placement := &e.Placements[f.Task]
		if placement.Figures == nil {
			placement.Figures = map[string]float64{}
		}
		placement.Figures[f.Name] = f.Value
	}
	return e, nil
}

func (m model) describe(id string, t *core.Task, end float64) Placement {
	p := Placement{Task: id, Node: m.name(t.Node), Keep: t.Keep, Reason: t.Reason, Placed: t.Placed, End: end}
	if t.Node != policy.Datacenter {
		p.Slot = new(int(t.Slot))
	}
	return p
}
