package containers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"rundata/edgeagent/api"
	"rundata/orchestrator/core"
	"rundata/testbed"
	"rundata/topologies"
	"rundata/workloads/wordcount"
)

// writers is how many blocks are in memory at once on their way to the edges.
const writers = 4

// stage is the data on a cluster. It gives every trial the same start while
// rewriting only the blocks that the last one moved.
type stage struct {
	cluster *testbed.Cluster
	sets    []stagedSet
	places  map[core.BlockID]int // as the NameNode last confirmed them
}

type stagedSet struct {
	identity identity
	// plain is the independent count that jobs are held to.
	plain wordcount.Counts
	// digests holds that count's digest over the first n blocks, for each n that a job reads.
	digests map[int]wordcount.Digest
}

func newStage(ctx context.Context, cluster *testbed.Cluster) (*stage, error) {
	s := &stage{cluster: cluster}
	return s, s.clear(ctx)
}

func (s *stage) master() *api.Client { return s.cluster.Agents[topologies.Master] }

func (s *stage) clear(ctx context.Context) error {
	s.sets, s.places = nil, map[core.BlockID]int{}
	return s.master().RemoveAll(ctx, dataFolder)
}

// forgetPlaces is for after a trial that failed, which may have moved anything.
func (s *stage) forgetPlaces() { clear(s.places) }

// set puts every block on its edge. The bytes go over the agent's stream, not the WAN.
func (s *stage) set(ctx context.Context, d data, phase func(string)) error {
	if !slices.EqualFunc(s.sets, d.texts, stagedSet.holds) {
		phase("Counting the text and placing it on the edges")
		if err := s.clear(ctx); err != nil {
			return err
		}
		for _, text := range d.texts {
			set, err := countPlainly(ctx, text)
			if err != nil {
				return err
			}
			s.sets = append(s.sets, set)
		}
	}

	misplaced := d.homes()
	maps.DeleteFunc(misplaced, func(block core.BlockID, home int) bool { return s.places[block] == home })
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for block, home := range misplaced {
		group.Go(func() error {
			if groupCtx.Err() != nil {
				return context.Cause(groupCtx)
			}
			bytes, err := d.texts[block.Set].Read(block.Index)
			if err != nil {
				return err
			}
			return s.cluster.Agents[home].Put(groupCtx, api.Block{Path: d.path(block), Data: bytes})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	lost, err := s.confirm(ctx, d, misplaced)
	if err == nil && lost > 0 {
		err = fmt.Errorf("HDFS does not have %d of the blocks just written", lost)
	}
	return err
}

func (s stagedSet) holds(text text) bool {
	return s.identity == text.identity && slices.Equal(slices.Sorted(maps.Keys(s.digests)), text.lengths)
}

func countPlainly(ctx context.Context, text text) (stagedSet, error) {
	set := stagedSet{identity: text.identity, plain: wordcount.Counts{}, digests: map[int]wordcount.Digest{}}
	for i := range text.Blocks() {
		if ctx.Err() != nil {
			return stagedSet{}, context.Cause(ctx)
		}
		block, err := text.Read(i)
		if err != nil {
			return stagedSet{}, err
		}
		set.plain.AddPlain(block)
		if slices.Contains(text.lengths, i+1) {
			set.digests[i+1] = set.plain.Digest()
		}
	}
	return set, nil
}

// verifyPlaces checks that HDFS has every block where the run's moves left it,
// and counts those that it does not have at all.
func (s *stage) verifyPlaces(ctx context.Context, d data, moves []core.Move) (lost int, err error) {
	want := d.homes()
	for _, move := range moves {
		if move.Error == "" {
			want[move.Block] = topologies.Master
		}
	}
	return s.confirm(ctx, d, want)
}

// confirm asks the NameNode whether blocks are where they should be.
func (s *stage) confirm(ctx context.Context, d data, want map[core.BlockID]int) (lost int, err error) {
	blocks := slices.Collect(maps.Keys(want))
	paths := make([]string, len(blocks))
	for i, block := range blocks {
		paths[i] = d.path(block)
		delete(s.places, block)
	}
	holders, err := s.master().Locate(ctx, paths)
	if err != nil {
		return 0, err
	}
	for i, block := range blocks {
		switch name := s.cluster.Topology().Nodes[want[block]].Name; holders[i] {
		case name:
			s.places[block] = want[block]
		case "":
			lost++
		default:
			return 0, fmt.Errorf("HDFS has %s on %s, and it should be on %s", paths[i], holders[i], name)
		}
	}
	return lost, nil
}
