//go:build linux

package edgeagent

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	"rundata/edgeagent/api"
	"rundata/edgeagent/link"
	"rundata/edgeagent/store"
)

// reviveTimeout is less than bootTimeout, as few daemons start at once.
const reviveTimeout = 2 * time.Minute

// Cut cuts or restores the link.
func (a *Agent) Cut(_ context.Context, request *api.CutRequest) (*emptypb.Empty, error) {
	if request.Cut {
		return &emptypb.Empty{}, link.Cut(true)
	}
	return &emptypb.Empty{}, a.restoreLink()
}

func (a *Agent) restoreLink() error {
	// TCP has backed off on these, and would leave them stalled for seconds.
	defer a.hdfs.Empty()
	return link.Cut(false)
}

// Revive restores the link and starts the daemons that have died.
func (a *Agent) Revive(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	if err := errors.Join(a.restoreLink(), a.link.Resume()); err != nil {
		return nil, err
	}
	if err := a.startDaemons(reviveTimeout); err != nil {
		return nil, err
	}
	err := a.hdfs.With(context.Background(), func(c *store.Client) error { return c.RemoveAll(a.warmUpPath()) })
	return &emptypb.Empty{}, err
}
