package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"rundata/edgeagent/api"
	"rundata/testbed/image"
	"rundata/topologies"
)

// Finding is one thing that the testbed needs of its host.
type Finding struct {
	Subject string `json:"subject"`
	OK      bool   `json:"ok"`
	// Detail is what was found or, if it will not do, how to mend it.
	Detail string `json:"detail"`
}

// Doctor says whether this host can run a topology, stopping at the first thing
// that it lacks. It builds the image, since only a container can try the kernel.
func Doctor(ctx context.Context, topology topologies.Topology, phase func(string)) []Finding {
	var findings []Finding
	note := func(subject, detail string, err error) bool {
		if err != nil {
			detail = err.Error()
		}
		findings = append(findings, Finding{Subject: subject, OK: err == nil, Detail: detail})
		return err == nil
	}
	t, err := Connect(ctx, "doctor-"+rand.Text()[:8], phase)
	if err != nil {
		note("Docker engine", "", err)
		return findings
	}
	defer t.Close()
	host, err := t.docker.Host(ctx)
	if !note("Docker engine", fmt.Sprintf("version %s on %s/%s, kernel %s", host.Version, host.OS, host.Arch, host.Kernel), err) {
		return findings
	}
	if !note("Host", fmt.Sprintf("%d cores and %.1f GiB, enough for topology %s", host.Cores, float64(host.Memory)/(1<<30), topology.Name), suits(host, topology)) {
		return findings
	}
	node, impaired := topology.Impaired()
	if !impaired {
		node = topology.Edges()[0]
	}
	tag, err := t.ensureImage(ctx)
	if note("Image", tag, err) {
		note("Kernel", "shapes links both ways, and enforces CPU quotas and memory limits", t.tryLimits(ctx, node, tag))
	}
	return findings
}

func (t *Testbed) ensureImage(ctx context.Context) (string, error) {
	return image.Ensure(ctx, t.docker, func() { t.phase("Building the image, which takes a minute or two, once") })
}

// tryLimits applies a node's limits to one container with no daemons.
func (t *Testbed) tryLimits(ctx context.Context, node topologies.Node, tag string) (err error) {
	if err := t.createNetwork(ctx); err != nil {
		return err
	}
	c := &Cluster{testbed: t, Agents: make([]*api.Client, 1), members: []member{{Nodes: 1, Node: node, Image: tag}}}
	defer func() { err = errors.Join(err, c.Close(ctx)) }()
	if err := c.startContainer(ctx, 0); err != nil {
		return err
	}
	_, err = c.limit(ctx, 0, node, DefaultSpeed)
	return err
}
