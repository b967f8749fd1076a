package workloads

import (
	"bytes"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"rundata/topologies"
)

type scenarioEntry struct {
	Format   int                 `yaml:"format"`
	Name     string              `yaml:"name"`
	Topology topologies.Topology `yaml:"topology"`
	Seed     uint64              `yaml:"seed"`
	Scale    yaml.Node           `yaml:"scale"`
	Policies []string            `yaml:"policies"`
	Data     struct {
		Sets      int       `yaml:"sets"`
		Blocks    int       `yaml:"blocks"`
		BlockSize string    `yaml:"block_size"`
		Placement Placement `yaml:"placement"`
		Skew      *float64  `yaml:"skew,omitempty"`
		Weights   []float64 `yaml:"weights,omitempty,flow"`
	} `yaml:"data"`
	Workload struct {
		Speed string `yaml:"speed"`
	} `yaml:"workload"`
	Jobs      Jobs             `yaml:"jobs"`
	Published []publishedEntry `yaml:"published,omitempty"`
}

type publishedEntry struct {
	Policy      string `yaml:"policy"`
	MeanJobTime string `yaml:"mean_job_time"`
}

// YAML returns the scenario as a file that needs no other, with its topology
// inline and no default left out. [Load] reads it back to an equal scenario.
func (s Scenario) YAML() ([]byte, error) {
	out := scenarioEntry{
		Format:   formatVersion,
		Name:     s.Name,
		Topology: s.Topology,
		Seed:     s.Seed,
		// As a string, a scale of 1 would be quoted.
		Scale:    yaml.Node{Kind: yaml.ScalarNode, Value: s.Scale.String()},
		Policies: s.Policies,
		Jobs:     s.Jobs,
	}
	out.Data.Sets, out.Data.Blocks, out.Data.BlockSize = s.Data.Sets, s.Data.Blocks, s.Data.BlockSize.String()
	out.Data.Placement, out.Data.Weights = s.Data.Placement, s.Data.Weights
	if s.Data.Placement == Zipf {
		out.Data.Skew = &s.Data.Skew
	}
	out.Workload.Speed = s.Workload.Speed.ByteString()
	for _, figure := range s.Published {
		out.Published = append(out.Published, publishedEntry{figure.Policy, figure.MeanJobTime.String()})
	}

	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(out), encoder.Close()); err != nil {
		return nil, fmt.Errorf("write scenario %s: %w", s.Name, err)
	}
	return text.Bytes(), nil
}
