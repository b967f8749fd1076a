package results

import "slices"

// The marks on a figure that should not be quoted as it stands.
const (
	// UnfaithfulMark is on one that rests on an unfaithful run.
	UnfaithfulMark = "*"
	// FailedMark is on one that leaves out seeds that failed. Those may well be the slow ones.
	FailedMark = "†"
)

func unfaithful(r Run) bool { return r.Checks != nil && !r.Faithful }

// Marks returns those of a figure that rests on the groups.
func Marks(groups ...Group) (marks string) {
	if slices.ContainsFunc(groups, func(g Group) bool { return slices.ContainsFunc(g.Runs, unfaithful) }) {
		marks += UnfaithfulMark
	}
	if slices.ContainsFunc(groups, func(g Group) bool { return g.FailedSeeds > 0 }) {
		marks += FailedMark
	}
	return marks
}

// Assurance says what was checked if every trial ran on containers and passed, and is otherwise empty.
func (s Summary) Assurance() string {
	doubted := slices.ContainsFunc(s.Runs, func(r Run) bool { return unfaithful(r) || r.Fault() != nil })
	if s.Backend != Testbed || len(s.Runs) < max(1, s.Trials) || len(s.Failures) > 0 || doubted {
		return ""
	}
	if slices.ContainsFunc(s.Runs, func(r Run) bool { return r.Program != "" }) {
		return "Every run was faithful."
	}
	if slices.ContainsFunc(s.Runs, func(r Run) bool { return len(r.Commands) > 0 }) {
		return "Every run was faithful, and no block was lost. " +
			"A command printed the same lines for each block when it was run again; " +
			"whether their sum over the blocks answers your question was not checked. " +
			"Any other workload's counts equal a plain count."
	}
	return "Every run was faithful, every job's counts were verified, and no block was lost."
}
