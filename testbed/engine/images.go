package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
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
	defer response.Body.Close()
	// A failed build is still an HTTP 200; the error is in the stream.
	var log bytes.Buffer
	if err := jsonmessage.DisplayJSONMessagesStream(response.Body, &log, 0, false, nil); err != nil {
		return fmt.Errorf("%w; the log ends:\n%s", err, log.Bytes()[max(0, log.Len()-3000):])
	}
	return nil
}
