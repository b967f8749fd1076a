// Package image builds the image that every node runs: Java, Hadoop's jars and
// the agent. Start with [Ensure].
//
// It has three layers: the files, the base in which HDFS has been started once,
// and the agent. Each is an image named rundata and tagged by its content, so a
// new build of rundata adds only the last, and no build leaves an untagged image.
// They are made by import and commit, which every engine has, and by no builder.
package image

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"rundata/testbed/engine"
)

//go:embed files
var embedded embed.FS

// recipe is what the files are gathered by.
var recipe, _ = fs.Sub(embedded, "files")

// AgentPath is where the agent is in the image.
const AgentPath = "/usr/bin/" + agentName

// settings are those of every layer, as lines of a Dockerfile.
var settings = []string{"ENV PATH=/usr/bin:/bin:/opt/java/bin", "ENV LANG=C.UTF-8", `CMD ["sleep", "infinity"]`}

// tags name the layers.
type tags struct{ files, base, agent string }

// Tag returns the name of the image for this build of rundata.
func Tag() (string, error) {
	agents, err := readAgents()
	if err != nil {
		return "", err
	}
	layers, err := tagsFor(agents)
	return layers.agent, err
}

func tagsFor(agents [][]byte) (tags, error) {
	content := sha256.New()
	if err := pack(content, recipe); err != nil {
		return tags{}, err
	}
	fmt.Fprintln(content, settings)
	ofRecipe := content.Sum(nil)
	for _, agent := range agents {
		content.Write(agent)
	}
	return tags{
		files: fmt.Sprintf("rundata:files-%x", ofRecipe[:6]),
		base:  fmt.Sprintf("rundata:base-%x", ofRecipe[:6]),
		agent: fmt.Sprintf("rundata:%x", content.Sum(nil)[:6]),
	}, nil
}

// Ensure builds the image unless the engine has it, and returns its name.
// It calls slow before the part that takes a minute.
func Ensure(ctx context.Context, docker *engine.Engine, slow func()) (string, error) {
	agents, err := readAgents()
	if err != nil {
		return "", err
	}
	layers, err := tagsFor(agents)
	if err != nil {
		return "", err
	}
	if have, err := docker.HasImage(ctx, layers.agent); have || err != nil {
		return layers.agent, err
	}
	host, err := docker.Host(ctx)
	if err != nil {
		return "", err
	}
	agent, err := agentFor(agents, host.Arch)
	if err != nil {
		return "", err
	}
	err = ensureBase(ctx, docker, layers, host, slow)
	if err == nil {
		err = addLayer(ctx, docker, layers.base, layers.agent, "cat >"+AgentPath+" && chmod 755 "+AgentPath, agent)
	}
	if err != nil {
		return "", fmt.Errorf("build the image: %w", err)
	}
	return layers.agent, nil
}

func ensureBase(ctx context.Context, docker *engine.Engine, layers tags, host engine.Host, slow func()) error {
	if have, err := docker.HasImage(ctx, layers.base); have || err != nil {
		return err
	}
	slow()
	if err := ensureFiles(ctx, docker, layers.files, host); err != nil {
		return err
	}
	return addLayer(ctx, docker, layers.files, layers.base, "archive-classes", nil)
}

// addLayer runs a script on an image, and tags the result.
func addLayer(ctx context.Context, docker *engine.Engine, from, tag, script string, input []byte) error {
	return docker.WithBuildContainer(ctx, from, engine.Offline, func(container string) error {
		if err := runScript(ctx, docker, container, script, bytes.NewReader(input), io.Discard); err != nil {
			return err
		}
		// Another command may have got there meanwhile, and its image would lose the tag.
		if have, err := docker.HasImage(ctx, tag); have || err != nil {
			return err
		}
		return docker.Commit(ctx, container, tag, settings...)
	})
}

func runScript(ctx context.Context, docker *engine.Engine, container, script string, in io.Reader, out io.Writer) error {
	var log bytes.Buffer
	status, err := docker.Exec(ctx, container, []string{"bash", "-c", script}, in, out, &log)
	if err == nil && status != 0 {
		return fmt.Errorf("exit status %d; the log ends:\n%s", status, log.Bytes()[max(0, log.Len()-3000):])
	}
	return err
}

func pack(w io.Writer, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
