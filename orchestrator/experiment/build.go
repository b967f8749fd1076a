package experiment

import (
	"context"
	"errors"
	"slices"

	"rundata/orchestrator/plugins"
)

// BuildPolicies builds each of the user's policies once, and ties the trials to
// those builds until [RemoveBuilds]. The trials of a policy that does not build
// fail with the error that it returns.
func BuildPolicies(ctx context.Context, trials []Trial) error {
	builds := &plugins.Builds{}
	var problems []error
	for i := range trials {
		trial := &trials[i]
		specs, err := trial.policies()
		if err != nil {
			return err
		}
		for j := range specs {
			specs[j] = builds.Fix(ctx, specs[j])
			if _, err := specs[j].Built(); err != nil && !slices.Contains(problems, err) {
				problems = append(problems, err)
			}
		}
		trial.builds, trial.built = builds, specs
	}
	return errors.Join(problems...)
}

// RemoveBuilds deletes what [BuildPolicies] made.
func RemoveBuilds(trials []Trial) {
	for _, trial := range trials {
		if trial.builds != nil {
			trial.builds.Remove()
		}
	}
}
