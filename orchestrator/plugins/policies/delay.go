package policies

import (
	"slices"

	"rundata/orchestrator/policy"
)

func delayOptions() []policy.Option {
	return []policy.Option{
		{Name: "wait", Default: "3s",
			Help: "How long a job goes without a local launch before it takes other slots"},
		{Name: "to", Default: "any", Values: []string{"any", "dc"},
			Help: "Whose slots it then takes: any node's, or only the datacenter's"},
	}
}

// delay is delay scheduling as Spark 1.3 does it in standalone mode, which knows no racks.
type delay struct {
	seed           uint64
	wait           float64
	datacenterOnly bool

	cluster cluster
	// timers has an entry for each job with unplaced tasks, in order of job.
	timers, spareTimers []timer
	offers              offers
}

type timer struct {
	job     int
	runsOut float64
}

func newDelay(setup policy.Setup, options *policy.Options) policy.Policy {
	return &delay{seed: setup.Seed, wait: options.Seconds("wait"), datacenterOnly: options.Choice("to") == "dc"}
}

func (d *delay) Decide(s *policy.State) (policy.Decision, error) {
	d.cluster.begin(s)
	defer d.cluster.end()
	d.offers.listed = false

	var decision policy.Decision
	running := d.timers
	d.timers, d.spareTimers = d.spareTimers[:0], running
	for job := range policy.ByJob(s.Tasks) {
		t := timer{job: job[0].Job, runsOut: s.Now + d.wait}
		for len(running) > 0 && running[0].job < t.job {
			running = running[1:]
		}
		before := len(decision.Placements)
		decision.Placements = d.launchLocal(job, decision.Placements)
		if len(decision.Placements) == before && len(running) > 0 && running[0].job == t.job {
			t = running[0]
		}
		// A remote launch leaves the timer run out, as in Spark.
		if t.runsOut <= s.Now {
			decision.Placements = d.launchRemote(job, decision.Placements, before)
		}
		if len(decision.Placements)-before == len(job) {
			continue
		}
		d.timers = append(d.timers, t)
		if t.runsOut > s.Now && (decision.WakeAt == 0 || t.runsOut < decision.WakeAt) {
			decision.WakeAt = t.runsOut
		}
	}
	return decision, nil
}

func (d *delay) launchLocal(job []policy.Task, placed []policy.Placement) []policy.Placement {
	for i := range job {
		t := &job[i]
		if node := t.LocalNode(); d.cluster.idle(node) > 0 && readable(d.cluster.state, node) {
			placed = append(placed, d.cluster.start(t, node, reasonLocal))
		}
	}
	return placed
}

// launchRemote gives idle slots to the job's waiting tasks, in order.
// placed[from:] are the job's local launches of this call.
func (d *delay) launchRemote(job []policy.Task, placed []policy.Placement, from int) []policy.Placement {
	local := placed[from:]
	d.offers.open(&d.cluster, d.datacenterOnly)
	for i := range job {
		t := &job[i]
		if len(local) > 0 && local[0].Task == t.ID {
			local = local[1:]
			continue
		}
		if !readable(d.cluster.state, t.LocalNode()) {
			continue
		}
		node, ok := d.offers.next(&d.cluster, policy.Draw(d.seed, t.Job, t.ID))
		if !ok {
			break
		}
		placed = append(placed, d.cluster.start(t, node, "waited too long"))
	}
	return placed
}

// offers hands out idle slots as Spark does: in rounds, one slot from each
// node in a round, with the nodes in random order.
type offers struct {
	listed bool
	nodes  []int
	// nodes[:offered] have had their turn in this round.
	offered int
}

// open starts a job's first round. It is the one step that looks at every
// node, so it does that at most once a call.
func (o *offers) open(c *cluster, datacenterOnly bool) {
	if !o.listed {
		o.listed, o.nodes = true, o.nodes[:0]
		candidates := len(c.state.Nodes)
		if datacenterOnly {
			candidates = policy.Datacenter + 1
		}
		for node := range candidates {
			if c.idle(node) > 0 {
				o.nodes = append(o.nodes, node)
			}
		}
	}
	o.newRound(c)
}

func (o *offers) newRound(c *cluster) {
	o.nodes = slices.DeleteFunc(o.nodes, func(node int) bool { return c.idle(node) == 0 })
	o.offered = 0
}

// next is one step of a Fisher–Yates shuffle, by a draw in [0, 1).
func (o *offers) next(c *cluster, draw float64) (node int, ok bool) {
	if o.offered == len(o.nodes) {
		o.newRound(c)
	}
	left := o.nodes[o.offered:]
	if len(left) == 0 {
		return 0, false
	}
	pick := int(draw * float64(len(left)))
	left[0], left[pick] = left[pick], left[0]
	o.offered++
	return left[0], true
}
