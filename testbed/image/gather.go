package image

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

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

// gatherScript takes the recipe as a tar archive, and prints the image's files as one.
const gatherScript = `set -e
mkdir /recipe
cd /recipe
tar --extract --no-same-owner
{
  command -v busybox || { apt-get update && apt-get install -y busybox-static; }
  bash rootfs.sh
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

// ensureFiles makes the lowest layer unless the engine has it.
func ensureFiles(ctx context.Context, docker *engine.Engine, tag string, host engine.Host) error {
	if have, err := docker.HasImage(ctx, tag); have || err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rundata-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, recipe); err != nil {
		return err
	}
	if err := gather(ctx, docker, Source(host), dir); err != nil {
		return err
	}
	// Another command may have got there meanwhile, and its image would lose the tag.
	if have, err := docker.HasImage(ctx, tag); have || err != nil {
		return err
	}
	files, err := os.Open(filepath.Join(dir, "rootfs.tar"))
	if err != nil {
		return err
	}
	defer files.Close()
	return docker.ImportImage(ctx, tag, files, settings...)
}

// gather writes rootfs.tar into dir, which holds the recipe.
func gather(ctx context.Context, docker *engine.Engine, source, dir string) error {
	if source == "" {
		output, err := exec.CommandContext(ctx, "bash", filepath.Join(dir, "rootfs.sh")).CombinedOutput()
		if err != nil {
			return fmt.Errorf("gather Java and Hadoop: %w\n%s", err, output)
		}
		return nil
	}
	files, err := os.Create(filepath.Join(dir, "rootfs.tar"))
	if err != nil {
		return err
	}
	defer files.Close()
	err = gatherInContainer(ctx, docker, source, files)
	if err != nil && source == defaultMavenImage {
		return fmt.Errorf("from %s, which is needed unless Linux has JDK %d or later, Maven and BusyBox: %w",
			source, oldestJava, err)
	}
	return err
}

func gatherInContainer(ctx context.Context, docker *engine.Engine, source string, files io.Writer) error {
	var archive bytes.Buffer
	if err := pack(&archive, recipe); err != nil {
		return err
	}
	if err := docker.PullImage(ctx, source); err != nil {
		return err
	}
	return docker.WithBuildContainer(ctx, source, engine.Online, func(container string) error {
		// Maven takes its mirrors and proxies from this file alone. The container is not kept.
		if mavenSettings, err := os.ReadFile(os.ExpandEnv("$HOME/.m2/settings.xml")); err == nil {
			const save = "mkdir -p ~/.m2 && cat >~/.m2/settings.xml"
			if err := runScript(ctx, docker, container, save, bytes.NewReader(mavenSettings), io.Discard); err != nil {
				return fmt.Errorf("pass on Maven's settings: %w", err)
			}
		}
		if err := runScript(ctx, docker, container, gatherScript, &archive, files); err != nil {
			return fmt.Errorf("gather Java and Hadoop: %w", err)
		}
		return nil
	})
}
