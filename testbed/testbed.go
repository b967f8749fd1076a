// Package testbed runs a topology as Docker containers with real HDFS.
//
// A [Testbed] is a name on one Docker engine, under which at most one cluster
// lives. Docker's labels are the only state. [Testbed.Open] gives a [Cluster]
// to run on; create.go reads in the order that one comes up.
package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"rundata/testbed/engine"
	"rundata/topologies"
)

// DefaultName is the cluster that commands mean unless they are given another.
const DefaultName = "default"

const (
	clusterLabel = "rundata.cluster"
	memberLabel  = "rundata.member"
)

// Testbed is where one cluster lives.
type Testbed struct {
	name   string
	docker *engine.Engine
	phase  func(string)
}

// No name has a dot, so no two clusters' container names can be alike.
var validName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{0,39}$`)

// CheckName refuses a name that a cluster cannot have.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("cluster name %q: use up to 40 letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// Connect reaches the Docker engine. phase is told of each slow step as it begins.
func Connect(ctx context.Context, name string, phase func(string)) (*Testbed, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	docker, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &Testbed{name: name, docker: docker, phase: phase}, nil
}

// Close releases the connection to the engine, and leaves any cluster as it is.
func (t *Testbed) Close() { t.docker.Close() }

// member is what a container's label says about it.
type member struct {
	Topology     string
	Index, Nodes int
	Node         topologies.Node
	Image        string
	// Standing marks a cluster that Up made, which outlives the command.
	Standing bool

	container engine.Container
}

// engineOf returns the engine that runs a member's container.
func (t *Testbed) engineOf(member) *engine.Engine { return t.docker }

// members lists the cluster's containers in the topology's order.
func (t *Testbed) members(ctx context.Context) ([]member, error) {
	containers, err := t.docker.Containers(ctx, clusterLabel, t.name)
	if err != nil {
		return nil, err
	}
	members := make([]member, len(containers))
	for i, container := range containers {
		members[i].container = container
		if err := json.Unmarshal([]byte(container.Labels[memberLabel]), &members[i]); err != nil {
			return nil, fmt.Errorf("read the label of container %.12s: %w; %s", container.ID, err, t.tryDown())
		}
	}
	slices.SortFunc(members, func(a, b member) int { return a.Index - b.Index })
	return members, nil
}

func (t *Testbed) tryDown() string {
	if t.name == DefaultName {
		return "`rundata down` removes it"
	}
	return fmt.Sprintf("`rundata down --name %s` removes it", t.name)
}

// Down removes the cluster, whatever state it is in. It succeeds if there is none.
func (t *Testbed) Down(ctx context.Context) error {
	containers, err := t.docker.Containers(ctx, clusterLabel, t.name)
	if err != nil {
		return err
	}
	var removals errgroup.Group
	for _, container := range containers {
		removals.Go(func() error { return t.docker.RemoveContainer(ctx, container.ID) })
	}
	if err := removals.Wait(); err != nil {
		return err
	}
	networks, err := t.docker.Networks(ctx, clusterLabel, t.name)
	for _, id := range networks {
		err = errors.Join(err, t.docker.RemoveNetwork(ctx, id))
	}
	return err
}
