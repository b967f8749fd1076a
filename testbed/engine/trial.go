package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
)

// WithTrialContainer calls do with the ID of a container that has a node's privileges
// and memory limit, but no network, and then removes it. The command must wait for the end of its input.
func (e *Engine) WithTrialContainer(ctx context.Context, spec Spec, command []string, do func(id string) error) error {
	hostSpec := &container.HostConfig{
		NetworkMode:  network.NetworkNone,
		CapAdd:       []string{"NET_ADMIN", "NET_RAW"},
		CgroupnsMode: container.CgroupnsModePrivate,
		Init:         new(true),
		Resources:    container.Resources{Memory: spec.Memory, MemorySwap: spec.Memory},
	}
	return e.withContainer(ctx, &container.Config{Image: spec.Image, Cmd: command, Labels: spec.Labels}, hostSpec, do)
}

// withContainer calls do with the ID of a new container, and then removes it.
// Its command waits for the end of its input, so it goes even if this process is killed.
func (e *Engine) withContainer(
	ctx context.Context, spec *container.Config, hostSpec *container.HostConfig, do func(id string) error,
) error {
	spec.AttachStdin, spec.OpenStdin, spec.StdinOnce = true, true, true
	hostSpec.AutoRemove = true
	// Were this call interrupted, the engine would make the container all the same.
	created, err := e.api.ContainerCreate(context.WithoutCancel(ctx), spec, hostSpec, nil, nil, "")
	if err != nil {
		return fmt.Errorf("create a container of %s: %w", spec.Image, err)
	}
	input, err := e.api.ContainerAttach(ctx, created.ID, container.AttachOptions{Stream: true, Stdin: true, Stdout: true})
	if err == nil {
		defer input.Close()
		err = e.api.ContainerStart(ctx, created.ID, container.StartOptions{})
	}
	if err != nil {
		err = fmt.Errorf("start a container of %s: %w", spec.Image, err)
	} else {
		err = do(created.ID)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return errors.Join(err, e.RemoveContainer(ctx, created.ID))
}
