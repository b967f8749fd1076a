// Package containers is the back end that runs trials on the real testbed.
//
// [Runner.Run] reads in the order that things happen: limits are set, blocks
// are put on their edges, the jobs are timed, and then, off the clock, their
// answers and the blocks' places are verified. What runs a task on a node is
// behind [taskEngine], in engine.go.
package containers

import (
	"context"
	"errors"
	"fmt"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/orchestrator/core/runloop"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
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
	Files []*api.File
	// SlowMotion divides every rate and speed, and the clock with them, in a run's
	// first attempt. If it is 0, it is picked for each run by measuring the host.
	SlowMotion float64
	// Retries is how many more attempts an unfaithful run gets.
	Retries int
	Tuning  testbed.Tuning
	// Profile fills in each record's Batches.
	Profile bool
	// Phase is told of each slow step as it begins.
	Phase func(string)

	cluster *testbed.Cluster
	store   *store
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
	data, err := newData(&scenario, r.Corpus)
	if err != nil {
		return err
	}
	if nodes := len(scenario.Topology.Nodes); nodes > api.MaxShuffleNodes && data.plan.HasReducers() {
		return fmt.Errorf("scenario %s has reducers on %d edges, and containers run them on at most %d; use `rundata sim`",
			scenario.Name, nodes-1, api.MaxShuffleNodes-1)
	}
	if err := checkImpairments(scenario, max(1, r.SlowMotion)); err != nil {
		return fmt.Errorf("%w; run with --scale 1 and no --slow-motion", err)
	}
	return checkSlowMotion(scenario, max(1, r.SlowMotion))
}

// Run plays a trial, and again while it is unfaithful and has retries left. watch sees each event.
func (r *Runner) Run(
	ctx context.Context, trial experiment.Trial, watch func(core.Event),
) (result results.Record, err error) {
	data, err := newData(&trial.Scenario, r.Corpus)
	if err != nil {
		return results.Record{}, err
	}
	if err := r.Open(ctx, trial.Scenario.Topology); err != nil {
		return results.Record{}, err
	}
	err = r.cluster.Guard(ctx, func(ctx context.Context) (err error) {
		result, err = retrier{
			retries: r.Retries,
			attempt: func(slowMotion float64) (results.Record, error) {
				return r.attempt(ctx, trial, data, slowMotion, watch)
			},
			allows: func(slowMotion float64) error { return checkSlowMotion(trial.Scenario, slowMotion) },
			phase:  r.Phase,
		}.run(r.SlowMotion)
		return err
	})
	return result, err
}

// engine is what runs a trial's tasks.
func (r *Runner) engine(d data) taskEngine {
	return &agentEngine{cluster: r.cluster, data: d, profile: r.Profile}
}

// prepare sets the cluster's limits and puts the blocks on their edges. It
// returns the slow motion, which it picks if it is given 0.
func (r *Runner) prepare(
	ctx context.Context, scenario workloads.Scenario, data data, slowMotion float64,
) (_ float64, err error) {
	configure := func(slowMotion float64) error {
		speed := max(scenario.TopSpeed(), data.topReduceSpeed()) / topologies.Rate(slowMotion)
		return r.cluster.Configure(ctx, slowed(scenario.Topology, slowMotion), speed)
	}
	r.cluster.Tuning = r.Tuning
	if err := r.cluster.Mend(ctx); err != nil { // the last trial may have ended early
		return 0, err
	}
	if err := configure(max(1, slowMotion)); err != nil {
		return 0, err
	}
	if err := r.store.set(ctx, data, r.Phase); err != nil || slowMotion != 0 {
		return slowMotion, err
	}
	if slowMotion, err = r.pickSlowMotion(ctx, scenario, data); err != nil || slowMotion == 1 {
		return slowMotion, err
	}
	return slowMotion, configure(slowMotion)
}

func (r *Runner) attempt(
	ctx context.Context, trial experiment.Trial, data data, slowMotion float64, watch func(core.Event),
) (results.Record, error) {
	slowMotion, err := r.prepare(ctx, trial.Scenario, data, slowMotion)
	if err != nil {
		return results.Record{}, err
	}

	backend := newBackend(ctx, r.cluster, r.engine(data), data, slowMotion)
	defer backend.stop()
	if err := backend.resetRates(); err != nil {
		return results.Record{}, err
	}
	var meter *meter
	record, err := trial.Play(ctx, data.plan, func() (_ runloop.Backend, err error) {
		meter, err = startMeter(ctx, r.cluster)
		backend.start()
		return backend, err
	}, watch)
	if err != nil {
		r.store.forgetPlaces()
		return results.Record{}, err
	}

	if record.Checks, err = meter.finish(ctx, backend, record.Outcome); err != nil {
		return results.Record{}, err
	}
	record.Counts, record.Checks.CountsVerified, err = r.store.verifyAnswers(ctx, backend, record.History)
	if err != nil {
		return results.Record{}, err
	}
	record.BlocksLost, err = r.store.verifyPlaces(ctx, data, record.Moves)
	record.Batches = backend.batches
	return record, err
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
		r.store, err = newStore(ctx, r.Testbed, r.cluster, r.Files)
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
