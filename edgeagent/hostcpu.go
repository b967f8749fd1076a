//go:build linux

package edgeagent

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"rundata/edgeagent/api"
)

// ReadHostCPU reads /proc/stat, which in a container is still the whole machine's.
func (a *Agent) ReadHostCPU(context.Context, *emptypb.Empty) (*api.HostCPU, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return nil, fmt.Errorf("read the host's CPU time: %w", err)
	}
	all := stat.CPUTotal
	duration := func(seconds float64) *durationpb.Duration {
		return durationpb.New(time.Duration(seconds * float64(time.Second)))
	}
	return &api.HostCPU{
		Total:  duration(all.User + all.Nice + all.System + all.Idle + all.Iowait + all.IRQ + all.SoftIRQ + all.Steal),
		Idle:   duration(all.Idle + all.Iowait),
		Stolen: duration(all.Steal),
	}, nil
}
