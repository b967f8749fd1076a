package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/edgeagent/pace"
	"rundata/orchestrator/core"
	"rundata/topologies"
)

// sending is a block sent at a time to a task that reads it at a speed. Sizes are megabytes.
type sending struct {
	at          float64
	from, to    int
	size, speed float64
}

// lastBatch is what a task has left to read when its block has arrived, at the least.
func (x sending) lastBatch() float64 { return min(x.size, batchSize/1e6) / x.speed }

// cluster has nodes whose links carry so many megabytes of payload a second.
func cluster(rates ...float64) (t topologies.Topology) {
	for _, rate := range rates {
		t.Nodes = append(t.Nodes, topologies.Node{Link: topologies.Symmetric(topologies.Rate(rate * 1e6 * 1514 / 1448))})
	}
	return t
}

// change gives a node's link a new rate both ways or, with a rate of 0, drops its transfers.
type change struct {
	at   float64
	node int
	rate float64
}

// drops picks the transfers from and to the node. In the second half of each second it
// picks some others too, as a reducer loses all its transfers with one of its sources.
func (c change) drops(i int, x sending) bool {
	_, fraction := math.Modf(c.at)
	return x.from == c.node || x.to == c.node || fraction > 0.5 && i%3 == 0
}

// carry returns when each task ends or, for one that was dropped, minus the
// megabytes that it missed. Transfers and changes are in order of time.
func carry(n network, transfers []sending, changes ...change) []float64 {
	ends, now := make([]float64, len(transfers)), 0.0
	moveTo := func(limit float64) {
		for limit > now && n.next() < limit {
			x, read := n.deliver()
			ends[x.task.id] = read
		}
		now = limit
	}
	changeUntil := func(limit float64) {
		for ; len(changes) > 0 && changes[0].at <= limit; changes = changes[1:] {
			c := changes[0]
			if moveTo(c.at); c.rate > 0 {
				link := cluster(c.rate).Nodes[0].Link
				n.setRates(now, core.NodeID(c.node), link.Up, link.Down)
				continue
			}
			chosen := func(x *transfer) bool { return c.drops(int(x.task.id), transfers[x.task.id]) }
			for _, x := range n.sever(now, chosen) {
				ends[x.task.id] = -x.missing / 1e6
			}
		}
		moveTo(limit)
	}
	for i, x := range transfers {
		changeUntil(x.at)
		t := &transfer{task: &task{id: core.TaskID(i)}, bytes: int64(x.size * 1e6), compute: x.size / x.speed}
		t.from, t.to = core.NodeID(x.from), core.NodeID(x.to)
		t.value = t
		n.send(now, t)
	}
	changeUntil(never)
	return ends
}

func TestFluidAgainstCasesWorkedByHand(t *testing.T) {
	const fast = 1e9
	for name, c := range map[string]struct {
		rates     []float64
		transfers []sending
		want      []float64
	}{
		"the narrower link limits": {[]float64{2, 5}, []sending{{0, 1, 0, 10, fast}}, []float64{5}},
		"a slow reader limits":     {[]float64{2, 5}, []sending{{0, 1, 0, 10, 1}}, []float64{10}},
		"directions are apart":     {[]float64{2, 2}, []sending{{0, 1, 0, 10, fast}, {0, 0, 1, 10, fast}}, []float64{5, 5}},
		// 4 alone, 6 each at half the rate, and the second's last 4 alone.
		"a later block slows an earlier": {[]float64{9, 2}, []sending{{0, 1, 0, 10, fast}, {2, 1, 0, 10, fast}}, []float64{8, 10}},
		// The first is held to 1, so the others get 4.5 each and not a third of 10.
		"what one cannot use goes to others": {
			[]float64{10, 1, 8, 8}, []sending{{0, 1, 0, 9, fast}, {0, 2, 0, 9, fast}, {0, 3, 0, 9, fast}}, []float64{9, 2, 2},
		},
		// Node 3's link gives its two senders 1 each, which leaves node 1 a rate of 3 towards node 0.
		"a bottleneck two links away": {
			[]float64{10, 4, 4, 2}, []sending{{0, 1, 0, 6, fast}, {0, 1, 3, 6, fast}, {0, 2, 3, 6, fast}}, []float64{2, 6, 6},
		},
		// The first has 4 of 12 after 2 s, and reads the rest at 3 though they come at 4.
		// The longer of its transfer and its reading would be 4 s.
		"a reader cannot make up for starving": {[]float64{4, 9}, []sending{{0, 1, 0, 12, 3}, {0, 1, 0, 4, fast}}, []float64{2 + 8.0/3, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			for i, end := range carry(newFluid(cluster(c.rates...)), c.transfers) {
				assert.InDelta(t, c.want[i]+c.transfers[i].lastBatch(), end, 1e-9, "transfer %d", i)
			}
		})
	}
}

