package testbed

import (
	"fmt"
	"slices"
	"strings"

	"rundata/testbed/image"
	"rundata/topologies"
	"rundata/workloads"
)

// ExtrasFor returns what a scenario needs of the image.
func ExtrasFor(scenario workloads.Scenario) (image.Extras, error) {
	additions, err := image.AdditionsOf(scenario.Image)
	spark := scenario.Engine == workloads.SparkEngine
	return image.Extras{Spark: spark, Python: scenario.Image.Python, Additions: additions}, err
}

// Extras returns what the cluster's image holds, which may be more than was asked for.
func (c *Cluster) Extras() image.Extras { return c.members[topologies.Master].Extras }

// lacking is the error for a standing cluster that lacks something wanted.
func (t *Testbed) lacking(c *Cluster, topology topologies.Topology) error {
	lacks := c.Extras().Lacks(t.Extras)
	return MismatchError{fmt.Errorf("cluster %s is up without %s; %s, and `%s` then starts one that will do",
		t.name, strings.Join(lacks, " and "), t.tryDown(), t.upCommand(topology))}
}

// upCommand starts a cluster with the wanted extras. A file's name is not known here, so a word stands for it.
func (t *Testbed) upCommand(topology topologies.Topology) string {
	words := []string{"rundata up", "TOPOLOGY"}
	own := t.Extras.Additions.Digest != ""
	if own {
		words[1] = "SCENARIO"
	} else if slices.Contains(topologies.Stock(), topology.Name) {
		if stock, err := topologies.Load(topology.Name); err == nil && sameNodes(stock, topology) == nil {
			words[1] = topology.Name
		}
	}
	if t.Extras.Spark {
		words = append(words, "--engine spark")
	}
	if t.Extras.Python && !own {
		words = append(words, "--python")
	}
	if t.name != DefaultName {
		words = append(words, "--name", t.name)
	}
	return strings.Join(words, " ")
}
