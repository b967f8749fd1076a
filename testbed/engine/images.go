package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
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

// ImportImage makes an image from a tar archive of its files. The settings are lines of a Dockerfile, such as ENV.
func (e *Engine) ImportImage(ctx context.Context, tag string, files io.Reader, settings ...string) error {
	source := image.ImportSource{Source: files, SourceName: "-"}
	progress, err := e.api.ImageImport(ctx, source, tag, image.ImportOptions{Changes: settings})
	if err == nil {
		err = awaitEnd(progress)
	}
	if err != nil {
		return fmt.Errorf("import image %s: %w", tag, err)
	}
	return nil
}

// PullImage fetches an image unless the engine has it, as the user whom `docker login` named.
func (e *Engine) PullImage(ctx context.Context, name string) error {
	if have, err := e.HasImage(ctx, name); have || err != nil {
		return err
	}
	info, err := e.api.Info(ctx)
	if err != nil {
		return fmt.Errorf("describe the Docker engine: %w", err)
	}
	login, err := registryLogin(name, info.IndexServerAddress)
	if err != nil {
		return fmt.Errorf("find the login for image %s: %w", name, err)
	}
	progress, err := e.api.ImagePull(ctx, name, image.PullOptions{RegistryAuth: login})
	if err == nil {
		err = awaitEnd(progress)
	}
	if err != nil {
		return fmt.Errorf("pull image %s: %w", name, err)
	}
	return nil
}

// registryLogin returns the credentials for an image's registry, encoded for the engine.
func registryLogin(name, defaultRegistry string) (string, error) {
	parsed, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return "", err
	}
	server := reference.Domain(parsed)
	if reference.FamiliarName(parsed) != parsed.Name() { // the short form drops only the default registry
		server = defaultRegistry
	}
	settings, err := config.Load(config.Dir())
	if err != nil {
		return "", err
	}
	login, err := settings.GetAuthConfig(server)
	if err != nil {
		return "", err
	}
	return registry.EncodeAuthConfig(registry.AuthConfig(login))
}

// RemoveImage deletes an image that no container uses.
func (e *Engine) RemoveImage(ctx context.Context, tag string) error {
	if _, err := e.api.ImageRemove(ctx, tag, image.RemoveOptions{}); err != nil {
		return fmt.Errorf("remove image %s: %w", tag, err)
	}
	return nil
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
