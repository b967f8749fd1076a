package experiment

import (
	"context"
	"errors"
)

// BuildPolicies builds those that are source code, so that one that does not
// compile is found before a cluster is started for it.
func BuildPolicies(ctx context.Context, trials []Trial) error {
	var problems []error
	built := map[string]bool{}
	for _, trial := range trials {
		specs, err := trial.policies()
		if err != nil {
			return err
		}
		for _, spec := range specs {
			if !built[spec.Text] {
				built[spec.Text], problems = true, append(problems, spec.Build(ctx))
			}
		}
	}
	return errors.Join(problems...)
}
