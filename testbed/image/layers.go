package image

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"testing/fstest"

	"rundata/testbed/engine"
)

//go:embed spark/pom.xml spark/jars.sh spark/files.sh spark/overlay spark/src/main
var embeddedSpark embed.FS

var sparkFolder, _ = fs.Sub(embeddedSpark, "spark")

const (
	addingSpark = "Adding Spark to the image, which takes a few minutes, once"
	unpack      = "tar -x -f - -C /"
)

// layer is one step between the base and the agent.
type layer struct {
	// name starts its tag, and phase is said before it is built.
	name, phase string
	// describe writes all that the layer's content follows from.
	describe func(io.Writer) error
	add      func(ctx context.Context, b *builder, from, tag string) error
}

// layers are in order of how seldom they change, since a change rebuilds all that follow.
func (e Extras) layers() (layers []layer) {
	if e.Spark {
		jars := recipe{job: "gather Spark's jars", files: only(sparkFolder, "pom.xml", "jars.sh"), script: "jars.sh"}
		layers = append(layers, gathered("spark-jars", addingSpark, jars, unpack))
	}
	if e.Python {
		layers = append(layers, pythonLayer())
	}
	if e.Python && e.Spark {
		layers = append(layers, pySparkLayer())
	}
	if e.Spark {
		files := recipe{job: "compile rundata's Java", files: sparkFolder, script: "files.sh"}
		layers = append(layers, gathered("spark", addingSpark, files, unpack+" && archive-spark"))
	}
	if e.Additions.Digest != "" {
		layers = append(layers, e.Additions.layer())
	}
	return layers
}

// gathered is a layer whose install script reads a recipe's archive as its input.
func gathered(name, phase string, r recipe, install string) layer {
	return layer{
		name: name, phase: phase,
		describe: func(w io.Writer) error {
			fmt.Fprintln(w, r.script, install)
			return pack(w, r.files)
		},
		add: func(ctx context.Context, b *builder, from, tag string) error {
			return b.gather(ctx, r, func(files io.Reader) error {
				if err := b.addLayer(ctx, from, tag, install, files); err != nil {
					return fmt.Errorf("add layer %s: %w", name, err)
				}
				return nil
			})
		},
	}
}

// tag follows from the layer and all below it.
func (l layer) tag(below string) (string, error) {
	content := sha256.New()
	fmt.Fprintln(content, below)
	err := l.describe(content)
	return fmt.Sprintf("rundata:%s-%x", l.name, content.Sum(nil)[:6]), err
}

// only returns some files of an embedded folder.
func only(folder fs.FS, names ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range names {
		data, _ := fs.ReadFile(folder, name) // The compiler has seen that it is there.
		files[name] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	return files
}

// builder makes layers on one engine.
type builder struct {
	docker *engine.Engine
	host   engine.Host
	phase  func(string)
	said   map[string]bool
}

// say tells of a phase once, however many layers share it.
func (b *builder) say(phase string) {
	if !b.said[phase] {
		b.said[phase] = true
		b.phase(phase)
	}
}

// ensureExtras makes the topmost of the layers, and those below it that it needs.
func (b *builder) ensureExtras(ctx context.Context, names tags, layers []layer) error {
	if len(layers) == 0 {
		return b.ensureBase(ctx, names)
	}
	top := len(layers) - 1
	if have, err := b.docker.HasImage(ctx, names.extras[top]); have || err != nil {
		return err
	}
	if err := b.ensureExtras(ctx, names, layers[:top]); err != nil {
		return err
	}
	b.say(layers[top].phase)
	return layers[top].add(ctx, b, names.below(top), names.extras[top])
}
