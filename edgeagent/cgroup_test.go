//go:build linux

package edgeagent

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"

	"rundata/topologies"
)

func TestCgroupLimits(t *testing.T) {
	for name, test := range map[string]struct {
		files  map[string]string
		cores  float64
		memory topologies.Size
	}{
		"version 2":            {map[string]string{"cpu.max": "61000 100000\n", "memory.max": "536870912\n"}, 0.61, 512 << 20},
		"version 2, unlimited": {map[string]string{"cpu.max": "max 100000\n", "memory.max": "max\n"}, 0, 0},
		"version 1": {map[string]string{
			"cpu/cpu.cfs_quota_us": "206000\n", "cpu/cpu.cfs_period_us": "100000\n", "memory/memory.limit_in_bytes": "1073741824\n",
		}, 2.06, 1 << 30},
		"version 1, unlimited": {map[string]string{
			"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n", "memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, 0, 0},
		"no controllers": {},
	} {
		cgroup := fstest.MapFS{}
		for path, text := range test.files {
			cgroup[path] = &fstest.MapFile{Data: []byte(text)}
		}
		cores, memory := cgroupLimits(cgroup)
		assert.InDelta(t, test.cores, cores, 1e-9, name)
		assert.Equal(t, test.memory, memory, name)
	}
}

func TestThrottledTimeInBothVersions(t *testing.T) {
	for path, text := range map[string]string{
		"cpu.stat":     "usage_usec 9\nnr_throttled 4\nthrottled_usec 1500000\nnr_bursts 0\n",
		"cpu/cpu.stat": "nr_periods 9\nnr_throttled 4\nthrottled_time 1500000000\n",
	} {
		assert.Equal(t, 1500*time.Millisecond, throttled(fstest.MapFS{path: {Data: []byte(text)}}), path)
	}
}
