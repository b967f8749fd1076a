//go:build linux

package edgeagent

import (
	"context"
	"errors"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/emptypb"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/link"
	"rundata/topologies"
)

// Shape limits the link.
func (a *Agent) Shape(_ context.Context, want *api.Link) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.link.Shape(want.Spec(), hadoop.NameNodePort)
}

// TryLink tries the kernel.
func (a *Agent) TryLink(_ context.Context, want *api.Link) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.link.Try(want.Spec(), hadoop.NameNodePort)
}

// SetRates changes the link's rates under load.
func (a *Agent) SetRates(_ context.Context, rates *api.Rates) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.link.SetRates(topologies.Rate(rates.Up), topologies.Rate(rates.Down))
}

// dialEdges opens and closes a connection to each later edge, once, for
// [link.TuneTCP] to hold between edges too. A large cluster goes without: every
// pair takes two entries in the host's ARP table, which holds 1,024.
func (a *Agent) dialEdges() error {
	const dialledFile = "/run/dialled"
	const mostPeers = 16
	if _, err := os.Stat(dialledFile); err == nil || len(a.peers) > mostPeers {
		return nil
	}
	for _, peer := range a.peers[slices.Index(a.peers, a.self)+1:] {
		dataNodeAccepts(peer.Address)
	}
	return os.WriteFile(dialledFile, nil, 0o644)
}

// OfferStream starts the sending side of a link measurement.
func (a *Agent) OfferStream(context.Context, *emptypb.Empty) (*api.Offer, error) {
	address, err := link.OfferStream(a.self.GetAddress()) // a node that has not booted has none
	return &api.Offer{Address: address}, err
}

// MeasureStream is the receiving side of a link measurement.
func (a *Agent) MeasureStream(_ context.Context, probe *api.Probe) (*api.ProbeResult, error) {
	rate, err := link.MeasureStream(probe.Address, probe.Settle.AsDuration(), probe.Measure.AsDuration())
	return &api.ProbeResult{Rate: float64(rate)}, err
}

// StartLinkWatch starts sampling the link's queues.
func (a *Agent) StartLinkWatch(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	if a.endWatch != nil {
		_, _ = a.endWatch() // of a run that failed
	}
	var (
		watcher errgroup.Group
		report  link.Report
		stop    = make(chan struct{})
	)
	watcher.Go(func() (err error) {
		report, err = a.link.Watch(stop)
		return err
	})
	a.endWatch = func() (link.Report, error) {
		a.endWatch = nil
		close(stop)
		err := watcher.Wait()
		return report, err
	}
	return &emptypb.Empty{}, nil
}

// EndLinkWatch stops that.
func (a *Agent) EndLinkWatch(context.Context, *emptypb.Empty) (*api.LinkReport, error) {
	if a.endWatch == nil {
		return nil, errors.New("the link is not being watched")
	}
	report, err := a.endWatch()
	return &api.LinkReport{Reached: report.Reached, Shortfall: report.Shortfall, Excess: report.Excess}, err
}
