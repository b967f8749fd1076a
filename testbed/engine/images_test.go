package engine

import (
	"testing"

	"github.com/docker/docker/api/types/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPullUsesTheLoginOfItsRegistryAlone(t *testing.T) {
	const defaultRegistry = "https://default.example/v1/"
	withSettings(t, map[string][]byte{"config.json": []byte(`{"auths": {
		"https://default.example/v1/": {"username": "ann"},
		"lab.example:5000": {"username": "bob"}}}`)})
	for image, user := range map[string]string{
		"maven:3": "ann", "team/maven": "ann", "lab.example:5000/maven:3": "bob", "other.example/maven": "",
	} {
		encoded, err := registryLogin(image, defaultRegistry)
		require.NoError(t, err)
		login, err := registry.DecodeAuthConfig(encoded)
		require.NoError(t, err)
		assert.Equal(t, user, login.Username, image)
	}
}

func TestProxiesAreThoseOfDockersSettings(t *testing.T) {
	withSettings(t, map[string][]byte{"config.json": []byte(`{"proxies": {"default": {"httpProxy": "http://p:3128"}}}`)})
	variables, err := proxyVariables("unix:///var/run/docker.sock")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"HTTP_PROXY=http://p:3128", "http_proxy=http://p:3128"}, variables)
}
