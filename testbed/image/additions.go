package image

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"rundata/workloads"
	"rundata/workloads/tree"
)

// Additions are a scenario's files and commands. A cluster's label holds only their digest.
type Additions struct {
	// Digest stands for their content, and is empty if there are none.
	Digest string

	files []workloads.ImageFile
	run   string
}

// AdditionsOf returns those of a loaded scenario. It reads no file.
func AdditionsOf(wanted workloads.Image) (Additions, error) {
	if len(wanted.Files) == 0 && wanted.Run == "" {
		return Additions{}, nil
	}
	digest := sha256.New()
	for _, file := range wanted.Files {
		if file.Stale != nil {
			return Additions{}, file.Stale
		}
		fmt.Fprintf(digest, "%q %s\n", file.To, file.SHA256)
	}
	fmt.Fprintf(digest, "%q", wanted.Run)
	return Additions{Digest: fmt.Sprintf("%x", digest.Sum(nil)), files: wanted.Files, run: wanted.Run}, nil
}

func (a Additions) layer() layer {
	return layer{
		name: "scenario", phase: "Adding the scenario's files and commands to the image",
		describe: func(w io.Writer) error {
			_, err := io.WriteString(w, a.Digest)
			return err
		},
		add: func(ctx context.Context, b *builder, from, tag string) error {
			return b.change(ctx, from, tag, func(container string) error { return a.apply(ctx, b, container) })
		},
	}
}

func (a Additions) apply(ctx context.Context, b *builder, container string) error {
	for _, file := range a.files {
		if err := copyIn(ctx, b, container, file); err != nil {
			return fmt.Errorf("image.files: copy %s to %s: %w", file.From, file.To, err)
		}
	}
	if a.run == "" {
		return nil
	}
	var log logEnd
	status, err := b.docker.Exec(ctx, container, []string{"sh", "-e", "-c", a.run}, strings.NewReader(""), &log, &log)
	if err = log.explain(status, err); err != nil {
		return fmt.Errorf("image.run, which has no network: %w", err)
	}
	return nil
}

func copyIn(ctx context.Context, b *builder, container string, file workloads.ImageFile) error {
	files, err := tree.List(file.From)
	if err != nil {
		return err
	}
	// $1 is the path, and $2 whether a folder goes there.
	const script = `if [ -d "$1" ] && ! $2; then
  echo "$1 is a folder; end it with / to put the file inside" >&2
  exit 1
fi
` + unpack
	archive, sink := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		digest, err := files.Pack(sink, file.To)
		// The tag would be wrong for good.
		if err == nil && digest != file.SHA256 {
			err = errors.New("it has changed since the scenario was read; try again")
		}
		sink.Close()
		packed <- err
	}()
	var log logEnd
	command := []string{"sh", "-c", script, "sh", file.To, fmt.Sprint(files.IsFolder())}
	status, err := b.docker.Exec(ctx, container, command, archive, &log, &log)
	if err = log.explain(status, err); err == nil {
		_, _ = io.Copy(io.Discard, archive) // tar need not read the padding
	}
	archive.Close()
	if packErr := <-packed; packErr != nil && !errors.Is(packErr, io.ErrClosedPipe) {
		return packErr
	}
	return err
}
