// Package engine is the few things that the testbed asks of Docker. It is the
// only package that imports Docker's client. Start with [Connect].
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
)

// Engine is a connection to one Docker engine.
type Engine struct {
	api *client.Client
	// turns bounds the calls that are made for every container at once.
	turns chan struct{}
}

const (
	callsAtOnce = 64
	// Over SSH each call may be a new connection, and sshd drops some once ten are logging in.
	sshCallsAtOnce = 6
)

const (
	joinGroupAdvice = "Join the docker group with `sudo usermod -aG docker $USER`, and log in again. " +
		"Docker's snap makes no group: first run `sudo groupadd docker && sudo snap restart docker`"
	startAdvice = "Start Docker, or check DOCKER_HOST and the Docker context. " +
		"In a checkout, `make setup` installs and starts an engine"
)

// Connect reaches the engine that the docker command would: the one at
// DOCKER_HOST, or else the current context's.
func Connect(ctx context.Context) (*Engine, error) { return ConnectTo(ctx, "") }

// ConnectTo reaches the engine of a context, or at an address.
func ConnectTo(ctx context.Context, name string) (*Engine, error) {
	options, address, err := endpoint(name)
	if err != nil {
		return nil, fmt.Errorf("find the Docker engine: %w", err)
	}
	api, err := client.NewClientWithOpts(append(options, client.WithAPIVersionNegotiation())...)
	if err != nil {
		return nil, fmt.Errorf("find the Docker engine: %w", err)
	}
	ping, err := api.Ping(ctx)
	if err != nil {
		api.Close()
		if name != "" {
			return nil, fmt.Errorf("reach its Docker engine: %w", err)
		}
		if errors.Is(err, os.ErrPermission) {
			return nil, fmt.Errorf("reach the Docker engine: %w\n%s", err, joinGroupAdvice)
		}
		return nil, fmt.Errorf("reach the Docker engine: %w\n%s", err, startAdvice)
	}
	api.NegotiateAPIVersionPing(ping)
	if strings.HasPrefix(address, "ssh://") {
		return &Engine{api, make(chan struct{}, sshCallsAtOnce)}, nil
	}
	return &Engine{api, make(chan struct{}, callsAtOnce)}, nil
}

// Close releases the connection.
func (e *Engine) Close() { e.api.Close() }

// Ping returns nil if the engine answers.
func (e *Engine) Ping(ctx context.Context) error {
	_, err := e.api.Ping(ctx)
	return err
}

// takeTurn waits for one, and returns what gives it back.
func (e *Engine) takeTurn(ctx context.Context) func() {
	select {
	case e.turns <- struct{}{}:
		return func() { <-e.turns }
	case <-ctx.Done(): // the call will fail at once
		return func() {}
	}
}

// Host is the machine that runs the containers.
type Host struct {
	Version, Kernel string
	// Podman is true if that is what speaks Docker's API. Version is then Podman's.
	Podman bool
	// OS and Arch are named as Go names them.
	OS, Arch string
	Cores    int
	Memory   int64
	// CPUQuotas and MemoryLimits say whether the engine can enforce them.
	CPUQuotas, MemoryLimits bool
	Swarm                   Swarm
}

// OlderThan compares the engine's version with one such as "5.1".
func (h Host) OlderThan(version string) bool { return versions.LessThan(h.Version, version) }

// Host describes the engine's machine.
func (e *Engine) Host(ctx context.Context) (Host, error) {
	info, err := e.api.Info(ctx)
	if err != nil {
		return Host{}, fmt.Errorf("describe the Docker engine: %w", err)
	}
	version, err := e.api.ServerVersion(ctx)
	if err != nil {
		return Host{}, fmt.Errorf("describe the Docker engine: %w", err)
	}
	podman := slices.ContainsFunc(version.Components, func(c types.ComponentVersion) bool { return c.Name == "Podman Engine" })
	// Podman looks for the files of cgroup v1, and so denies limits that it does enforce on v2.
	// Every limit is read back from the kernel in any case.
	misreports := podman && info.CgroupVersion == "2"
	return Host{
		Podman: podman, Version: version.Version, Kernel: info.KernelVersion, OS: version.Os, Arch: version.Arch,
		Cores: info.NCPU, Memory: info.MemTotal,
		CPUQuotas: info.CPUCfsQuota && info.CPUCfsPeriod || misreports, MemoryLimits: info.MemoryLimit || misreports,
		Swarm: swarmOf(info.Swarm),
	}, nil
}
