package scripts

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// setupSteps runs functions of the set-up script, which as a whole would change the host.
func setupSteps(t *testing.T, root, steps string, env ...string) (string, int) {
	t.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", ". setup/host.sh; . setup/go.sh; . setup/engine.sh; . setup/tools.sh; "+steps)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "root=" + root, "HOME=" + root}, env...)
	return run(t, cmd)
}

func TestGoVersionsCompareAsNumbers(t *testing.T) {
	for version, newEnough := range map[string]bool{
		"1.9.7": false, "1.19.8": false, "1.26.1": false, "1.26rc1": false,
		"1.26.2": true, "1.26.10": true, "1.27rc1": true, "1.100.0": true,
	} {
		root := folderWith(t, map[string]string{
			"go.mod":           "module m\n\ngo 1.26.2\n",
			".tools/go/bin/go": "#!/bin/sh\necho go version go" + version + " linux/amd64\n",
		})
		output, status := setupSteps(t, root, "go_is_new_enough")
		assert.Equal(t, newEnough, status == 0, "%s: %s", version, output)
	}
}

func TestJDKMustBeRecentAndHaveJmods(t *testing.T) {
	for name, c := range map[string]struct {
		files  map[string]string
		usable bool
	}{
		"17":       {map[string]string{"bin/jlink": "", "release": `JAVA_VERSION="17.0.15"`, "jmods/m": ""}, true},
		"11":       {map[string]string{"bin/jlink": "", "release": `JAVA_VERSION="11.0.2"`, "jmods/m": ""}, false},
		"no jmods": {map[string]string{"bin/jlink": "", "release": `JAVA_VERSION="21"`}, false},
		"25, which needs none": {map[string]string{
			"bin/jlink": "#!/bin/sh\necho Linking from run-time image enabled\n", "release": `JAVA_VERSION="25"`,
		}, true},
		"shim of 21": {map[string]string{"bin/jlink": "#!/bin/sh\necho 21.0.1\n"}, true},
		"shim of 11": {map[string]string{"bin/jlink": "#!/bin/sh\necho 11.0.2\n"}, false},
	} {
		output, status := setupSteps(t, folderWith(t, c.files), `PATH=$root/bin:$PATH; has_jdk`)
		assert.Equal(t, c.usable, status == 0, "%s: %s", name, output)
	}
}

func TestAStubIsNotTakenForABrowserOrInstalledAgain(t *testing.T) {
	const steps = "PATH=$root; need_browser; install_needed; ensure_browser"
	files := map[string]string{"chromium-browser": "#!/bin/sh\necho requires the chromium snap >&2\nexit 1\n"}
	output, status := setupSteps(t, folderWith(t, files), steps)
	assert.Zero(t, status, output)
	if runtime.GOOS == "linux" { // a Mac may have Chrome outside PATH
		assert.Contains(t, output, "snap install chromium")
	}

	files["google-chrome"] = "#!/bin/sh\necho Google Chrome 140\n"
	output, status = setupSteps(t, folderWith(t, files), steps)
	assert.Zero(t, status)
	assert.Empty(t, output)
}

func TestEngineAddressFollowsDockersRules(t *testing.T) {
	home := folderWith(t, map[string]string{
		".docker/config.json":               "{\n\t\"auths\": {},\n\t\"currentContext\": \"colima\"\n}",
		".docker/contexts/meta/a/meta.json": `{"Name":"colima","Endpoints":{"docker":{"Host":"unix:///my home/d.sock"}}}`,
		".docker/contexts/meta/b/meta.json": `{"Name":"lab","Endpoints":{"docker":{"Host":"ssh://lab"}}}`,
	})
	for setting, want := range map[string]string{
		"DOCKER_HOST=":                "unix:///my home/d.sock",
		"DOCKER_HOST=tcp://lab:2376":  "tcp://lab:2376",
		"DOCKER_CONTEXT=lab":          "ssh://lab",
		"DOCKER_CONTEXT=default":      "unix:///var/run/docker.sock",
		"DOCKER_CONFIG=" + home + "x": "unix:///var/run/docker.sock",
		"DOCKER_CONTEXT=gone":         `setup: Docker context "gone" is not defined in ` + home + "/.docker",
	} {
		output, _ := setupSteps(t, home, "engine_address", setting)
		assert.Equal(t, want, strings.TrimSpace(output), setting)
	}
}

func TestChosenEngineIsNeverReplaced(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("needs curl, which make setup installs")
	}
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // t.TempDir can be too long for a socket's path.
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "engine.sock")
	engine := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/_ping", r.URL.Path)
	}))
	engine.Listener.Close()
	engine.Listener, err = net.Listen("unix", socket)
	require.NoError(t, err)
	engine.Start()

	const steps = "need_engine; install_needed; ensure_engine"
	output, status := setupSteps(t, dir, steps, "DOCKER_HOST=unix://"+socket)
	assert.Zero(t, status)
	assert.Empty(t, output)

	engine.Close()
	output, status = setupSteps(t, dir, steps, "DOCKER_HOST=unix://"+socket)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "no Docker engine answers at unix://"+socket)
}

func TestOtherSystemsAreToldWhatToInstall(t *testing.T) {
	const steps = "OSTYPE=darwin24; PATH=$root; need_image_tools; need_python; need_go; install_needed"
	output, status := setupSteps(t, folderWith(t, map[string]string{"awk": "#!/bin/sh\necho 1.26.0\n"}), steps)
	assert.Equal(t, 1, status)
	assert.Equal(t, `setup: install the following, then try again:
  - Python 3.10 or newer, with venv
  - Go 1.26.0 or newer (on macOS: brew install go)
`, output)
}
