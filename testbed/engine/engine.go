// Package engine is the few things that the testbed asks of Docker. It is the
// only package that imports Docker's client. Start with [Connect].
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/connhelper"
	dockercontext "github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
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

// Connect reaches the engine that the docker command would: the one at
// DOCKER_HOST, or else the current context's.
func Connect(ctx context.Context) (*Engine, error) { return ConnectTo(ctx, "") }

// ConnectTo reaches the engine of a context, or at an address. For TLS, an
// address uses the certificates that DOCKER_CERT_PATH names.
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
			return nil, fmt.Errorf("reach the Docker engine: %w\nJoin the docker group with `sudo usermod -aG docker $USER`, and log in again", err)
		}
		return nil, fmt.Errorf("reach the Docker engine: %w\nStart Docker, or check DOCKER_HOST and the Docker context. In a checkout, `make setup` installs and starts an engine", err)
	}
	api.NegotiateAPIVersionPing(ping)
	if strings.HasPrefix(address, "ssh://") {
		return &Engine{api, make(chan struct{}, sshCallsAtOnce)}, nil
	}
	return &Engine{api, make(chan struct{}, callsAtOnce)}, nil
}

func endpoint(name string) (_ []client.Opt, address string, _ error) {
	// Certificates that are meant for some of the hosts must not be tried on a socket.
	if name == "default" && os.Getenv(client.EnvOverrideHost) == "" {
		name = client.DefaultDockerHost
	}
	if strings.HasPrefix(name, "unix://") {
		return []client.Opt{client.WithHost(name)}, name, nil
	}
	if name == "" || name == "default" {
		name = cmp.Or(os.Getenv(client.EnvOverrideHost), name)
	}
	if strings.Contains(name, "://") {
		ssh, err := connhelper.GetConnectionHelper(name)
		if ssh == nil {
			return []client.Opt{client.FromEnv, client.WithHost(name)}, name, err
		}
		return []client.Opt{client.WithHost(ssh.Host), client.WithDialContext(ssh.Dialer)}, name, nil
	}
	settings, err := config.Load(config.Dir())
	if err != nil {
		return nil, "", err
	}
	name = cmp.Or(name, os.Getenv("DOCKER_CONTEXT"), settings.CurrentContext, "default")
	if name == "default" {
		return []client.Opt{client.FromEnv}, "", nil
	}
	contexts := store.New(config.ContextStoreDir(), store.NewConfig(
		func() any { return &map[string]any{} },
		store.EndpointTypeGetter(dockercontext.DockerEndpoint, func() any { return &dockercontext.EndpointMeta{} })))
	metadata, err := contexts.GetMetadata(name)
	if err != nil {
		return nil, "", err
	}
	stored, err := dockercontext.EndpointFromContext(metadata)
	if err != nil {
		return nil, "", err
	}
	secured, err := dockercontext.WithTLSData(contexts, name, stored)
	if err != nil {
		return nil, "", err
	}
	options, err := secured.ClientOpts()
	return options, stored.Host, err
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
	// OS and Arch are named as Go names them.
	OS, Arch string
	Cores    int
	Memory   int64
	// CPUQuotas and MemoryLimits say whether the engine can enforce them.
	CPUQuotas, MemoryLimits bool
	Swarm                   Swarm
}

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
	return Host{
		Version: version.Version, Kernel: info.KernelVersion, OS: version.Os, Arch: version.Arch,
		Cores: info.NCPU, Memory: info.MemTotal,
		CPUQuotas: info.CPUCfsQuota && info.CPUCfsPeriod, MemoryLimits: info.MemoryLimit,
		Swarm: swarmOf(info.Swarm),
	}, nil
}
