package engine

import (
	"context"
	"fmt"

	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
)

// Access is what a build container can reach.
type Access bool

// An Online container is on the engine's default network, with the proxies of the user's Docker settings.
const (
	Offline Access = false
	Online  Access = true
)

// WithBuildContainer calls do with the ID of a new, idle container, and then removes it.
func (e *Engine) WithBuildContainer(ctx context.Context, image string, access Access, do func(id string) error) error {
	spec := &container.Config{Image: image, Cmd: []string{"cat"}}
	hostSpec := &container.HostConfig{NetworkMode: network.NetworkNone}
	if access == Online {
		proxies, err := proxyVariables(e.api.DaemonHost())
		if err != nil {
			return fmt.Errorf("read Docker's proxy settings: %w", err)
		}
		spec.Env = proxies
		hostSpec.NetworkMode = network.NetworkDefault
	}
	return e.withContainer(ctx, spec, hostSpec, do)
}

// proxyVariables are those that the docker command would give a container on an engine.
func proxyVariables(engineAddress string) ([]string, error) {
	settings, err := config.Load(config.Dir())
	if err != nil {
		return nil, err
	}
	var variables []string
	for name, value := range settings.ParseProxyConfig(engineAddress, nil) {
		variables = append(variables, name+"="+*value)
	}
	return variables, nil
}

// Commit makes an image of a container's files. The settings are lines of a Dockerfile, such as ENV.
func (e *Engine) Commit(ctx context.Context, id, tag string, settings ...string) error {
	// Without a Config, the image would take the container's, and wait for input as it does.
	options := container.CommitOptions{Reference: tag, Changes: settings, Config: &container.Config{}}
	if _, err := e.api.ContainerCommit(ctx, id, options); err != nil {
		return fmt.Errorf("save image %s: %w", tag, err)
	}
	return nil
}
