package workloads

import "slices"

// StageKey names a stage of a job by [JobStage.Job] and [JobStage.Index].
type StageKey struct{ Job, Index int }

// Measured is what a run found of one stage, in bytes at full scale, by task. Either may be nil.
type Measured struct {
	// OutputBytes becomes the stage's [Output.Bytes].
	OutputBytes []int64
	// InputBytes, for reducers, gives the sizes of their partitions.
	InputBytes []int64
}

func (m Measured) apply(s *JobStage) {
	if s.Output != nil && m.OutputBytes != nil {
		output := *s.Output
		output.Bytes = m.OutputBytes
		s.Output = &output
	}
	if s.Reduce != nil && m.InputBytes != nil {
		reduce := *s.Reduce
		reduce.Partitions = partitionsBy(m.InputBytes)
		s.Reduce = &reduce
	}
}

// HasRealOutputs reports whether the scenario asks for some output's real size.
func (s Scenario) HasRealOutputs() bool {
	return s.Jobs.Shuffle != nil && s.Jobs.Shuffle.Output.Real ||
		slices.ContainsFunc(s.Jobs.Stages, func(stage Stage) bool { return stage.Output.Real })
}
