// Package image builds the image that every node runs: Java, Hadoop's jars and
// the agent. Start with [Ensure].
//
// It has three layers: the files, the base in which HDFS has been started once,
// and the agent. Each is an image named rundata and tagged by its content, so a
// new build of rundata adds only the last, and no build leaves an untagged image.
// [Extras] go between the last two, as layers of the same kind.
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

var baseFolder, _ = fs.Sub(embedded, "files")

// AgentPath is where the agent is in the image.
const AgentPath = "/usr/bin/" + agentName

// settings are those of every layer, as lines of a Dockerfile.
var settings = []string{"ENV PATH=/usr/bin:/bin:/opt/java/bin", "ENV LANG=C.UTF-8", `CMD ["sleep", "infinity"]`}

// tags name the layers.
type tags struct {
	files, base string
	extras      []string
	agent       string
}

// below names the image under one of the extras, or under the agent if that is past the last.
func (t tags) below(extra int) string {
	if extra == 0 {
		return t.base
	}
	return t.extras[extra-1]
}

// Tag returns the name of the plain image for this build of rundata.
func Tag() (string, error) { return Extras{}.Tag() }

// Tag returns the name of the image with these extras, for this build of rundata.
func (e Extras) Tag() (string, error) {
	agents, err := readAgents()
	if err != nil {
		return "", err
	}
	names, err := tagsFor(agents, e.layers())
	return names.agent, err
}

func tagsFor(agents [][]byte, layers []layer) (tags, error) {
	content := sha256.New()
	if err := pack(content, baseFolder); err != nil {
		return tags{}, err
	}
	fmt.Fprintln(content, settings)
	ofRecipe := content.Sum(nil)
	names := tags{
		files: fmt.Sprintf("rundata:files-%x", ofRecipe[:6]),
		base:  fmt.Sprintf("rundata:base-%x", ofRecipe[:6]),
	}
	for i, l := range layers {
		tag, err := l.tag(names.below(i))
		if err != nil {
			return tags{}, err
		}
		names.extras = append(names.extras, tag)
		fmt.Fprintln(content, tag)
	}
	for _, agent := range agents {
		content.Write(agent)
	}
	names.agent = fmt.Sprintf("rundata:%x", content.Sum(nil)[:6])
	return names, nil
}

// Ensure builds the image unless the engine has it, and returns its name.
// phase is told of each slow part as it begins.
func Ensure(ctx context.Context, docker *engine.Engine, extras Extras, phase func(string)) (string, error) {
	agents, err := readAgents()
	if err != nil {
		return "", err
	}
	layers := extras.layers()
	names, err := tagsFor(agents, layers)
	if err != nil {
		return "", err
	}
	if have, err := docker.HasImage(ctx, names.agent); have || err != nil {
		return names.agent, err
	}
	host, err := docker.Host(ctx)
	if err != nil {
		return "", err
	}
	agent, err := agentFor(agents, host.Arch)
	if err != nil {
		return "", err
	}
	b := &builder{docker: docker, host: host, phase: phase, said: map[string]bool{}}
	if err = b.ensureExtras(ctx, names, layers); err == nil {
		const install = "cat >" + AgentPath + " && chmod 755 " + AgentPath
		err = b.addLayer(ctx, names.below(len(layers)), names.agent, install, bytes.NewReader(agent))
	}
	if err != nil {
		return "", fmt.Errorf("build the image: %w", err)
	}
	return names.agent, nil
}

func (b *builder) ensureBase(ctx context.Context, names tags) error {
	if have, err := b.docker.HasImage(ctx, names.base); have || err != nil {
		return err
	}
	b.say("Building the image, which takes a minute or two, once")
	if err := b.ensureFiles(ctx, names.files); err != nil {
		return err
	}
	return b.addLayer(ctx, names.files, names.base, "archive-classes", bytes.NewReader(nil))
}

// ensureFiles makes the lowest layer unless the engine has it.
func (b *builder) ensureFiles(ctx context.Context, tag string) error {
	if have, err := b.docker.HasImage(ctx, tag); have || err != nil {
		return err
	}
	r := recipe{job: "gather Java and Hadoop", files: baseFolder, script: "rootfs.sh", prepare: installBusybox}
	return b.gather(ctx, r, func(files io.Reader) error {
		// Another command may have got there meanwhile, and its image would lose the tag.
		if have, err := b.docker.HasImage(ctx, tag); have || err != nil {
			return err
		}
		return b.docker.ImportImage(ctx, tag, files, settings...)
	})
}

// addLayer runs a script on an image, and tags the result.
func (b *builder) addLayer(ctx context.Context, from, tag, script string, input io.Reader) error {
	return b.change(ctx, from, tag, func(container string) error {
		return runScript(ctx, b.docker, container, script, input, io.Discard)
	})
}

// change lets do work on a container of an image, with no network, and tags the result.
func (b *builder) change(ctx context.Context, from, tag string, do func(container string) error) error {
	return b.docker.WithBuildContainer(ctx, from, engine.Offline, func(container string) error {
		if err := do(container); err != nil {
			return err
		}
		// Another command may have got there meanwhile, and its image would lose the tag.
		if have, err := b.docker.HasImage(ctx, tag); have || err != nil {
			return err
		}
		return b.docker.Commit(ctx, container, tag, settings...)
	})
}

func runScript(ctx context.Context, docker *engine.Engine, container, script string, in io.Reader, out io.Writer) error {
	var log logEnd
	return log.explain(docker.Exec(ctx, container, []string{"bash", "-c", script}, in, out, &log))
}

// logEnd keeps the last of what a command prints.
type logEnd []byte

func (l *logEnd) Write(p []byte) (int, error) {
	*l = append(*l, p...)
	*l = (*l)[max(0, len(*l)-3000):]
	return len(p), nil
}

// explain turns a command's failure into an error that has the log.
func (l *logEnd) explain(status int, err error) error {
	switch {
	case err != nil || status == 0:
		return err
	case len(*l) == 0:
		return fmt.Errorf("exit status %d, with nothing in the log", status)
	}
	return fmt.Errorf("exit status %d; the log ends:\n%s", status, bytes.TrimSpace(*l))
}

func pack(w io.Writer, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