// The agent's own pacer, fed the batches of the last case above, must end where the simulator does.
func TestOverlapIsTheAgents(t *testing.T) {
	const size, speed = 12e6, 3e6
	pacer := pace.New(speed, 1)
	for read := 0; read < size; {
		batch := min(batchSize, size-read)
		read += batch
		arrived := min(float64(read)/2e6, 2+(float64(read)-4e6)/4e6) // 2 MB/s for 2 s, and then 4
		pacer.Count(batch, time.Duration(arrived*float64(time.Second)))
	}
	ends := carry(newFluid(cluster(4, 9)), []sending{{0, 1, 0, 12, 3}, {0, 1, 0, 4, 1e9}})
	assert.InDelta(t, pacer.Due().Seconds(), ends[0], batchSize/speed/2)
}

// fairRates is progressive filling, from nothing.
func fairRates(rates []float64, transfers []sending, active []int) map[int]float64 {
	left, fair := slices.Concat(rates, rates), map[int]float64{}
	links := func(i int) []int { return []int{transfers[i].from, len(rates) + transfers[i].to} }
	for len(fair) < len(active) {
		users := make([][]int, len(left))
		for _, i := range active {
			if _, fixed := fair[i]; !fixed {
				for _, l := range links(i) {
					users[l] = append(users[l], i)
				}
			}
		}
		tightest, share := 0, never
		for l := range left {
			if len(users[l]) > 0 && left[l]/float64(len(users[l])) < share {
				tightest, share = l, left[l]/float64(len(users[l]))
			}
		}
		for _, i := range users[tightest] {
			fair[i] = share
			for _, l := range links(i) {
				left[l] -= share
			}
		}
	}
	return fair
}

// carryNaively follows every transfer and every reader through every interval.
func carryNaively(rates []float64, transfers []sending, changes []change) []float64 {
	ends, arrived, read := make([]float64, len(transfers)), make([]float64, len(transfers)), make([]float64, len(transfers))
	var active []int
	for now, sent := 0.0, 0; sent < len(transfers) || len(active) > 0; {
		fair, step := fairRates(rates, transfers, active), never
		if sent < len(transfers) {
			step = max(0, transfers[sent].at-now)
		}
		if len(changes) > 0 {
			step = min(step, max(0, changes[0].at-now))
		}
		for _, i := range active {
			step = min(step, (transfers[i].size-arrived[i])/fair[i])
		}
		now += step
		active = slices.DeleteFunc(active, func(i int) bool {
			x := transfers[i]
			arrived[i] += fair[i] * step
			read[i] = min(arrived[i], read[i]+x.speed*step)
			ends[i] = now + (x.size-read[i])/x.speed + x.lastBatch()
			return arrived[i] > x.size-1e-10
		})
		for ; len(changes) > 0 && changes[0].at <= now; changes = changes[1:] {
			c := changes[0]
			if c.rate > 0 {
				rates[c.node] = c.rate
				continue
			}
			active = slices.DeleteFunc(active, func(i int) bool {
				x := transfers[i]
				ends[i] = arrived[i] - x.size
				return c.drops(i, x)
			})
		}
		for ; sent < len(transfers) && transfers[sent].at <= now; sent++ {
			active = append(active, sent)
		}
	}
	return ends
}

