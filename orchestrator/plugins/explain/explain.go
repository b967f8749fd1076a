package explain

import (
	"fmt"
	"math"

	"rundata/orchestrator/plugins/policies/lp"
	"rundata/orchestrator/policy"
)

const (
	explanationFormat = 1
	// maxEmptyWakes ends a policy that keeps asking to be woken and places nothing.
	maxEmptyWakes = 10_000
)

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

// Explain offers the case's job to a policy and verifies the answer. While
// tasks are unplaced it asks again, whenever an edge's slot falls idle and at
// the times that the policy names. An error is the policy's fault unless the
// case is invalid, which no case from [Load] is.
func Explain(c Case, decide func(policy.Update) (policy.Decision, error)) (Explanation, error) {
	nodes, err := c.nodes()
	if err != nil {
		return Explanation{}, fmt.Errorf("check case: %w", err)
	}
	m := newModel(c, nodes)
	e := Explanation{
		Format: explanationFormat, Bound: lp.Solve(m.problem(), lp.Fewest).Bound,
		Placements: make([]Placement, len(c.Tasks)), Figures: map[string]float64{}, tasks: c.Tasks,
	}
	emptyWakes := 0
	for update := m.firstUpdate(); ; {
		decision, err := decide(update)
		if err != nil {
			return Explanation{}, err
		}
		if err := e.accept(m, decision); err != nil {
			return Explanation{}, err
		}
		unplaced := len(c.Tasks) - len(m.order)
		if unplaced == 0 {
			break
		}
		if len(decision.Placements) > 0 {
			emptyWakes = 0
		}
		var ok bool
		if update, ok = m.advance(decision.WakeAt); !ok {
			return Explanation{}, fmt.Errorf("left %d of %d tasks unplaced with every slot idle, and asked for no further call", unplaced, len(c.Tasks))
		}
		if update.Now == decision.WakeAt {
			if emptyWakes++; emptyWakes > maxEmptyWakes {
				return Explanation{}, fmt.Errorf("left %d of %d tasks unplaced through %d calls that it asked for", unplaced, len(c.Tasks), maxEmptyWakes)
			}
		}
	}
	for task, end := range m.predict() {
		e.Placements[task].End = end
		e.Predicted = max(e.Predicted, end)
	}
	return e, nil
}

func (e *Explanation) accept(m *model, d policy.Decision) error {
	if d.WakeAt != 0 && (d.WakeAt <= m.now || !finite(d.WakeAt)) {
		return fmt.Errorf("asked at %g s to be woken at %g s, which is not a later time", m.now, d.WakeAt)
	}
	for _, p := range d.Placements {
		if err := m.verify(p); err != nil {
			return err
		}
		out := &e.Placements[p.Task]
		out.Task, out.Node, out.Reason, out.Placed = m.Tasks[p.Task].ID, m.name(p.Node), p.Reason, m.now
		out.Keep = p.Keep && m.homes[p.Task] != policy.Datacenter
		if slot := m.place(p); p.Node != policy.Datacenter {
			out.Slot = &slot
		}
	}
	for _, f := range d.Figures {
		if err := e.record(f); err != nil {
			return err
		}
	}
	return nil
}

func (e *Explanation) record(f policy.Figure) error {
	switch {
	case f.Name == "":
		return fmt.Errorf("gave a figure with no name for job %d", f.Job)
	case f.Job != 0:
		return fmt.Errorf("gave figure %q for unknown job %d", f.Name, f.Job)
	case !finite(f.Value):
		return fmt.Errorf("gave figure %q the value %g; figures must be finite", f.Name, f.Value)
	case !f.PerTask:
		e.Figures[f.Name] = f.Value
	case f.Task < 0 || f.Task >= len(e.Placements):
		return fmt.Errorf("gave figure %q for unknown task %d", f.Name, f.Task)
	default:
		p := &e.Placements[f.Task]
		if p.Figures == nil {
			p.Figures = map[string]float64{}
		}
		p.Figures[f.Name] = f.Value
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
