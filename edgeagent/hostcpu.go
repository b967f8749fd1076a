//go:build linux

package edgeagent

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"

	"rundata/edgeagent/api"
)

// HostCPU reads /proc/stat, which in a container is still the whole machine's.
func (a *Agent) HostCPU(_ api.Nothing, cpu *api.HostCPU) error {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return err
	}
	stat, err := proc.Stat()
	if err != nil {
		return fmt.Errorf("read the host's CPU time: %w", err)
	}
	all := stat.CPUTotal
	duration := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	*cpu = api.HostCPU{
		Total:  duration(all.User + all.Nice + all.System + all.Idle + all.Iowait + all.IRQ + all.SoftIRQ + all.Steal),
		Idle:   duration(all.Idle + all.Iowait),
		Stolen: duration(all.Steal),
	}
	return nil
}
