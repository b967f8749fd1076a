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
	return a.link.Shape(want, hadoop.NameNodePort)
}

// TryLink tries the kernel.
func (a *Agent) TryLink(want topologies.Link, _ *api.Nothing) error {
	return a.link.Try(want, hadoop.NameNodePort)
}

// SetRates changes the link's rates under load.
func (a *Agent) SetRates(rates api.Rates, _ *api.Nothing) error {
	return a.link.SetRates(rates.Up, rates.Down)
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

// StartLinkWatch starts sampling the link's queues.
func (a *Agent) StartLinkWatch(api.Nothing, *api.Nothing) error {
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
	return nil
}

// EndLinkWatch stops that.
func (a *Agent) EndLinkWatch(_ api.Nothing, report *api.LinkReport) error {
	if a.endWatch == nil {
		return errors.New("the link is not being watched")
	}
	watched, err := a.endWatch()
	*report = api.LinkReport(watched)
	return err
}
