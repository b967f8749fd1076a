package results

import (
	"fmt"
	"strings"

	"rundata/workloads"
)

// Trial names one policy on one point of a scenario with one seed.
type Trial struct {
	Scenario string   `json:"scenario"`
	Setting  Settings `json:"setting,omitempty"`
	// Policy is as it was typed.
	Policy string `json:"policy"`
	Seed   uint64 `json:"seed"`
}

// NewTrial names a policy's run of a scenario.
func NewTrial(scenario workloads.Scenario, policy string) Trial {
	t := Trial{Scenario: scenario.Name, Policy: policy, Seed: scenario.Seed}
	for _, setting := range scenario.Setting {
		t.Setting = append(t.Setting, Setting{setting.Key, setting.Value})
	}
	return t
}

// Point names the trial's scenario and setting.
func (t Trial) Point() string { return point(t.Scenario, t.Setting) }

func (t Trial) String() string { return fmt.Sprintf("%s, %s, seed %d", t.Point(), t.Policy, t.Seed) }

// Setting is the value that a sweep gave to one key.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Settings is one point of a sweep, and is empty if there is no sweep.
type Settings []Setting

// String gives key=value for each, with spaces between.
func (s Settings) String() string {
	pairs := make([]string, len(s))
	for i, setting := range s {
		pairs[i] = setting.Key + "=" + setting.Value
	}
	return strings.Join(pairs, " ")
}

func point(scenario string, setting Settings) string {
	if len(setting) == 0 {
		return scenario
	}
	return scenario + " " + setting.String()
}
