package engine

import (
	"context"
	"fmt"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
)

// CreateNetwork makes a network with no route past the engine's host, which can
// itself reach the containers. It fails if the name is taken.
func (e *Engine) CreateNetwork(ctx context.Context, name string, labels map[string]string) error {
	if _, err := e.api.NetworkCreate(ctx, name, network.CreateOptions{Driver: "bridge", Internal: true, Labels: labels}); err != nil {
		return fmt.Errorf("create network %s: %w", name, err)
	}
	return nil
}

// Networks returns the IDs of the networks with a label. It leaves out a
// Swarm's unless this is a manager: a worker drops them by itself.
func (e *Engine) Networks(ctx context.Context, label, value string) ([]string, error) {
	networks, err := e.api.NetworkList(ctx, network.ListOptions{Filters: filters.NewArgs(filters.Arg("label", label+"="+value))})
	if err != nil {
		return nil, fmt.Errorf("list networks: %w", err)
	}
	var ids []string
	for _, n := range networks {
		if n.Scope == "swarm" {
			if host, err := e.Host(ctx); err != nil {
				return nil, err
			} else if !host.Swarm.Manager {
				continue
			}
		}
		ids = append(ids, n.ID)
	}
	return ids, nil
}

// Disconnect takes a container off a network.
func (e *Engine) Disconnect(ctx context.Context, network, container string) error {
	return e.api.NetworkDisconnect(ctx, network, container, true)
}

// RemoveNetwork deletes a network. It is no error if it is gone.
func (e *Engine) RemoveNetwork(ctx context.Context, id string) error {
	if err := e.api.NetworkRemove(ctx, id); err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("remove network %.12s: %w", id, err)
	}
	return nil
}
