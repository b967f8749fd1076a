package headroom

import "rundata/orchestrator/policy"

// remembered is how many recent jobs the policy's forecasts rest on.
const remembered = 64

// history is what the jobs so far say about those to come.
type history struct {
	jobs, rereads int
	// firstJobs is how many arrived together at the start.
	firstJobs int
	// lastRead is by data set.
	lastRead map[int]float64
	// gaps holds the latest times between two reads of one set.
	gaps []float64

	idle    float64
	sampled bool
}

// record notes the arrival of the job that the task belongs to.
func (h *history) record(t *policy.Task, state *policy.State) {
	now := state.Now
	if h.lastRead == nil {
		h.lastRead, h.firstJobs = map[int]float64{}, len(state.Arrivals)
	}
	if t.Accesses > 0 {
		h.rereads++
	}
	if last, read := h.lastRead[t.DataSet]; read {
		h.gaps = append(h.gaps[max(0, len(h.gaps)+1-remembered):], now-last)
	}
	h.jobs++
	h.lastRead[t.DataSet] = now
}

// expectsReuse reports whether a task's block is likely to be read again. The
// first job could not have come back to anything, and gets the benefit of the
// doubt. So do those that arrive with it, such as its parallel stages.
func (h *history) expectsReuse(t *policy.Task) bool {
	return t.Accesses > 0 || h.jobs <= max(1, h.firstJobs) || !h.reuseIsRare()
}

func (h *history) reuseIsRare() bool { return float64(h.rereads) < rareReuse*float64(h.jobs) }

// overlap is how much of the next span seconds is expected to be left when a set is next read.
func (h *history) overlap(span float64) float64 {
	total := 0.0
	for _, gap := range h.gaps {
		total += max(0, span-gap)
	}
	return total / float64(max(1, len(h.gaps)))
}

// usualIdle takes in how many slots a job found idle in the datacenter, and returns the recent mean.
func (h *history) usualIdle(found float64) float64 {
	if !h.sampled {
		h.idle, h.sampled = found, true
	}
	h.idle += (found - h.idle) / float64(min(max(1, h.jobs), remembered))
	return h.idle
}
