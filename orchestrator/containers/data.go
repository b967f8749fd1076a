package containers

import (
	"fmt"

	"rundata/orchestrator/core"
	"rundata/workloads"
	"rundata/workloads/corpus"
)

// dataFolder is where in HDFS the data sets are.
const dataFolder = "/data"

// data is a trial's plan with the text of its blocks.
type data struct {
	plan workloads.Plan
	// texts holds each data set's.
	texts []text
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
		scenario.Data.Blocks, scenario.Scale, scenario.Published = given.Blocks(), 1, nil
		d := data{plan: scenario.Plan(), scale: 1}
		for _, set := range d.plan.Sets {
			for i := range set.Blocks {
				set.Blocks[i].Bytes = given.Size(i)
			}
			d.texts = append(d.texts, text{Corpus: given})
		}
		return d, nil
	}
	size, err := scenario.ScaledBlockSize()
	if err != nil {
		return data{}, err
	}
	d := data{plan: scenario.Plan(), scale: float64(size) / float64(scenario.Data.BlockSize)}
	for i, set := range d.plan.Sets {
		id := identity{seed: scenario.Seed<<24 + uint64(i), blocks: len(set.Blocks), blockSize: size}
		d.texts = append(d.texts, text{corpus.Generate(id.seed, id.blocks, id.blockSize), id})
	}
	return d, nil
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