func TestFluidAgainstANaiveReference(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Half of the cases use whole numbers, which make many bottlenecks and times equal.
		draw := func(most int) float64 {
			if seed%2 == 0 {
				return float64(1 + random.IntN(most))
			}
			return float64(8+random.IntN(64*most)) / 64
		}
		rates := []float64{draw(20)}
		for range 1 + random.IntN(9) {
			rates = append(rates, draw(4))
		}
		transfers, now := make([]sending, 1+random.IntN(70)), 0.0
		for i := range transfers {
			if random.IntN(3) == 0 {
				now += draw(3)
			}
			x := sending{at: now, from: 1 + random.IntN(len(rates)-1), size: draw(5), speed: draw(4) / 2}
			// A third of the cases send only to the datacenter, as most policies do.
			if seed%3 != 0 && random.IntN(2) == 0 {
				x.from = random.IntN(len(rates))
				x.to = (x.from + 1 + random.IntN(len(rates)-1)) % len(rates)
			}
			transfers[i] = x
		}
		// Changes avoid round times, where it would be rounding that decides if a block had arrived.
		var changes []change
		for at := random.Float64(); seed%5 > 1 && at < now+20; at += 4 * random.Float64() {
			changes = append(changes, change{at, random.IntN(len(rates)), draw(6) * float64(min(1, random.IntN(5)))})
		}
		// Some cases pause links, all of which resume in the end.
		if seed%10 == 9 {
			for i := 0; i < len(changes); i += 2 {
				changes[i].rate = float64(topologies.Paused.Payload()) / 1e6
			}
			for node := range rates {
				changes = append(changes, change{now + 21.3, node, draw(6)})
			}
		}
		n := newFluid(cluster(rates...))
		require.InDeltaSlice(t, carryNaively(rates, transfers, changes), carry(n, transfers, changes...), 1e-6, "seed %d", seed)
		require.Empty(t, n.bundles, "seed %d", seed)
	}
}

func TestReservedAgainstCasesWorkedByHand(t *testing.T) {
	for name, c := range map[string]struct {
		rates     []float64
		transfers []sending
		want      []float64
	}{
		"N·σ and then e": {[]float64{99, 2}, []sending{{0, 1, 0, 10, 5}, {0, 1, 0, 10, 1}}, []float64{12, 20}},
		"senders share the receiver equally": {
			[]float64{4, 1, 9}, []sending{{0, 1, 0, 10, 10}, {0, 2, 0, 10, 10}}, []float64{11, 6},
		},
		"an earlier block slows a later, and not the reverse": {
			[]float64{99, 2}, []sending{{0, 1, 0, 10, 10}, {4, 1, 0, 10, 10}, {20, 1, 0, 10, 10}}, []float64{6, 15, 26},
		},
	} {
		assert.InDeltaSlice(t, c.want, carry(newReserved(cluster(c.rates...)), c.transfers), 1e-9, name)
	}
}

func TestReservedKeepsItsWordUntilALinkIsCut(t *testing.T) {
	transfers := []sending{{0, 1, 0, 10, 10}, {0, 2, 0, 10, 10}, {6, 1, 0, 10, 10}, {6, 2, 0, 10, 10}}
	ends := carry(newReserved(cluster(99, 2, 1)), transfers, change{1, 1, 5}, change{4, 2, 0})
	// The block that was dropped with 6 MB to go no longer halves the rate of the next.
	assert.InDeltaSlice(t, []float64{6, -6, 9, 17}, ends, 1e-9)
}

// BenchmarkFullLink keeps the datacenter's link full, with some edges held back by their own.
func BenchmarkFullLink(b *testing.B) {
	for _, edges := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(2*edges, "_transfers"), func(b *testing.B) {
			random, rates := rand.New(rand.NewPCG(1, 2)), []float64{20 * float64(edges)}
			for range edges {
				rates = append(rates, 20+30*random.Float64())
			}
			n := newFluid(cluster(rates...))
			send := func(t *transfer) {
				*t = transfer{bytes: 64e6 + random.Int64N(64e6), compute: 1 + 20*random.Float64()}
				t.from = core.NodeID(1 + random.IntN(edges))
				t.value = t
				n.send(n.now, t)
			}
			for range 2 * edges {
				send(new(transfer))
			}
			for n.next(); b.Loop(); n.next() {
				t, _ := n.deliver()
				send(t)
			}
		})
	}
}
