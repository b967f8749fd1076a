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
	"rundata/edgeagent/shuffle"
	"rundata/topologies"
)

// The ports of Spark's driver, as in the image's settings: for its messages, and for its tasks' code.
const sparkDriverPort, sparkBroadcastPort = 7078, 7079

var urgentPorts = link.Ports{
	Calls:    []uint16{hadoop.NameNodePort, sparkDriverPort, sparkBroadcastPort},
	Requests: shuffle.Port,
}

// Shape limits the link.
func (a *Agent) Shape(_ context.Context, want *api.Link) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.link.Shape(want.Spec(), urgentPorts)
}

// TryLink tries the kernel.
func (a *Agent) TryLink(_ context.Context, want *api.Link) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.link.Try(want.Spec(), urgentPorts)
}

// SetRates changes the link's rates under load.
func (a *Agent) SetRates(_ context.Context, rates *api.Rates) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, a.link.SetRates(topologies.Rate(rates.Up), topologies.Rate(rates.Down))
}

// addNeighbours spares ARP, in a cluster where every pair of nodes may talk.
func (a *Agent) addNeighbours() error {
	if len(a.peers) > api.MaxShuffleNodes {
		return nil
	}
	for _, peer := range a.peers {
		if peer == a.self {
			continue
		}
		if err := link.AddNeighbour(peer.Address, peer.Mac); err != nil {
			return err
		}
	}
	return nil
}

// dialEdges opens and closes a connection to each later edge, for [link.TuneTCP] to
// hold between edges too. Once is enough, for as long as the container runs.
func (a *Agent) dialEdges() error {
	const dialledFile = "/dev/shm/dialled"
	if _, err := os.Stat(dialledFile); err == nil || len(a.peers) > api.MaxShuffleNodes {
		return nil
	}
	for _, peer := range a.peers[slices.Index(a.peers, a.self)+1:] {
		if !dataNodeAccepts(peer.Address) {
			return nil // whoever configures that node will report it, and the next Prepare tries again
		}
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
