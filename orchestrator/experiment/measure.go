package experiment

import (
	"context"
	"fmt"

	"rundata/orchestrator/results"
)

// TrialError is the failure of one trial.
type TrialError struct {
	Trial results.Trial
	Cause error
}

func (e *TrialError) Error() string { return fmt.Sprintf("%v: %v", e.Trial, e.Cause) }
func (e *TrialError) Unwrap() error { return e.Cause }

// Measure runs trials without a result folder, and returns what measure takes
// from each record, in the trials' order. It calls measure for one at a time, and
// stops at the first [TrialError], whether of a run or of measure.
func Measure[T any](
	ctx context.Context, backend Backend, trials []Trial, measure func(results.Record) (T, error),
) ([]T, error) {
	trials, builds, err := build(ctx, trials)
	defer builds.Remove()
	if err != nil {
		return nil, err
	}
	measures := make([]T, len(trials))
	ended := func(i int, record results.Record, err error) error {
		if err == nil {
			measures[i], err = measure(record)
		}
		if err != nil {
			return &TrialError{trials[i].Name(), err}
		}
		return nil
	}
	if err := (loop{backend: backend, trials: trials, ended: ended}).run(ctx); err != nil {
		return nil, err
	}
	return measures, nil
}
