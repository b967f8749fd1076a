package containers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/topologies"
	"rundata/workloads"
)

const (
	// targetLoad is the share of the host that a run's tasks may need. The rest
	// is for moves, the links, the policy, and whatever else the host is doing.
	targetLoad = 0.65
	// The slow motion that is picked is a multiple of slowMotionStep, up to maxPicked.
	slowMotionStep, maxPicked = 0.125, 10

	// A sample is at most so many tasks and bytes, to keep it quick. The
	// fastest of several counts, since the first finds cold caches.
	sampleTasks, sampleBytes = 48, 32 << 20
	samples                  = 3
	// Blocks over maxSampledBlock are not sampled. They would measure their
	// node's CPU quota, and a task's fixed cost is lost in them.
	maxSampledBlock = 4 << 20
)

// checkSlowMotion says why a scenario cannot be slowed down so much, or is nil.
func checkSlowMotion(scenario workloads.Scenario, factor float64) error {
	return cmp.Or(checkImpairments(scenario, factor), CheckRates(scenario, factor))
}

func checkImpairments(scenario workloads.Scenario, factor float64) error {
	if node, impaired := scenario.Topology.Impaired(); impaired && (scenario.Scale != 1 || factor > 1) {
		return fmt.Errorf("the link of %s has %s, and TCP's answer to that does not shrink or slow down evenly",
			node.Name, strings.Join(node.Link.Impairments(), " and "))
	}
	return nil
}

// pickSlowMotion times a few of the trial's own tasks with no pace, on the host
// as it is now, and returns the least slow motion that leaves it room. The
// blocks must be on their edges.
func (r *Runner) pickSlowMotion(ctx context.Context, scenario workloads.Scenario, d data) (float64, error) {
	stage := largestStage(d.plan)
	blocks := d.sample(stage)
	if len(blocks) == 0 {
		return 1, nil
	}
	fastest := time.Duration(math.MaxInt64)
	for range samples {
		began := time.Now()
		if err := r.runUnpaced(ctx, d, stage, blocks); err != nil {
			return 0, fmt.Errorf("measure the host: %w", err)
		}
		fastest = min(fastest, time.Since(began))
	}
	canDo := float64(len(blocks)) / fastest.Seconds()
	factor := slowMotionFor(d.tasksPerSecond(scenario.Topology, stage) / canDo)
	for factor > 1 && checkSlowMotion(scenario, factor) != nil {
		factor -= slowMotionStep
	}
	return factor, nil
}

// slowMotionFor takes the share of the host that a run would need at full speed.
func slowMotionFor(load float64) float64 {
	steps := math.Ceil(load / targetLoad / slowMotionStep)
	return min(max(1, steps*slowMotionStep), maxPicked)
}

func largestStage(plan workloads.Plan) (largest *workloads.JobStage) {
	for stage := range plan.AllStages {
		if largest == nil || stage.Blocks > largest.Blocks {
			largest = stage
		}
	}
	return largest
}

// tasksPerSecond is how fast a stage's tasks end, in real time, while it has every slot that it can use.
func (d data) tasksPerSecond(topology topologies.Topology, stage *workloads.JobStage) float64 {
	tasks := stage.Blocks
	var seconds, cores float64 // on and of the datacenter's kind
	for i := range tasks {
		actual, _, _ := d.plan.Times(stage, i)
		seconds += actual * d.scale / float64(tasks)
	}
	for _, node := range topology.Nodes {
		cores += float64(node.Cores) / node.Slowdown
	}
	return min(cores, float64(tasks)) / seconds
}

func (r *Runner) runUnpaced(ctx context.Context, d data, stage *workloads.JobStage, blocks []int) error {
	set := stage.Set
	group, ctx := errgroup.WithContext(ctx)
	for node, spec := range r.cluster.Topology().Nodes {
		own := slices.DeleteFunc(slices.Clone(blocks), func(i int) bool { return d.plan.Sets[set].Blocks[i].Home != node })
		for slot := range min(spec.Cores, len(own)) {
			group.Go(func() error {
				for next := slot; next < len(own); next += spec.Cores {
					// A task that fails is left for the run itself to report.
					_, err := r.cluster.Agents[node].Run(ctx, &api.Task{
						Id: int64(own[next]), Slot: int64(slot), Path: d.path(core.BlockID{Set: set, Index: own[next]}),
						Work: api.NewWork(*stage.Work), Speed: math.MaxFloat64,
					})
					if err != nil {
						return err
					}
				}
				return nil
			})
		}
	}
	return group.Wait()
}

// sample picks blocks from all over a stage's, so that they lie on many edges.
func (d data) sample(stage *workloads.JobStage) (blocks []int) {
	text, tasks := d.texts[stage.Set], stage.Blocks
	wanted := min(tasks, sampleTasks)
	var bytes int64
	for i := range wanted {
		block := i * tasks / wanted
		size := text.Size(block)
		if size <= maxSampledBlock && bytes+size <= sampleBytes {
			bytes += size
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func slowed(topology topologies.Topology, factor float64) topologies.Topology {
	topology.Nodes = slices.Clone(topology.Nodes)
	for i := range topology.Nodes {
		topology.Nodes[i].Link.Up /= topologies.Rate(factor)
		topology.Nodes[i].Link.Down /= topologies.Rate(factor)
	}
	return topology
}
