package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"rundata/testbed/engine"
	"rundata/topologies"
)

const (
	hostHeartbeat = time.Second
	// hostSilence is how long a host may take to answer before it counts as gone.
	hostSilence = 15 * time.Second
)

// host is one Docker engine. The current one, which nobody named, has no name.
type host struct {
	topologies.Host
	docker *engine.Engine // nil if it was never reached
	facts  engine.Host    // as of the last survey

	// present ends, for good, with the error that says how the host was lost.
	present context.Context
	lose    context.CancelCauseFunc
}

// reach never fails, since some commands must go on without a host.
func reach(ctx context.Context, spec topologies.Host) *host {
	h := &host{Host: spec}
	h.present, h.lose = context.WithCancelCause(context.Background())
	ctx, cancel := context.WithTimeout(ctx, 2*hostSilence) // SSH may be asking for a passphrase
	defer cancel()
	var err error
	if h.docker, err = engine.ConnectTo(ctx, spec.Engine); err != nil {
		h.lose(h.annotate(err))
	}
	return h
}

// annotate puts the host's name to an error.
func (h *host) annotate(err error) error {
	if err == nil || h.Name == "" {
		return err
	}
	return fmt.Errorf("host %s: %w", h.Name, err)
}

func (h *host) lost() error { return context.Cause(h.present) }

// ping marks the host as lost unless it answers, or ctx ends first.
func (h *host) ping(ctx context.Context) {
	if h.Name == "" || h.lost() != nil {
		return
	}
	brief, cancel := context.WithTimeout(ctx, hostSilence)
	defer cancel()
	err := h.docker.Ping(brief)
	if err != nil {
		err = h.docker.Ping(brief) // an idle connection may have been dropped
	}
	if brief.Err() != nil {
		err = fmt.Errorf("its engine was silent for %v", hostSilence)
	}
	if err != nil && ctx.Err() == nil {
		h.lose(fmt.Errorf("host %s went away: %w", h.Name, err))
	}
}

// guard runs do while the hosts are there. A machine that loses power closes
// no connection, so without this a call to it would wait for ever.
func guard(ctx context.Context, hosts []*host, do func(context.Context) error) error {
	if err := lostOf(hosts); err != nil {
		return err
	}
	guarded, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, h := range hosts {
		go func() {
			for h.lost() == nil {
				select {
				case <-guarded.Done():
					return
				case <-time.After(hostHeartbeat):
					h.ping(guarded)
				}
			}
			cancel(h.lost())
		}()
	}
	err := do(guarded)
	if err == nil {
		return nil
	}
	// What failed may be only the first sign.
	var pings sync.WaitGroup
	for _, h := range hosts {
		pings.Go(func() { h.ping(ctx) })
	}
	pings.Wait()
	if lost := lostOf(hosts); lost != nil {
		return lost
	}
	return err
}

func lostOf(hosts []*host) (err error) {
	for _, h := range hosts {
		err = errors.Join(err, h.lost())
	}
	return err
}

// eachHost calls do for every host at once. One that fails, or is lost, does not stop the others.
func eachHost(ctx context.Context, hosts []*host, do func(ctx context.Context, i int, h *host) error) error {
	errs := make([]error, len(hosts))
	var calls sync.WaitGroup
	for i, h := range hosts {
		calls.Go(func() {
			errs[i] = guard(ctx, hosts[i:i+1], func(ctx context.Context) error { return h.annotate(do(ctx, i, h)) })
		})
	}
	calls.Wait()
	return errors.Join(errs...)
}

// use connects to these hosts in place of any others, or to the current engine if there are none.
func (t *Testbed) use(ctx context.Context, specs []topologies.Host) {
	if t.hosts != nil && slices.Equal(specs, t.named()) {
		return
	}
	t.Close()
	if len(specs) == 0 {
		specs = []topologies.Host{{}}
	}
	t.hosts = make([]*host, len(specs))
	var connections sync.WaitGroup
	for i, spec := range specs {
		connections.Go(func() { t.hosts[i] = reach(ctx, spec) })
	}
	connections.Wait()
}

// named lists the hosts in use, or none for the current engine.
func (t *Testbed) named() (specs []topologies.Host) {
	for _, h := range t.hosts {
		if h.Name != "" {
			specs = append(specs, h.Host)
		}
	}
	return specs
}

// wanted is the hosts that a topology is to run on.
func (t *Testbed) wanted(topology topologies.Topology) []topologies.Host {
	if len(t.asked) > 0 {
		return t.asked
	}
	return topology.Hosts
}

// within reports whether all of some hosts are among others, by name.
func within(some, others []topologies.Host) bool {
	return !slices.ContainsFunc(some, func(h topologies.Host) bool {
		_, err := topologies.FindHost(others, h.Name)
		return err != nil
	})
}

// list gives hosts as --hosts takes them.
func list(hosts []topologies.Host) string {
	texts := make([]string, len(hosts))
	for i, h := range hosts {
		texts[i] = h.String()
	}
	return strings.Join(texts, ",")
}
