//go:build linux

package edgeagent

import (
	"fmt"
	"io/fs"
	"strings"
	"time"

	"rundata/topologies"
)

// cgroupLimits reads the container's CPU quota and memory limit, in either
// version of cgroups. The engine's own word will not do: it drops a limit that
// it cannot enforce with only a warning.
func cgroupLimits(cgroup fs.FS) (cores float64, memory topologies.Size) {
	// A file that is absent, or says "max", leaves its numbers at 0.
	scan := func(name string, numbers ...any) {
		text, _ := fs.ReadFile(cgroup, name)
		_, _ = fmt.Sscan(string(text), numbers...)
	}
	var quota, period float64
	scan("cpu.max", &quota, &period)
	scan("memory.max", &memory)
	scan("cpu/cpu.cfs_quota_us", &quota)
	scan("cpu/cpu.cfs_period_us", &period)
	scan("memory/memory.limit_in_bytes", &memory)
	if quota > 0 && period > 0 {
		cores = quota / period
	}
	if memory > 1<<62 { // version 1's way of saying none
		memory = 0
	}
	return cores, memory
}

// throttled is how long the container has stood at its CPU quota, summed over the host's cores.
func throttled(cgroup fs.FS) time.Duration {
	read := func(name, key string) (number int64) {
		text, _ := fs.ReadFile(cgroup, name)
		_, after, _ := strings.Cut(string(text), key)
		_, _ = fmt.Sscan(after, &number)
		return number
	}
	return time.Duration(1000*read("cpu.stat", "throttled_usec") + read("cpu/cpu.stat", "throttled_time"))
}
