//go:build linux

package edgeagent

import (
	"context"
	"errors"
	"fmt"
	"os"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"rundata/edgeagent/api"
	"rundata/edgeagent/shuffle"
	"rundata/workloads/wordcount"
	"rundata/workloads/work"
)

// restartShuffle drops every output and transfer, and serves anew. The caller holds a.mu.
func (a *Agent) restartShuffle() error {
	if a.stopShuffle != nil {
		a.stopShuffle()
	}
	config := shuffle.Config{
		Name:       a.self.Name,
		Servers:    map[string]string{},
		Folder:     spillDir,
		TableBytes: tableBytes(len(a.slots)),
		Argv:       func(command string) []string { return work.Spec{Command: command}.Argv() },
	}
	for _, peer := range a.peers {
		config.Servers[peer.Name] = onPort(peer, shuffle.Port)
	}
	node := shuffle.NewNode(config)
	a.shuffle = node

	listener, err := a.takePort(onPort(a.self, shuffle.Port))
	if err != nil {
		return fmt.Errorf("serve outputs: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go node.Serve(ctx, listener)
	a.stopShuffle = func() {
		cancel()
		listener.Close() // at once, for the next to have its port
		node.DropAll()
	}
	return nil
}

// tableBytes is a reducer's share of the node's memory. One may use several times
// that: it has up to two tables, a sorted copy of each, and garbage.
func tableBytes(slots int) int {
	const (
		partOfMemory = 32
		least, most  = 1 << 20, 64 << 20
	)
	_, memory := cgroupLimits(os.DirFS("/sys/fs/cgroup"))
	return min(most, max(least, int(memory)/partOfMemory/max(1, slots)))
}

// shuffleNode is nil before the first Prepare.
func (a *Agent) shuffleNode() *shuffle.Node {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.shuffle
}

// DropOutputs deletes outputs.
func (a *Agent) DropOutputs(_ context.Context, tasks *api.TaskRefs) (*emptypb.Empty, error) {
	if node := a.shuffleNode(); node != nil {
		node.Drop(tasks.Ids)
	}
	return &emptypb.Empty{}, nil
}

// Reduce runs reducers. As with Run, one that fails has a result, unless it could not start.
func (a *Agent) Reduce(stream api.Agent_ReduceServer) error {
	fetched := func(after *durationpb.Duration) {
		// A failure ends the stream, and so stops the reducer.
		_ = stream.Send(&api.ReducerUpdate{Update: &api.ReducerUpdate_Fetched{Fetched: after}})
	}
	return api.ServeStoppable(stream, func(ctx context.Context, request *api.Reducer) (*api.ReducerUpdate, error) {
		if len(a.peers) > api.MaxShuffleNodes {
			return nil, fmt.Errorf("reducers run on at most %d nodes, and there are %d", api.MaxShuffleNodes, len(a.peers))
		}
		slot, err := a.occupy(request.Slot)
		if err != nil {
			return nil, err
		}
		defer slot.busy.Unlock()
		result, err := a.reduce(ctx, request, fetched)
		result.Error = errorText(err)
		return &api.ReducerUpdate{Update: &api.ReducerUpdate_Result{Result: result}}, nil
	})
}

// reduce writes any counts straight to their file, as a reducer's need not fit in memory.
func (a *Agent) reduce(
	ctx context.Context, request *api.Reducer, fetched func(*durationpb.Duration),
) (*api.ReducerResult, error) {
	if !request.KeepCounts {
		return a.shuffleNode().Reduce(ctx, request, fetched, func([]byte, uint64) {})
	}
	a.unsavedCounts.Delete(request.Id)
	file, err := os.Create(countsFile(request.Id))
	if err != nil {
		return &api.ReducerResult{}, err
	}
	counts := wordcount.NewEncoder(file)
	result, err := a.shuffleNode().Reduce(ctx, request, fetched, counts.Add)
	if err = errors.Join(err, counts.Close(), file.Close()); err != nil {
		_ = os.Remove(file.Name()) // half of the counts must not pass for all
	}
	return result, err
}
