package testbed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"rundata/edgeagent/api"
	"rundata/topologies"
)

// answerTimeout is how long an agent may take to show that it is alive.
const answerTimeout = 5 * time.Second

// killScript spares what keeps the container up: its init process and that
// one's first child. It ends once the others have let go of their files.
const killScript = `
shopt -s extglob
while victims=; do
  for process in /proc/!(1|$$|*[!0-9]*); do
    mapfile -d '' words <$process/cmdline && [ "${words[*]}" != 'sleep infinity' ] && victims+=" ${process#/proc/}"
  done 2>/dev/null
  [ "$victims" ] || exit 0
  kill -KILL $victims 2>/dev/null
  sleep 0.01
done`

// Kill ends a node's agent and daemons with SIGKILL. Its disk, address and
// link stay as they are. Calls to its agent fail until Revive.
func (c *Cluster) Kill(ctx context.Context, node int) error {
	m := c.members[node]
	var output bytes.Buffer
	status, err := c.testbed.engineOf(m).Exec(ctx, m.container.ID, []string{"bash", "-c", killScript}, strings.NewReader(""), &output, &output)
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d: %s", status, &output)
	}
	if err != nil {
		return fmt.Errorf("kill %s: %w", m.Node.Name, err)
	}
	return nil
}

// Revive restores a node's link and starts whichever of its agent and daemons
// have died. It leaves the node as Configure does, so none of its tasks may be
// running. It may replace Agents[node], and touches no other node's.
//
// It waits for the NameNode, and a NameNode that starts waits for the DataNodes
// that hold blocks: revive a dead master and dead edges at the same time.
func (c *Cluster) Revive(ctx context.Context, node int) error {
	if err := c.reconnect(ctx, node); err != nil {
		return err
	}
	// A JVM that starts under a quota is slow.
	m := c.members[node]
	if err := c.testbed.engineOf(m).LiftCPUQuota(ctx, m.container.ID); err != nil {
		return fmt.Errorf("%s: %w", m.Node.Name, err)
	}
	if err := c.Agents[node].Revive(ctx); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
		defer cancel()
		cores := c.quota(c.topology.Nodes[node], c.speed)
		return errors.Join(err, c.testbed.engineOf(m).SetCPUQuota(ctx, m.container.ID, cores))
	}
	return c.configureNode(ctx, node)
}

// Mend restores every cut link and revives every node that has died, as a run
// that ended early may leave them. No task may be running.
func (c *Cluster) Mend(ctx context.Context) error {
	return c.Each(ctx, func(ctx context.Context, node int, _ *api.Client) error {
		if err := c.reconnect(ctx, node); err != nil {
			return err
		}
		status, err := c.Agents[node].Status(ctx)
		switch {
		case err != nil:
			return err
		case !status.DataNode, node == topologies.Master && !c.nameNodeAnswers(ctx):
			return c.Revive(ctx, node)
		}
		return c.Agents[node].Cut(ctx, false)
	})
}

func (c *Cluster) nameNodeAnswers(ctx context.Context) bool {
	_, err := c.Agents[topologies.Master].Locate(ctx, []string{"/no-such-block"})
	return err == nil
}

// reconnect replaces an agent that does not answer.
func (c *Cluster) reconnect(ctx context.Context, node int) error {
	brief, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if _, err := c.Agents[node].Status(brief); err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.Agents[node].Close()
	agent, err := c.testbed.dial(ctx, c.members[node])
	if err != nil {
		return err
	}
	c.Agents[node] = agent
	if node != topologies.Master {
		return nil
	}
	return c.claim(ctx) // the last agent's claim went with it
}
