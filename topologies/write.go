package topologies

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

type topologyEntry struct {
	Name   string      `yaml:"name"`
	Hosts  []Host      `yaml:"hosts,omitempty"`
	Master nodeEntry   `yaml:"master"`
	Edges  []nodeEntry `yaml:"edges"`
}

type nodeEntry struct {
	Name     string  `yaml:"name"`
	Count    int     `yaml:"count,omitempty"`
	Rack     string  `yaml:"rack"`
	Cores    int     `yaml:"cores"`
	Memory   string  `yaml:"memory"`
	Slowdown float64 `yaml:"slowdown,omitempty"`
	Link     Link    `yaml:"link"`
	Host     string  `yaml:"host,omitempty"`
}

// MarshalYAML gives the mapping that [ReadInline] reads: a generated
// topology's ranges, or else the nodes, with runs of like edges folded into groups.
func (t Topology) MarshalYAML() (any, error) {
	if len(t.Nodes) == 0 {
		return nil, errors.New("the topology has no nodes")
	}
	if t.recipe != (recipe{}) && slices.Equal(t.Nodes, t.recipe.nodes()) {
		return t.recipe.entry(t.Name, t.Hosts), nil
	}
	out := topologyEntry{Name: t.Name, Hosts: t.Hosts, Master: entryOf(t.Nodes[Master])}
	out.Master.Slowdown = 0 // It is 1 by definition, and has no key.
	numbered := map[string]int{}
	for _, edge := range t.Edges() {
		entry := entryOf(edge)
		group := strings.TrimRight(edge.Name, "0123456789")
		if _, err := parseNodeName(group); err == nil && edge.Name == group+strconv.Itoa(numbered[group]+1) {
			numbered[group]++
			entry.Name, entry.Count = group, 1
			if last := len(out.Edges) - 1; last >= 0 && sameGroup(out.Edges[last], entry) {
				out.Edges[last].Count++
				continue
			}
		}
		out.Edges = append(out.Edges, entry)
	}
	return out, nil
}

func entryOf(n Node) nodeEntry {
	return nodeEntry{Name: n.Name, Rack: n.Rack, Cores: n.Cores, Memory: n.Memory.String(), Slowdown: n.Slowdown, Link: n.Link, Host: n.Host}
}

func sameGroup(group, edge nodeEntry) bool {
	edge.Count = group.Count
	return group.Count > 0 && group == edge
}
