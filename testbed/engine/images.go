package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/jsonmessage"
)

// HasImage reports whether the engine has an image.
func (e *Engine) HasImage(ctx context.Context, tag string) (bool, error) {
	_, err := e.api.ImageInspect(ctx, tag)
	if err != nil && !errdefs.IsNotFound(err) {
		return false, fmt.Errorf("look for image %s: %w", tag, err)
	}
	return err == nil, nil
}

// Build builds an image from a tar archive that holds a Dockerfile.
func (e *Engine) Build(ctx context.Context, tag string, archive io.Reader) error {
	response, err := e.api.ImageBuild(ctx, archive, build.ImageBuildOptions{Tags: []string{tag}, Remove: true, ForceRemove: true})
	if err != nil {
		return err
	}
	return awaitEnd(response.Body)
}

// SendImage copies an image to another engine, through this process.
func (e *Engine) SendImage(ctx context.Context, tag string, to *Engine) error {
	archive, err := e.api.ImageSave(ctx, []string{tag})
	if err != nil {
		return err
	}
	defer archive.Close()
	response, err := to.api.ImageLoad(ctx, archive, client.ImageLoadWithQuiet(true))
	if err != nil {
		return err
	}
	return awaitEnd(response.Body)
}

// awaitEnd reads a stream of progress. A failure is still an HTTP 200, with the error in there.
func awaitEnd(progress io.ReadCloser) error {
	defer progress.Close()
	var log bytes.Buffer
	if err := jsonmessage.DisplayJSONMessagesStream(progress, &log, 0, false, nil); err != nil {
		return fmt.Errorf("%w; the log ends:\n%s", err, log.Bytes()[max(0, log.Len()-3000):])
	}
	return nil
}
