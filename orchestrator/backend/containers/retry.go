package containers

import (
	"fmt"
	"strings"

	"rundata/orchestrator/results"
	"rundata/orchestrator/results/verdict"
)

// retrySlowdown is how many times slower each new attempt is, where the host was
// the trouble. The verdict's own advice is no guide here: one stall makes it
// ask for a hundred, when the next attempt would have been fine.
const retrySlowdown = 2

// retrier repeats a run until it is faithful. It looks at the verdict and never
// at the job time, so it cannot favour a policy.
type retrier struct {
	retries int
	// attempt plays the run. It chooses the slow motion itself if that is 0.
	attempt func(slowMotion float64) (results.Record, error)
	// allows says why the run cannot be played so slowly, or is nil.
	allows func(slowMotion float64) error
	phase  func(string)
}

// run returns the first faithful attempt, or else the last.
func (r retrier) run(slowMotion float64) (results.Record, error) {
	var discarded []results.Attempt
	for {
		result, err := r.attempt(slowMotion)
		if err != nil {
			return results.Record{}, err
		}
		result.Checks.Discarded = discarded
		run, judged := results.Summarise(result), &result.Checks.Verdict

		slowMotion = judged.SlowMotion
		slower := min(retrySlowdown*slowMotion, verdict.MaxSlowMotion)
		if reason := r.allows(slower); reason != nil {
			judged.RuleOutSlowMotion(reason)
		} else if judged.HostTooSlow {
			slowMotion = slower
		}
		// A wrong count or a lost block is a finding, which another attempt would hide.
		if judged.Faithful() || run.Fault() != nil || len(discarded) == r.retries {
			return result, nil //nolint:nilerr // the record has the fault
		}
		discarded = append(discarded, results.Attempt{MeanJCT: run.MeanJCT, Verdict: *judged})
		r.phase(fmt.Sprintf("Unfaithful: %s. Attempt %d of at most %d, with --slow-motion %g",
			strings.Join(judged.Causes, "; "), len(discarded)+1, r.retries+1, slowMotion))
	}
}
