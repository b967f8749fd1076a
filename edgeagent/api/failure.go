package api

import "context"

// Cut loses everything on the node's link, in both directions, or stops doing
// so. Limits and counters stay. A cut outlives the agent, and Shape leaves it.
func (c *Client) Cut(ctx context.Context, cut bool) error { return do(ctx, c, "Cut", cut) }

// Revive restores a booted node's link and starts those of its daemons that are
// not running. It returns once its DataNode stores blocks and is warm.
func (c *Client) Revive(ctx context.Context) error { return do(ctx, c, "Revive", Nothing{}) }
