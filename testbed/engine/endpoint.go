package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/connhelper"
	dockercontext "github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/cli/opts"
	"github.com/docker/docker/client"
)

// endpoint says how to reach the engine of a context or at an address. No name means the current context.
func endpoint(name string) (_ []client.Opt, address string, _ error) {
	if strings.Contains(name, "://") {
		return addressEndpoint(name)
	}
	fromEnvironment := os.Getenv(client.EnvOverrideHost)
	if name == "" && fromEnvironment == "" {
		settings, err := config.Load(config.Dir())
		if err != nil {
			return nil, "", err
		}
		name = cmp.Or(os.Getenv("DOCKER_CONTEXT"), settings.CurrentContext)
	}
	if name != "" && name != "default" {
		return contextEndpoint(name)
	}
	// As to the docker command, nothing is the local socket, and lab:2375 is TCP.
	address, err := opts.ParseHost(false, fromEnvironment)
	if err != nil {
		return nil, "", err
	}
	return addressEndpoint(address)
}

func addressEndpoint(address string) ([]client.Opt, string, error) {
	// Certificates that are meant for some of the hosts must not be tried on a socket.
	if strings.HasPrefix(address, "unix://") {
		return []client.Opt{client.WithHost(address), client.WithVersionFromEnv()}, address, nil
	}
	ssh, err := connhelper.GetConnectionHelper(address)
	if err != nil {
		return nil, "", err
	}
	if ssh != nil {
		return []client.Opt{client.WithHost(ssh.Host), client.WithDialContext(ssh.Dialer)}, address, nil
	}
	return []client.Opt{certificates(), client.WithHost(address), client.WithVersionFromEnv()}, address, nil
}

// certificates are in DOCKER_CERT_PATH. With only DOCKER_TLS_VERIFY set, the docker command takes
// those beside its settings, where the client library would speak plain HTTP.
func certificates() client.Opt {
	if os.Getenv(client.EnvOverrideCertPath) != "" || os.Getenv(client.EnvTLSVerify) == "" {
		return client.WithTLSClientConfigFromEnv()
	}
	file := func(name string) string { return filepath.Join(config.Dir(), name) }
	return client.WithTLSClientConfig(file("ca.pem"), file("cert.pem"), file("key.pem"))
}

func contextEndpoint(name string) ([]client.Opt, string, error) {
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
