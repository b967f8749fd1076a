package containers

import (
	"fmt"
	"math"
	"slices"

	"rundata/orchestrator/core"
	"rundata/workloads"
)

// outputs follows what tasks leave on their nodes for later stages, so that it is dropped when its job ends.
type outputs struct {
	plan workloads.Plan
	// jobs holds those that have run a task of a shuffle.
	jobs map[int]*jobOutputs
}

type jobOutputs struct {
	graph []workloads.JobStage
	// waiting counts the unfinished reducers of the job's answer. Every output leads
	// to those, and they never run twice, so none is needed once they have ended.
	waiting int
	// held lists the tasks that have left an output on each node, whether or not it counts as lost.
	held map[core.NodeID][]core.TaskID
}

func newOutputs(plan workloads.Plan) outputs {
	return outputs{plan: plan, jobs: map[int]*jobOutputs{}}
}

func (o outputs) of(job int) *jobOutputs {
	if o.jobs[job] == nil {
		j := &jobOutputs{held: map[core.NodeID][]core.TaskID{}}
		if !o.plan.Open { // A user's program has no graph, and drops its outputs itself.
			j.graph = o.plan.StagesOf(job)
		}
		for _, stage := range j.graph {
			if stage.Reduce != nil && stage.Output == nil {
				j.waiting += len(stage.Reduce.Partitions)
			}
		}
		o.jobs[job] = j
	}
	return o.jobs[job]
}

// add notes the output that a task has left.
func (o outputs) add(l core.Launch) {
	held := o.of(l.Spec.Job).held
	held[l.Node] = append(held[l.Node], l.Task)
}

// noteReduced notes that one of a stage's reducers has succeeded.
func (o outputs) noteReduced(stage *workloads.JobStage) {
	if stage.Output == nil {
		o.of(stage.Job).waiting--
	}
}

// takeUnneeded returns a job's outputs once no reducer can want them, and forgets them.
func (o outputs) takeUnneeded(job int) map[core.NodeID][]core.TaskID {
	j := o.jobs[job]
	if j == nil || j.waiting > 0 {
		return nil
	}
	held := j.held
	j.held = map[core.NodeID][]core.TaskID{}
	return held
}

func (b *backend) dropUnneeded(job int) {
	for node, tasks := range b.outputs.takeUnneeded(job) {
		b.step(int(node), func() error { return b.engine.dropOutputs(b.ctx, node, tasks) })
	}
}

// isReal reports whether an output has the size that it turns out to have, and not one that the plan gives.
func isReal(output *workloads.Output) bool { return output.Real && output.Bytes == nil }

// outputBytes is an output's size at full scale, given that in the plan and the real one.
func (d data) outputBytes(output *workloads.Output, planned, measured int64) int64 {
	if isReal(output) {
		return d.unscaled(measured)
	}
	return planned
}

// arePadded reports whether a stage's reducers fetch the sizes that the plan gives.
func (o outputs) arePadded(reducers *workloads.JobStage) bool {
	return !o.plan.Open && arePadded(o.of(reducers.Job).graph, reducers)
}

func arePadded(graph []workloads.JobStage, reducers *workloads.JobStage) bool {
	return !slices.ContainsFunc(reducers.Reduce.Reads, func(i int) bool { return isReal(graph[i].Output) })
}

// leastRoom is about what a connection's own packets take. A trace can record a
// shuffle of a few bytes, and after scaling that would hold no key at all.
const leastRoom = 512

// room is the real size that a part is padded to.
func (d data) room(planned int64) int64 { return max(leastRoom, d.scaled(planned)) }

// misfit is a part that is larger than the plan has room for. Its sizes are real ones.
type misfit struct {
	node          string
	bytes, stated int64
}

// findMisfit checks a reducer's own node too, so that whether a share is enough does not depend on the policy.
func (b *backend) findMisfit(a *attempt, result taskResult) *misfit {
	if !a.padded {
		return nil
	}
	for i, bytes := range result.parts {
		if planned := a.Inputs[i].Bytes; bytes > b.data.room(planned) {
			return &misfit{node: a.sources[i].name, bytes: bytes, stated: b.data.scaled(planned)}
		}
	}
	return nil
}

// explain is the error that ends a run with a misfit. It gives the share that the part would have needed.
func (o outputs) explain(l core.Launch, m misfit) error {
	problem := fmt.Sprintf("a reducer of %v has a part of %d bytes on %s, and room for %d", l.Spec, m.bytes, m.node, m.stated)
	graph := o.of(l.Spec.Job).graph
	stated := graph[l.Spec.Reduce.Reads[0]].Output
	oneShare := !slices.ContainsFunc(l.Spec.Reduce.Reads, func(i int) bool {
		return graph[i].Output.Bytes != nil || graph[i].Output.Share != stated.Share
	})
	const remedy = "raise the output's share, or use output: real"
	if m.stated == 0 {
		return fmt.Errorf("%s; %s", problem, remedy)
	}
	excess := float64(m.bytes) / float64(m.stated)
	if !oneShare {
		return fmt.Errorf("%s: the outputs that it reads measure %.3g times their stated size; %s", problem, excess, remedy)
	}
	measured := math.Ceil(1000*stated.Share*excess) / 10
	return fmt.Errorf("%s: that output measures %g%% of its input at this scale, and is stated as %.4g%%; %s",
		problem, measured, 100*stated.Share, remedy)
}
