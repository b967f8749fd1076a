// Package containers is the back end that runs trials on the real testbed.
//
// [Runner.Run] reads in the order that things happen: limits are set, blocks
// are put on their edges, the jobs are timed, and then, off the clock, their
// counts and the blocks' places are verified.
package containers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/overhead"
	"rundata/orchestrator/results"
	"rundata/orchestrator/runloop"
	"rundata/testbed"
	"rundata/topologies"
	"rundata/workloads"
	"rundata/workloads/corpus"
)

// Runner runs one trial after another, on one cluster for as long as it fits.
type Runner struct {
	Testbed *testbed.Testbed
	// Corpus, if set, is the text of every data set in place of generated text.
	Corpus corpus.Corpus
	// Files are put in the folder where commands run, on every node.
	Files []api.Block
	// SlowMotion divides every rate and speed, and the clock with them.
	SlowMotion float64
	Tuning     testbed.Tuning
	// Profile records every batch.
	Profile bool
	// Phase is told of each slow step as it begins.
	Phase func(string)

	cluster *testbed.Cluster
	stage   *stage
	silence time.Duration // in place of api.Silence
}

// Result is a finished trial.
type Result struct {
	results.Record
	// Profiles is empty unless the runner was asked for them.
	Profiles []overhead.Task
}

// Check refuses a trial that containers cannot run.
func (r *Runner) Check(trial experiment.Trial) error {
	scenario := trial.Scenario
	if scenario.Model != workloads.Real {
		return fmt.Errorf("scenario %s asks for model %s, which only `rundata sim` has", scenario.Name, scenario.Model)
	}
	if err := errors.Join(testbed.CheckTopology(scenario.Topology), r.Tuning.Check(scenario.Topology)); err != nil {
		return err
	}
	if _, err := newData(&scenario, r.Corpus); err != nil {
		return err
	}
	if node, impaired := scenario.Topology.Impaired(); impaired && (scenario.Scale != 1 || r.SlowMotion > 1) {
		return fmt.Errorf("the link of %s has %s, and TCP's answer to that does not shrink or slow down evenly; run with --scale 1 and no --slow-motion",
			node.Name, strings.Join(node.Link.Impairments(), " and "))
	}
	return nil
}

// Run plays a trial. watch sees each event.
func (r *Runner) Run(ctx context.Context, trial experiment.Trial, watch func(core.Event)) (result Result, err error) {
	data, err := newData(&trial.Scenario, r.Corpus)
	if err != nil {
		return Result{}, err
	}
	if err := r.Open(ctx, trial.Scenario.Topology); err != nil {
		return Result{}, err
	}
	err = r.cluster.Guard(ctx, func(ctx context.Context) (err error) {
		result, err = r.play(ctx, trial, data, watch)
		return err
	})
	return result, err
}

func (r *Runner) play(ctx context.Context, trial experiment.Trial, data data, watch func(core.Event)) (Result, error) {
	topology, speed := slowed(trial.Scenario.Topology, r.SlowMotion), trial.Scenario.TopSpeed()/topologies.Rate(r.SlowMotion)
	r.cluster.Tuning = r.Tuning
	if err := r.cluster.Mend(ctx); err != nil { // the last trial may have ended early
		return Result{}, err
	}
	if err := r.cluster.Configure(ctx, topology, speed); err != nil {
		return Result{}, err
	}
	if err := r.stage.set(ctx, data, r.Phase); err != nil {
		return Result{}, err
	}

	backend := r.newBackend(ctx, data)
	defer backend.stop()
	var meter *meter
	record, err := trial.Play(ctx, data.plan, func() (_ runloop.Backend, err error) {
		meter, err = startMeter(ctx, r.cluster)
		backend.start()
		return backend, err
	}, watch)
	if err != nil {
		r.stage.forgetPlaces()
		return Result{}, err
	}

	if record.Checks, err = meter.finish(ctx, backend, record.Outcome); err != nil {
		return Result{}, err
	}
	if record.Counts, record.Checks.CountsVerified, err = r.stage.verifyCounts(ctx, backend, record.History); err != nil {
		return Result{}, err
	}
	record.BlocksLost, err = r.stage.verifyPlaces(ctx, data, record.Moves)
	return Result{record, backend.profiles}, err
}

// Open makes sure of a cluster with the topology's nodes. Run calls it too.
func (r *Runner) Open(ctx context.Context, topology topologies.Topology) (err error) {
	if r.cluster != nil && testbed.Fits(r.cluster.Topology(), topology) == nil {
		return nil
	}
	if err := r.Close(ctx); err != nil {
		return err
	}
	if r.cluster, err = r.Testbed.Open(ctx, topology); err != nil {
		return err
	}
	return r.cluster.Guard(ctx, func(ctx context.Context) (err error) {
		r.stage, err = newStage(ctx, r.Testbed, r.cluster, r.Files)
		return err
	})
}

// Close removes the cluster, or hands it back if it was up already.
func (r *Runner) Close(ctx context.Context) error {
	if r.cluster == nil {
		return nil
	}
	cluster := r.cluster
	r.cluster = nil
	return cluster.Close(ctx)
}

func slowed(topology topologies.Topology, factor float64) topologies.Topology {
	topology.Nodes = slices.Clone(topology.Nodes)
	for i := range topology.Nodes {
		topology.Nodes[i].Link.Up /= topologies.Rate(factor)
		topology.Nodes[i].Link.Down /= topologies.Rate(factor)
	}
	return topology
}
