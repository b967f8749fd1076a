package workloads

import (
	"embed"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"rundata/topologies"
	"rundata/topologies/strict"
)

const formatVersion = 1

// ErrIsTopology is wrapped by the error of [Load] for a topology file.
var ErrIsTopology = errors.New("the file is a topology, not a scenario")

//go:embed stock/*.yaml
var stock embed.FS

var catalog = strict.Catalog{Kind: "scenario", Stock: stock}

// Stock lists the names that [Load] takes in place of a path.
func Stock() []string { return catalog.Names() }

// Load reads a stock scenario or a file, and applies the key=value texts of
// --set flags in order. Its error lists every problem, one a line.
//
// An override of the topology, links, data, workload or jobs drops the file's
// published figures, since they are those of another experiment.
func Load(nameOrPath string, overrides []string) (Scenario, error) {
	file, err := catalog.Open(nameOrPath)
	if err != nil {
		return Scenario{}, err
	}
	return read(file, overrides, topologies.Load)
}

type topologyLoader func(nameOrPath string) (topologies.Topology, error)

func read(file *strict.File, overrides []string, load topologyLoader) (Scenario, error) {
	if root := file.Root(); root.Has("master") && root.Has("edges") && !root.Has("topology") && !root.Has("data") {
		return Scenario{}, fmt.Errorf("%s: %w; name it after topology: in a scenario", file.Path(), ErrIsTopology)
	}
	for _, text := range overrides {
		file.Override(text)
	}
	if !strict.CheckFormat(file.Root(), formatVersion) {
		return Scenario{}, file.Err()
	}
	m := file.Root().Mapping("format", "name", "topology", "links", "seed", "scale", "policies", "data", "workload", "jobs", "published")
	s := Scenario{
		Name:      strict.FileName(m.Get("name")),
		Seed:      strict.Read(m.Get("seed"), 1, parseSeed),
		Scale:     strict.Read(m.Get("scale"), 1, ParseScale),
		Policies:  readPolicies(m.Get("policies")),
		Workload:  readWorkload(m.Need("workload", "{speed: 2.6MB/s}")),
		Published: readPublished(m.Get("published")),
	}
	var topologyErr error
	s.Topology, topologyErr = readTopology(m.Need("topology", "paper"), file.Path(), load)
	readLinks(m.Get("links"), s.Topology.Nodes)
	data := m.Need("data", "{blocks: 85, block_size: 10.4MB}").Mapping("sets", "blocks", "block_size", "placement", "skew", "weights")
	s.Data = readData(data, s.Topology, m.Get("topology"))
	s.Jobs = readJobs(m.Need("jobs", "{count: 10}"), s.Data.Blocks, data.Get("blocks"))
	if err := errors.Join(file.Err(), topologyErr); err != nil {
		return Scenario{}, err
	}

	overridden := func(key string) bool { return m.Get(key).Overridden() }
	if slices.ContainsFunc([]string{"topology", "links", "data", "workload", "jobs"}, overridden) && !overridden("published") {
		s.Published = nil
	}
	return s, nil
}

// readTopology returns the problems of a separate topology file, which have
// places of their own.
func readTopology(v strict.Value, scenarioPath string, load topologyLoader) (topologies.Topology, error) {
	if v.IsMapping() {
		return topologies.ReadInline(v), nil
	}
	name := strict.Read(v, "", strict.Text)
	if name == "" {
		return topologies.Topology{}, nil
	}
	// A path typed in a flag starts where the user stands, like any other.
	if !v.Overridden() && !filepath.IsAbs(name) && !slices.Contains(topologies.Stock(), name) {
		// Not filepath.Join, which would clean sub/../paper into a stock name.
		dir, _ := filepath.Split(scenarioPath)
		name = dir + name
	}
	t, err := load(name)
	if errors.Is(err, strict.ErrNotFound) {
		v.Problemf("%v", err)
		return t, nil
	}
	if err != nil {
		v.Problemf("%s cannot be used, for the reasons below", strict.Quote(name))
	}
	return t, err
}

func readLinks(v strict.Value, nodes []topologies.Node) {
	m := v.Mapping("edge", "master")
	edge, master := topologies.ReadLink(m.Get("edge")), topologies.ReadLink(m.Get("master"))
	for i := range nodes {
		rate := edge
		if i == topologies.Master {
			rate = master
		}
		if rate != 0 {
			nodes[i].Link = rate
		}
	}
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a seed; write a whole number from 0 to %d", strict.Quote(text), uint64(math.MaxUint64))
	}
	return seed, nil
}
