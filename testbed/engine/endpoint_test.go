package engine

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/docker/cli/cli/config"
	"github.com/stretchr/testify/require"
)

// withSettings gives a test a folder of Docker settings, and none from the environment.
func withSettings(t *testing.T, files map[string][]byte) {
	for _, name := range []string{"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"} {
		t.Setenv(name, "")
	}
	dir, before := t.TempDir(), config.Dir()
	config.SetDir(dir)
	t.Cleanup(func() { config.SetDir(before) })
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

var answerAll = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

func TestAHostWithNoSchemeIsTCP(t *testing.T) {
	server := httptest.NewServer(answerAll)
	defer server.Close()
	withSettings(t, nil)
	t.Setenv("DOCKER_HOST", server.Listener.Addr().String())

	docker, err := Connect(t.Context())
	require.NoError(t, err)
	docker.Close()
}

func TestTLSVerifyAloneUsesTheCertificatesBesideTheSettings(t *testing.T) {
	server := httptest.NewTLSServer(answerAll)
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	withSettings(t, map[string][]byte{
		"ca.pem": certificate, "cert.pem": certificate,
		"key.pem": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	})
	t.Setenv("DOCKER_HOST", "tcp://"+server.Listener.Addr().String())

	_, err = Connect(t.Context())
	require.Error(t, err, "plain HTTP")

	t.Setenv("DOCKER_TLS_VERIFY", "1")
	docker, err := Connect(t.Context())
	require.NoError(t, err)
	docker.Close()
}
