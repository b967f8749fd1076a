package image

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing/fstest"
	"time"

	"rundata/testbed/engine"
)

// WithAgent calls do with an image that has the agent at [AgentPath], without
// waiting for a build. If the engine lacks the full image, it gets one with
// nothing else for as long as do takes.
func WithAgent(ctx context.Context, docker *engine.Engine, arch string, do func(tag string) error) error {
	agents, err := readAgents()
	if err != nil {
		return err
	}
	layers, err := tagsFor(agents, nil)
	if err != nil {
		return err
	}
	if have, err := docker.HasImage(ctx, layers.agent); err != nil {
		return err
	} else if have {
		return do(layers.agent)
	}

	agent, err := agentFor(agents, arch)
	if err != nil {
		return err
	}
	var files bytes.Buffer
	if err := pack(&files, fstest.MapFS{strings.TrimPrefix(AgentPath, "/"): {Data: agent, Mode: 0o755}}); err != nil {
		return err
	}
	// The tag is this command's own, so that no other loses its image. Ctrl-C must not leave it behind.
	tag := "rundata:trial-" + strings.ToLower(rand.Text()[:12])
	uninterrupted := func(step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
		defer cancel()
		return step(ctx)
	}
	if err := uninterrupted(func(ctx context.Context) error { return docker.ImportImage(ctx, tag, &files) }); err != nil {
		return err
	}
	err = do(tag)
	return errors.Join(err, uninterrupted(func(ctx context.Context) error { return docker.RemoveImage(ctx, tag) }))
}
