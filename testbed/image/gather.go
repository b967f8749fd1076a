package image

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"rundata/testbed/engine"
)

// oldestJava is the least that Hadoop runs on.
const oldestJava = 17

// mavenImageVariable names a Debian or Ubuntu image with a JDK and Maven to
// build from, even where this machine has the tools.
const (
	mavenImageVariable = "RUNDATA_MAVEN_IMAGE"
	defaultMavenImage  = "maven:3.9.11-eclipse-temurin-17-noble"
)

// recipe is a folder with a script that writes ./rootfs.tar.
type recipe struct {
	// job is for errors.
	job    string
	files  fs.FS
	script string
	// prepare installs what the script needs and the Maven image may lack.
	prepare string
	// usesPip has the Maven image get this machine's settings for pip.
	usesPip bool
}

const installBusybox = "command -v busybox || { apt-get update && apt-get install -y busybox-static; }"

// gatherScript takes a recipe's files as a tar archive, and prints the image's files as one.
const gatherScript = `set -e
mkdir /recipe
cd /recipe
tar --extract --no-same-owner
{
  %s
  bash %s
} >&2
cat rootfs.tar`

// Source returns the public image that the files would be gathered in, or "" if
// this machine's own tools will do.
func Source(host engine.Host) string {
	if name := os.Getenv(mavenImageVariable); name != "" {
		return name
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != host.Arch {
		return defaultMavenImage
	}
	for _, tool := range []string{"jlink", "mvn", "busybox", "bash"} {
		if _, err := exec.LookPath(tool); err != nil {
			return defaultMavenImage
		}
	}
	if javaRelease() < oldestJava {
		return defaultMavenImage
	}
	return ""
}

// javaRelease is that of this machine's JDK, or 0 if it does not work.
func javaRelease() (release int) {
	version, _ := exec.CommandContext(context.Background(), "jlink", "--version").Output()
	_, _ = fmt.Sscanf(string(version), "%d", &release)
	return release
}

// gather follows a recipe, and passes the archive that it gives to use.
func (b *builder) gather(ctx context.Context, r recipe, use func(files io.Reader) error) error {
	dir, err := os.MkdirTemp("", "rundata-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, r.files); err != nil {
		return err
	}
	if err := b.follow(ctx, r, Source(b.host), dir); err != nil {
		return err
	}
	files, err := os.Open(filepath.Join(dir, "rootfs.tar"))
	if err != nil {
		return err
	}
	defer files.Close()
	return use(files)
}

// follow writes rootfs.tar into dir, which holds the recipe.
func (b *builder) follow(ctx context.Context, r recipe, source, dir string) error {
	if source == "" {
		script := exec.CommandContext(ctx, "bash", filepath.Join(dir, r.script))
		// After Ctrl-C, the script's children may hold its output open.
		script.WaitDelay = time.Second
		if output, err := script.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", r.job, err, output)
		}
		return nil
	}
	files, err := os.Create(filepath.Join(dir, "rootfs.tar"))
	if err != nil {
		return err
	}
	defer files.Close()
	err = gatherInContainer(ctx, b.docker, r, source, files)
	if err != nil && source == defaultMavenImage {
		return fmt.Errorf("from %s, which is needed unless Linux has JDK %d or later, Maven and BusyBox: %w",
			source, oldestJava, err)
	}
	return err
}

func gatherInContainer(ctx context.Context, docker *engine.Engine, r recipe, source string, files io.Writer) error {
	var archive bytes.Buffer
	if err := pack(&archive, r.files); err != nil {
		return err
	}
	if err := docker.PullImage(ctx, source); err != nil {
		return err
	}
	return docker.WithBuildContainer(ctx, source, engine.Online, func(container string) error {
		// Maven takes its mirrors and proxies from this file alone. The container is not kept.
		settings := map[string][]string{"~/.m2/settings.xml": {os.ExpandEnv("$HOME/.m2/settings.xml")}}
		command := []string{"env"}
		if r.usesPip {
			maps.Copy(settings, pipSettings())
			command = append(command, pipVariables()...)
		}
		for to, from := range settings {
			if err := passOn(ctx, docker, container, from, to); err != nil {
				return fmt.Errorf("pass on the settings in %s: %w", to, err)
			}
		}
		var log logEnd
		command = append(command, "bash", "-c", fmt.Sprintf(gatherScript, r.prepare, r.script))
		if err := log.explain(docker.Exec(ctx, container, command, &archive, files, &log)); err != nil {
			return fmt.Errorf("%s: %w", r.job, err)
		}
		return nil
	})
}

// passOn copies the first of some files that can be read, if any, into a container.
func passOn(ctx context.Context, docker *engine.Engine, container string, from []string, to string) error {
	for _, file := range from {
		if text, err := os.ReadFile(file); err == nil {
			save := fmt.Sprintf("mkdir -p %s && cat >%s", path.Dir(to), to)
			return runScript(ctx, docker, container, save, bytes.NewReader(text), io.Discard)
		}
	}
	return nil
}
