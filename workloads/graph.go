package workloads

import (
	"fmt"

	"rundata/workloads/work"
)

// JobStage is one stage of one job. It has a task for each leading block of a data set, or else reducers.
type JobStage struct {
	// Job is an index into [Plan.Jobs], and Index one into that job's stages.
	Job, Index int
	// Name is empty if the scenario states no stages.
	Name string
	// After holds the indexes of the stages that must end first. All are lower than this one's.
	After []int

	// Set and Workload are indexes into the plan's.
	Set, Workload int
	// Blocks is how many it reads of those that the set starts with.
	Blocks int
	// Grows has it also read the blocks that were added by the time it arrives.
	Grows bool
	// Work is what its tasks compute.
	Work *work.Spec

	// Reduce is set if its tasks are reducers. It then reads no blocks: Blocks is 0, and Set and Work mean nothing.
	Reduce *Reduce
	// Output is set if a later stage reads what its tasks put out.
	Output *Output
}

// String names the stage in a message.
func (s *JobStage) String() string {
	if s.Name == "" {
		return fmt.Sprintf("job %d", s.Job)
	}
	return fmt.Sprintf("stage %s of job %d", s.Name, s.Job)
}

// onlyStage is the graph of a job where the scenario states none.
var onlyStage = []Stage{{Workload: Dealt, Set: Dealt}}

func (p *Plan) graph() []Stage {
	if len(p.Stages) == 0 {
		return onlyStage
	}
	return p.Stages
}

// StagesOf returns a job's graph of stages.
func (p Plan) StagesOf(job int) []JobStage {
	dealt := p.Jobs[job]
	stages := make([]JobStage, len(p.graph()))
	for i, stated := range p.graph() {
		s := JobStage{
			Job: job, Index: i, Name: stated.Name, After: stated.After,
			Set: dealt.Set, Workload: dealt.Workload, Blocks: dealt.Blocks,
		}
		if stated.Workload != Dealt {
			s.Workload = stated.Workload
		}
		if stated.Set != Dealt {
			s.Set = stated.Set
		}
		if stated.Blocks > 0 {
			s.Blocks = min(s.Blocks, stated.Blocks)
		}
		s.Grows = stated.Blocks == 0 && p.Sets[s.Set].Added > 0
		s.Work = &p.Workloads[s.Workload].Work
		stages[i] = s
	}
	return stages
}

// AllStages yields the stages of each job in turn.
func (p Plan) AllStages(yield func(*JobStage) bool) {
	for job := range p.Jobs {
		stages := p.StagesOf(job)
		for i := range stages {
			if !yield(&stages[i]) {
				return
			}
		}
	}
}

// MostBlocks is how many blocks a stage reads if it finds all that events add.
func (p Plan) MostBlocks(s *JobStage) int {
	if s.Grows {
		return s.Blocks + p.Sets[s.Set].Added
	}
	return s.Blocks
}
