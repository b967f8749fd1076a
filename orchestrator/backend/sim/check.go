package sim

import (
	"fmt"
	"strings"

	"rundata/workloads"
)

// Check refuses a scenario that the simulator could only get wrong.
func Check(scenario workloads.Scenario) error {
	if node, impaired := scenario.Topology.Impaired(); impaired {
		return fmt.Errorf(
			"%s: the link of %s has %s, and the simulator's links have only rates; remove that, or use `rundata run`",
			scenario.Name, node.Name, strings.Join(node.Link.Impairments(), " and "))
	}
	if scenario.HasRealOutputs() && scenario.Measured == nil {
		return fmt.Errorf("%s: an output is real, and only containers can tell its size; "+
			"state a share, as in 30%%, or use `rundata run` and then `rundata twin`", scenario.Name)
	}
	return nil
}
