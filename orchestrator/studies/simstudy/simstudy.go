// Package simstudy is what the studies in the simulator have in common. Each
// lists what it runs in its studies.go, turns that into [Trials], takes figures
// from them with [Simulate], and prints those in a [Page] or saves them.
package simstudy

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"rundata/orchestrator/backend/sim"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/plugins"
	"rundata/orchestrator/results"
)

// Main is the main function of a study that is a command of its own. It parses
// the flags that the caller has declared, and gives write the other arguments.
func Main(write func(ctx context.Context, w io.Writer, args []string) error) {
	plugins.ServeIfChild()
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := write(ctx, os.Stdout, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// Trials lists the trials of each request in turn, with so many seeds, or with
// each scenario's own number for 0. Unlike those of one request, scenarios may share a name.
func Trials(seeds int, requests ...experiment.Request) ([]experiment.Trial, error) {
	var all []experiment.Trial
	for _, request := range requests {
		request.Repeat = seeds
		trials, err := request.Trials()
		if err != nil {
			return nil, err
		}
		all = append(all, trials...)
	}
	return all, nil
}

// Simulate is [experiment.Measure] in the simulator.
func Simulate[T any](
	ctx context.Context, trials []experiment.Trial, measure func(results.Record) (T, error),
) ([]T, error) {
	measures, err := experiment.Measure(ctx, sim.Simulator{}, trials, measure)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("simulate %w", err)
	}
	return measures, err
}
