//go:build linux

package edgeagent

import (
	"context"
	"errors"
	"time"

	"rundata/edgeagent/api"
	"rundata/edgeagent/link"
	"rundata/edgeagent/store"
)

// reviveTimeout is less than bootTimeout, as few daemons start at once.
const reviveTimeout = 2 * time.Minute

// Cut cuts or restores the link.
func (a *Agent) Cut(cut bool, _ *api.Nothing) error {
	if !cut {
		// TCP has backed off on these, and would leave them stalled for seconds.
		defer a.hdfs.Empty()
	}
	return link.Cut(cut)
}

// Revive restores the link and starts the daemons that have died.
func (a *Agent) Revive(api.Nothing, *api.Nothing) error {
	if err := errors.Join(a.Cut(false, nil), a.link.Resume()); err != nil {
		return err
	}
	if err := a.startDaemons(reviveTimeout); err != nil {
		return err
	}
	return a.hdfs.With(context.Background(), func(c *store.Client) error { return c.RemoveAll(a.warmUpPath()) })
}
