package verdict

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var quiet = Evidence{SlotLag: 0.004, LinkReached: 0.999, WorstLink: "edge3", ArrivalLag: 0.001, SpareCPU: 0.6, SlowMotion: 1}

func TestAQuietHostIsFaithful(t *testing.T) {
	v := Judge(quiet)
	assert.True(t, v.Faithful())
	assert.Empty(t, v.String())
}

func TestEachFaultAloneIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Evidence){
		"tasks ran 3.0% behind their pace; run with --slow-motion 3": func(e *Evidence) { e.SlotLag = 0.03 },
		"the link of edge3 reached 80% of its rate":                  func(e *Evidence) { e.LinkReached = 0.8 },
		"delays made up 8.0%":                                        func(e *Evidence) { e.JobLag = 0.08 },
		"came late by 10.0%":                                         func(e *Evidence) { e.ArrivalLag = 0.1 },
		"2% of its CPU to spare; stop other work on the host, or run with --slow-motion 6": func(e *Evidence) { e.SpareCPU, e.SlowMotion = 0.02, 3 },
		"other virtual machines took 20%":                                                  func(e *Evidence) { e.StolenCPU = 0.2 },
		"policy's own time to 9.0% of the jobs'; run with --slow-motion 8":                 func(e *Evidence) { e.DecisionLag = 0.09 },
		"edge2 stood at its CPU quota for 30%":                                             func(e *Evidence) { e.Throttled, e.MostThrottled = 0.3, "edge2" },
		"no --slow-motion would be enough":                                                 func(e *Evidence) { e.SlotLag = 2 },
		"did not plan this: edge1: lost":                                                   func(e *Evidence) { e.LostNodes = []string{"edge1: lost"} },
		"host beta had 2% of its CPU":                                                      func(e *Evidence) { e.SetHosts([]Host{{"alpha", 0.9, 0}, {"beta", 0.02, 0}}) },
		"20% of host beta's CPU":                                                           func(e *Evidence) { e.SetHosts([]Host{{"alpha", 0.5, 0}, {"beta", 0.9, 0.2}}) },
		"from b and c to a carried 22 Mbit/s, and its links could send 100; run with --slow-motion 5": func(e *Evidence) {
			e.Routes = []Route{{[]string{"b"}, []string{"a"}, 20, 22}, {[]string{"b", "c"}, []string{"a"}, 100, 22}}
		},
		"dropped 3 packets":          func(e *Evidence) { e.Drops = 3 },
		"2 tasks failed":             func(e *Evidence) { e.FailedTasks = 2 },
		"4 kept blocks did not move": func(e *Evidence) { e.FailedMoves = 4 },
	} {
		evidence := quiet
		spoil(&evidence)
		v := Judge(evidence)
		require.Len(t, v.Causes, 1, want)
		assert.False(t, v.Faithful())
		assert.Contains(t, v.String(), want)
	}
}

func TestASaturatedHostIsAdvisedByItsLoad(t *testing.T) {
	saturated := quiet
	saturated.SpareCPU, saturated.SlotLag = 0, 0.45
	assert.Regexp(t, "--slow-motion 3$", Judge(saturated).Advice)
}

func TestSlowMotionAllowsMoreStolenTime(t *testing.T) {
	shared := quiet
	shared.StolenCPU, shared.SlowMotion = 0.15, 2
	assert.False(t, Judge(shared).Faithful())
	shared.SlowMotion = 4
	assert.True(t, Judge(shared).Faithful())
}

func TestSparkIsAllowedTwiceTheLags(t *testing.T) {
	e := quiet
	e.SlotLag, e.JobLag, e.ArrivalLag = 0.039, 0.049, 0.059
	assert.Len(t, Judge(e).Causes, 3)
	e.JVM = &JVM{LongestPause: 0.05, ClassesLoaded: 500}
	assert.Empty(t, Judge(e).Causes)
	e.SlotLag, e.JobLag, e.ArrivalLag = 0.041, 0.051, 0.061
	assert.Len(t, Judge(e).Causes, 3)
}

func TestSlowMotionRemediesAPauseAndNotAColdJVM(t *testing.T) {
	e := quiet
	e.JVM = &JVM{LongestPause: 0.12, MostPaused: "the executor of edge3"}
	assert.Equal(t, "the executor of edge3 stood still for 12.0% of the mean job time; run with --slow-motion 5",
		Judge(e).String())
	e.JVM = &JVM{ClassesLoaded: 501, Coldest: "the driver"}
	assert.Equal(t, "the driver was cold: it loaded 501 classes during the run", Judge(e).String())
	assert.False(t, Judge(e).HostTooSlow)
}
