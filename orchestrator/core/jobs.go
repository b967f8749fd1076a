package core

import (
	"slices"

	"rundata/orchestrator/policy"
	"rundata/workloads"
)

// Totals is what a stage or a whole job came to.
type Totals struct {
	Tasks        int
	Arrival, End float64
	// RemoteEnd is when the last task that read over the WAN ended, or 0 if none did.
	RemoteEnd float64
	// WANBytes is the block data that crossed the WAN, and ShuffleBytes the reducers' input that did.
	WANBytes, ShuffleBytes int64
	// Interrupted says that a node's going down held up some of its tasks, or that
	// another policy took them over. The policy's figures may not cover it then.
	Interrupted bool
}

// Time is the completion time.
func (t Totals) Time() float64 { return t.End - t.Arrival }

// RemoteTime is how long the tasks that read over the WAN took, or 0 if there were none.
func (t Totals) RemoteTime() float64 { return max(0, t.RemoteEnd-t.Arrival) }

func (t *Totals) add(part Totals) {
	t.Tasks += part.Tasks
	t.End = max(t.End, part.End)
	t.RemoteEnd = max(t.RemoteEnd, part.RemoteEnd)
	t.WANBytes += part.WANBytes
	t.Interrupted = t.Interrupted || part.Interrupted
}

// Job is a graph of stages. Its totals are those of the stages that have ended.
type Job struct {
	Totals
	// Stages is in the plan's order. One that has not arrived is -1.
	Stages []StageID

	graph []workloads.JobStage
}

// Stage is a set of tasks that arrive together, once the stages before it have ended.
type Stage struct {
	Totals
	Job  JobID
	Spec *workloads.JobStage
	// Its tasks have consecutive IDs.
	FirstTask TaskID
	// Figures are the policy's, with the latest value of each name.
	Figures []policy.Figure
	// OutputBytes is the size of each task's output, if a later stage reads that.
	OutputBytes []int64
	// ByRule says that the plan's rule, and not the policy, placed some of its reducers.
	ByRule bool

	unfinished int
	// turns counts the tasks that have lined up to read over each path.
	turns map[ends]int32
}

// Figure returns the value of one of the policy's figures.
func (s Stage) Figure(name string) (float64, bool) {
	for _, f := range s.Figures {
		if f.Name == name {
			return f.Value, true
		}
	}
	return 0, false
}

// submit takes in the plan's next job, and those of its stages that wait for no other.
func (c *Core) submit(at float64) {
	graph := c.plan.StagesOf(len(c.history.Jobs))
	c.history.Jobs = append(c.history.Jobs, Job{
		Totals: Totals{Arrival: at},
		Stages: slices.Repeat([]StageID{none}, len(graph)),
		graph:  graph,
	})
	for i := range graph {
		if len(graph[i].After) == 0 {
			c.addStage(&graph[i], at)
		}
	}
}

// addStage makes a task for each block that the stage reads.
func (c *Core) addStage(spec *workloads.JobStage, at float64) {
	h := &c.history
	id, job := StageID(len(h.Stages)), JobID(spec.Job)
	tasks := spec.Blocks
	if spec.Grows {
		tasks += c.sets[spec.Set].added
	}
	h.Jobs[job].Stages[spec.Index] = id
	h.Stages = append(h.Stages, Stage{
		Totals: Totals{Tasks: tasks, Arrival: at},
		Job:    job, Spec: spec, FirstTask: TaskID(len(h.Tasks)), unfinished: tasks,
	})
	c.ready.Events = append(c.ready.Events, Event{Kind: StageArrived, At: at, Job: job, Stage: id})
	c.unseen.arrivals = append(c.unseen.arrivals, policy.Arrival{Job: int(id), At: at})

	c.unfinished += tasks
	if c.config.UnlimitedDatacenter {
		c.nodes[master].grow(c.unfinished)
		c.unseen.nodes.add(master)
	}
	for i := range tasks {
		c.want(c.addTask(id, BlockID{Set: spec.Set, Index: i}), at)
	}
}

// endStage releases the stages that waited only for this one.
func (c *Core) endStage(id StageID) {
	stage := &c.history.Stages[id]
	stage.turns = nil
	c.unseen.outcomes.EndedJobs = append(c.unseen.outcomes.EndedJobs, policy.JobEnd{Job: int(id), At: stage.End})

	job := &c.history.Jobs[stage.Job]
	job.add(stage.Totals)
	for i := range job.graph {
		child := &job.graph[i]
		if !slices.Contains(child.After, stage.Spec.Index) {
			continue
		}
		if due, free := c.endOfParents(job, child); free {
			c.agenda.released = append(c.agenda.released, release{child, due})
		}
	}
}

// endOfParents is when the last of the stages before this one ended, if all have.
func (c *Core) endOfParents(job *Job, child *workloads.JobStage) (at float64, ended bool) {
	for _, index := range child.After {
		id := job.Stages[index]
		if id == none || c.history.Stages[id].unfinished > 0 {
			return 0, false
		}
		at = max(at, c.history.Stages[id].End)
	}
	return at, true
}
