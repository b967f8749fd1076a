package containers

import (
	"errors"
	"fmt"

	"rundata/orchestrator/core"
	"rundata/topologies"
	"rundata/workloads"
	"rundata/workloads/corpus"
)

const (
	// dataFolder is where in HDFS the data sets are.
	dataFolder = "/data"
	// The most data that a trial may put on containers, after scaling.
	maxBlocks                 = 100_000
	maxBytes  topologies.Size = 64 << 30
)

// data is a trial's plan with the text of its blocks.
type data struct {
	plan workloads.Plan
	// texts holds each data set's.
	texts []text
	// witnesses holds, for each data set and workload, the last of the stages that read the most.
	witnesses map[[2]int]*workloads.JobStage
	// scale is a real block's size over its size in the plan.
	scale float64
}

// text is a corpus. Two with the same identity have the same bytes.
type text struct {
	corpus.Corpus
	identity identity
}

// identity is what generated text depends on. It is zero for the user's corpus.
type identity struct {
	seed      uint64
	blocks    int
	blockSize int64
}

// newData plans a scenario. Given the user's corpus, it changes the scenario to match.
func newData(scenario *workloads.Scenario, given corpus.Corpus) (data, error) {
	if given != nil {
		return corpusData(scenario, given)
	}
	if len(scenario.Data.BlockSizes) > 0 {
		return data{}, fmt.Errorf("scenario %s has data.block_sizes, and generated blocks are all of one size; "+
			"name the text with --corpus, or use `rundata sim`", scenario.Name)
	}
	size, err := scenario.ScaledBlockSize()
	if err != nil {
		return data{}, err
	}
	d := data{plan: scenario.Plan(), scale: float64(size) / float64(scenario.Data.BlockSize)}
	for i, set := range d.plan.Sets {
		id := identity{seed: scenario.Seed<<24 + uint64(i), blocks: len(set.Blocks), blockSize: size}
		d.texts = append(d.texts, text{Corpus: corpus.Generate(id.seed, id.blocks, id.blockSize), identity: id})
	}
	return d.withWitnesses(), d.checkSize()
}

// corpusData puts the corpus's sizes in the scenario before it is planned, since
// the gaps between jobs may depend on them, and so that it is saved as it ran.
func corpusData(scenario *workloads.Scenario, given corpus.Corpus) (data, error) {
	sizes := make([]topologies.Size, given.Blocks())
	for i := range sizes {
		sizes[i] = topologies.Size(given.Size(i))
	}
	scenario.Data.SetBlockSizes(sizes)
	scenario.Scale, scenario.Published = 1, nil

	d := data{plan: scenario.Plan(), scale: 1}
	for _, set := range d.plan.Sets {
		if set.Added > 0 {
			return data{}, errors.New("--corpus has no text for the blocks that the scenario's events add; leave out one of the two")
		}
		d.texts = append(d.texts, text{Corpus: given})
	}
	return d.withWitnesses(), d.checkSize()
}

func (d data) withWitnesses() data {
	d.witnesses = map[[2]int]*workloads.JobStage{}
	for stage := range d.plan.AllStages {
		if other := d.witnesses[kindOf(stage)]; other == nil || d.plan.MostBlocks(stage) >= d.plan.MostBlocks(other) {
			d.witnesses[kindOf(stage)] = stage
		}
	}
	return d
}

func kindOf(stage *workloads.JobStage) [2]int { return [2]int{stage.Set, stage.Workload} }

// isWitness reports whether a stage hands over its full counts.
func (d data) isWitness(stage *workloads.JobStage) bool {
	witness := d.witnesses[kindOf(stage)]
	return witness.Job == stage.Job && witness.Index == stage.Index
}

// longestLike is the most that any stage of this one's data set and workload may read.
func (d data) longestLike(stage *workloads.JobStage) reading {
	return reading{set: stage.Set, blocks: d.plan.MostBlocks(d.witnesses[kindOf(stage)]), work: *stage.Work}
}

func (d data) countsName(stage *workloads.JobStage) string {
	name := d.plan.Sets[stage.Set].Name
	if len(d.plan.Workloads) > 1 {
		name += "." + d.plan.Workloads[stage.Workload].Name
	}
	return name
}

func (d data) checkSize() error {
	var blocks int
	var bytes topologies.Size
	for _, text := range d.texts {
		blocks += text.Blocks()
		for i := range text.Blocks() {
			bytes += topologies.Size(text.Size(i))
		}
	}
	if blocks > maxBlocks || bytes > maxBytes {
		return fmt.Errorf("the data is %d blocks and %.1f GiB, and containers take at most %d and %v; use a smaller --scale, less data, or `rundata sim`",
			blocks, float64(bytes)/(1<<30), maxBlocks, maxBytes)
	}
	return nil
}

func (d data) path(block core.BlockID) string {
	return fmt.Sprintf("%s/%s/block%d", dataFolder, workloads.DataSetName(block.Set), block.Index)
}

// homes returns the node that each block starts on.
func (d data) homes() map[core.BlockID]int {
	homes := map[core.BlockID]int{}
	for set, blocks := range d.plan.Sets {
		for i, block := range blocks.Blocks {
			homes[core.BlockID{Set: set, Index: i}] = block.Home
		}
	}
	return homes
}
