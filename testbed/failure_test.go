package testbed

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testCut(t *testing.T, c *Cluster) {
	ctx, digest := t.Context(), put(t, c, 1, 300_000)
	reaches := func(from, to int) bool {
		return shell(t, c, from, fmt.Sprintf("ping -c 1 -W 1 %s >/dev/null && echo yes || true", c.members[to].container.Address)) != ""
	}
	for range 2 { // a second cut changes nothing
		require.NoError(t, c.Agents[near].Cut(ctx, true))
	}
	before, err := c.Agents[near].Status(ctx)
	require.NoError(t, err)
	assert.Equal(t, []bool{false, false, true}, []bool{reaches(master, near), reaches(near, master), reaches(far, master)})
	after, err := c.Agents[near].Status(ctx)
	require.NoError(t, err)
	assert.InDelta(t, before.Sent, after.Sent, 2*42, "at most ARP")
	assert.Equal(t, before.Received, after.Received)

	for range 2 {
		require.NoError(t, c.Agents[near].Cut(ctx, false))
	}
	assert.Equal(t, digest, runOnMaster(t, c, false).Digest())
}

func testKillAndRevive(t *testing.T, c *Cluster) {
	ctx, digest := t.Context(), put(t, c, 1, 300_000)
	before, err := c.Agents[near].Status(ctx)
	require.NoError(t, err)
	require.NoError(t, c.Agents[near].Cut(ctx, true))
	require.NoError(t, c.Kill(ctx, near))
	_, err = c.Agents[near].Status(ctx)
	require.Error(t, err)
	assert.Empty(t, shell(t, c, near, "pidof java || true"))

	require.NoError(t, c.Revive(ctx, near))
	after, err := c.Agents[near].Status(ctx)
	require.NoError(t, err)
	before.Sent, before.Received = after.Sent, after.Received
	assert.EqualExportedValues(t, before, after)
	result := runOnMaster(t, c, false)
	assert.Equal(t, []any{"near", digest}, []any{result.Source, result.Digest()})
}
