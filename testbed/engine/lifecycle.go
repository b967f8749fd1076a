package engine

import (
	"context"
	"fmt"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
)

// Restart kills a container if it is running, and starts it. Its disk stays, and its address may change.
func (e *Engine) Restart(ctx context.Context, id string) (Container, error) {
	done := e.takeTurn(ctx)
	err := e.api.ContainerRestart(ctx, id, container.StopOptions{Timeout: new(0)})
	done()
	if err != nil {
		return Container{}, fmt.Errorf("restart its container: %w", err)
	}
	found, err := e.list(ctx, filters.Arg("id", id))
	if err != nil {
		return Container{}, err
	}
	if len(found) != 1 || found[0].Address == "" {
		return Container{}, fmt.Errorf("container %.12s stopped as soon as it started", id)
	}
	return found[0], nil
}

// WatchExits calls exited, in the background, for each container with a label that
// stops from now on, for whatever reason. It ends with ctx, or when the engine is lost.
func (e *Engine) WatchExits(ctx context.Context, label, value string, exited func(Container)) {
	messages, ended := e.api.Events(ctx, events.ListOptions{Filters: filters.NewArgs(
		filters.Arg("type", string(events.ContainerEventType)),
		filters.Arg("event", string(events.ActionDie)),
		filters.Arg("label", label+"="+value),
	)})
	go func() {
		for {
			select {
			case message := <-messages:
				exited(Container{ID: message.Actor.ID, Labels: message.Actor.Attributes})
			case <-ended:
				return
			}
		}
	}()
}

// Removed reports whether a container is known to be gone, or on its way.
func (e *Engine) Removed(ctx context.Context, id string) bool {
	found, err := e.api.ContainerInspect(ctx, id)
	if err != nil {
		return errdefs.IsNotFound(err)
	}
	return found.State.Status == container.StateRemoving || found.State.Status == container.StateDead
}
