//go:build linux

package edgeagent

import (
	"errors"
	"net"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"rundata/edgeagent/api"
	"rundata/edgeagent/hadoop"
	"rundata/edgeagent/link"
	"rundata/topologies"
)

// Shape limits the link.
func (a *Agent) Shape(want topologies.Link, _ *api.Nothing) error {
	return link.Shape(want, hadoop.NameNodePort)
}

// greetEdges opens and closes a connection to each later edge, once, for
// [link.TuneTCP] to hold between edges too. A large cluster goes without: every
// pair takes two entries in the host's ARP table, which holds 1,024.
func (a *Agent) greetEdges() error {
	const greetedFile, mostPeers = "/run/greeted", 16
	if _, err := os.Stat(greetedFile); err == nil || len(a.peers) > mostPeers {
		return nil
	}
	for _, peer := range a.peers[slices.Index(a.peers, a.self)+1:] {
		if conn, err := net.DialTimeout("tcp", onPort(peer, hadoop.DataNodePort), time.Second); err == nil {
			conn.Close()
		}
	}
	return os.WriteFile(greetedFile, nil, 0o644)
}

// OfferStream starts the sending side of a link measurement.
func (a *Agent) OfferStream(_ api.Nothing, address *string) (err error) {
	*address, err = link.OfferStream(a.self.Address)
	return err
}

// MeasureStream is the receiving side of a link measurement.
func (a *Agent) MeasureStream(p api.Probe, rate *topologies.Rate) (err error) {
	*rate, err = link.MeasureStream(p.Address, p.Settle, p.Measure)
	return err
}

// WatchLink starts sampling the link's queues.
func (a *Agent) WatchLink(api.Nothing, *api.Nothing) error {
	if a.endWatch != nil {
		_, _ = a.endWatch() // of a run that failed
	}
	var (
		watcher errgroup.Group
		reached float64
		stop    = make(chan struct{})
	)
	watcher.Go(func() (err error) {
		reached, err = link.Watch(stop)
		return err
	})
	a.endWatch = func() (float64, error) {
		a.endWatch = nil
		close(stop)
		err := watcher.Wait()
		return reached, err
	}
	return nil
}

// EndWatch stops that.
func (a *Agent) EndWatch(_ api.Nothing, reached *float64) (err error) {
	if a.endWatch == nil {
		return errors.New("the link is not being watched")
	}
	*reached, err = a.endWatch()
	return err
}
