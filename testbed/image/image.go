// Package image builds the image that every node runs: Java, Hadoop's jars and
// the agent. Start with [Ensure].
//
// The image is named rundata and tagged by its content. The agent is a thin
// layer on a base, so that a new build of rundata does not fetch Hadoop again.
package image

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing/fstest"

	"rundata/testbed/engine"
)

//go:embed files
var embedded embed.FS

// recipe is the build context of the base.
var recipe, _ = fs.Sub(embedded, "files")

// oldestJava is the least that Hadoop runs on.
const oldestJava = 17

// AgentPath is where the agent is in the image.
const AgentPath = "/usr/bin/" + agentName

// The ways to make the base's files.
const (
	onThisMachine = "FROM scratch AS parts\nCOPY rootfs /parts/rootfs\n"
	inAContainer  = `FROM %s AS parts
RUN command -v busybox || (apt-get update && apt-get install -y busybox-static)
COPY . /parts
RUN bash /parts/rootfs.sh
`
)

// mavenImageVariable names a Debian or Ubuntu image with a JDK and Maven to
// build from, even where this machine has the tools.
const (
	mavenImageVariable = "RUNDATA_MAVEN_IMAGE"
	defaultMavenImage  = "maven:3-eclipse-temurin-17"
)

// Tag returns the name of the image for this build of rundata.
func Tag() (string, error) {
	_, tag, _, err := identify()
	return tag, err
}

func identify() (baseTag, tag string, agents [][]byte, err error) {
	if agents, err = readAgents(); err != nil {
		return "", "", nil, err
	}
	content := sha256.New()
	if err := pack(content, recipe); err != nil {
		return "", "", nil, err
	}
	baseTag = fmt.Sprintf("rundata:base-%x", content.Sum(nil)[:6])
	for _, agent := range agents {
		content.Write(agent)
	}
	return baseTag, fmt.Sprintf("rundata:%x", content.Sum(nil)[:6]), agents, nil
}

// Ensure builds the image unless the engine has it, and returns its name.
// It calls slow before the part that takes a minute.
func Ensure(ctx context.Context, docker *engine.Engine, slow func()) (string, error) {
	baseTag, tag, agents, err := identify()
	if err != nil {
		return "", err
	}
	if have, err := docker.HasImage(ctx, tag); have || err != nil {
		return tag, err
	}
	host, err := docker.Host(ctx)
	if err != nil {
		return "", err
	}
	agent, err := agentFor(agents, host.Arch)
	if err != nil {
		return "", err
	}
	have, err := docker.HasImage(ctx, baseTag)
	if err == nil && !have {
		slow()
		err = buildBase(ctx, docker, baseTag, host)
	}
	if err == nil {
		err = build(ctx, docker, tag, fstest.MapFS{
			"Dockerfile": {Data: fmt.Appendf(nil, "FROM %s\nCOPY agent %s\n", baseTag, AgentPath), Mode: 0o644},
			"agent":      {Data: agent, Mode: 0o755},
		})
	}
	if err != nil {
		return "", fmt.Errorf("build the image: %w", err)
	}
	return tag, nil
}

// Source returns the public image that the base would be built from, or "" if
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

func buildBase(ctx context.Context, docker *engine.Engine, tag string, host engine.Host) error {
	dir, err := os.MkdirTemp("", "rundata-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, recipe); err != nil {
		return err
	}
	firstStage, source := onThisMachine, Source(host)
	if source != "" {
		firstStage = fmt.Sprintf(inAContainer, source)
	} else if output, err := exec.CommandContext(ctx, "bash", filepath.Join(dir, "rootfs.sh")).CombinedOutput(); err != nil {
		return fmt.Errorf("gather Java and Hadoop: %w\n%s", err, output)
	}
	lastStage, err := fs.ReadFile(recipe, "Dockerfile")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "Dockerfile"), append([]byte(firstStage), lastStage...), 0o644); err != nil {
		return err
	}
	err = build(ctx, docker, tag, os.DirFS(dir))
	if err != nil && source == defaultMavenImage {
		return fmt.Errorf("from %s, which is needed unless Linux has JDK %d or later, Maven and BusyBox: %w", source, oldestJava, err)
	}
	return err
}

func build(ctx context.Context, docker *engine.Engine, tag string, files fs.FS) error {
	archive, sink := io.Pipe()
	defer archive.Close()
	go func() { sink.CloseWithError(pack(sink, files)) }()
	return docker.Build(ctx, tag, archive)
}

func pack(w io.Writer, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
