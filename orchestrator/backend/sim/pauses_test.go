package sim

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rundata/orchestrator/core"
	"rundata/orchestrator/experiment"
	"rundata/orchestrator/results"
)

func TestAPausedLinkPassesNothingInEitherModel(t *testing.T) {
	for model, unpaused := range map[string]float64{"real": 10 + batchSize/7.24e6, "paper": 12} {
		for events, delay := range map[string]float64{
			"{at: 4s, link: edge1, up: 0bit/s}, {at: 7s, link: edge1, up: 1.514MB/s}":                                                 3,
			"{at: 0s, link: edge1, up: 0bit/s}, {at: 7s, link: edge1, up: 1.514MB/s}":                                                 7,
			"{at: 4s, link: master, down: 0bit/s}, {at: 7s, link: master, down: 1GB/s}":                                               3,
			"{at: 4s, link: edge1, down: 0bit/s}":                                                                                     0,
			"{at: 4s, link: edge1, up: 0bit/s}, {at: 7s, link: edge1, up: 0.757MB/s}":                                                 9,
			"{at: 4s, link: edge1, up: 0bit/s}, {at: 5s, cut: edge1}, {at: 6s, restore: edge1}, {at: 7s, link: edge1, up: 1.514MB/s}": 7,
		} {
			run := results.Summarise(simulate(t, "smoke", "aggregation", append(oneBlock, "model="+model, "events=["+events+"]")...))
			assert.InDelta(t, unpaused+delay, run.MeanJCT, 1e-5, "%s: %s", model, events)
			assert.InDelta(t, 14.48e6*(1+0.4*float64(run.Interruptions)), run.WANBytes, 1, "%s: %s", model, events)
		}
	}
}

func TestAJobGivesUpOnALinkThatStaysPaused(t *testing.T) {
	for _, model := range []string{"model=real", "model=paper"} {
		for event, want := range map[string]string{
			"{at: 0s, link: edge1, rate: 0Mbit/s}":  "the link from edge1 stays at a rate of zero",
			"{at: 4s, link: master, rate: 0Mbit/s}": "the link to master stays at a rate of zero",
		} {
			trials := trialsOf(t, experiment.Request{
				Scenarios: []string{"smoke"}, Policies: []string{"aggregation"}, Overrides: append(oneBlock, model, "events=["+event+"]"),
			})
			_, err := Run(t.Context(), trials[0])
			require.ErrorIs(t, err, core.ErrUnreachable)
			require.ErrorContains(t, err, want)
		}

		// A task whose block has arrived needs the link no more, however long it computes.
		slow := slices.Concat(oneBlock, []string{model, "workload.speed=14.48kB/s", "events=[{at: 20s, link: edge1, rate: 0Mbit/s}]"})
		assert.InDelta(t, 1005, simulate(t, "smoke", "aggregation", slow...).Jobs[0].Time(), 6)
	}
}

func TestEveryPolicyRecoversFromAPause(t *testing.T) {
	// The first job meets a pause half way, and the second arrives in one. The last two meet none.
	const events = `[{at: 3s, link: edge1, rate: 0bit/s}, {at: 20s, link: edge1, rate: 15Mbit/s},
		{at: 199s, link: edge2, rate: 0bit/s}, {at: 199s, link: master, rate: 0bit/s},
		{at: 210s, link: master, rate: 200Mbit/s}, {at: 216s, link: edge2, rate: 15Mbit/s}]`
	const pause = 17
	for _, name := range []string{"delay", "aggregation+", "flutter", "flutter+", "frequency+:threshold=1", "localopt", "rundata", "rundata:extra=slack", "headroom"} {
		for _, model := range []string{"model=real", "model=paper"} {
			jobs := "jobs={count: 4, arrival: fixed, gap: 200s}"
			plain := simulate(t, "paper-high", name, model, jobs).Jobs
			paused := simulate(t, "paper-high", name, model, jobs, "events="+events).Jobs
			for i, job := range paused {
				// A policy that sees a link paused may keep every task on its edge, which takes 48 s.
				assert.LessOrEqual(t, job.Time(), max(48, plain[i].Time())+pause+1e-3, "%s, %s, job %d", name, model, i)
			}
			// A policy that keeps blocks may be a job behind with that.
			assert.LessOrEqual(t, paused[3].Time(), max(plain[2].Time(), plain[3].Time())+2, "%s, %s", name, model)
		}
	}
}
