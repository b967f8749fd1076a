package api

import (
	"context"

	"rundata/topologies"
)

// Rates is a link's rate from the node, and to it.
type Rates struct{ Up, Down topologies.Rate }

// LinkReport compares what a link carried, while it had packets waiting, with
// what its rates allowed. Each share is that of the worse direction.
type LinkReport struct {
	// Reached is the share that it carried, or 1 if it was not busy for long.
	Reached float64
	// Shortfall is the share that it did not carry while its rate was changing.
	Shortfall float64
	// Excess is the share that it carried too much.
	Excess float64
}

// TryLink does all that a run would do to a link, in a container with no network.
// Its error names what the kernel lacks.
func (c *Client) TryLink(ctx context.Context, link topologies.Link) error {
	return do(ctx, c, "TryLink", link)
}

// SetRates changes the rates of a link that is in use, without giving or taking
// any bytes. A rate of [topologies.Paused] or less holds every packet. The first
// call after Shape must find the link idle, and may repeat its rates.
func (c *Client) SetRates(ctx context.Context, rates Rates) error {
	return do(ctx, c, "SetRates", rates)
}

// StartLinkWatch starts sampling the link's queues.
func (c *Client) StartLinkWatch(ctx context.Context) error {
	return do(ctx, c, "StartLinkWatch", Nothing{})
}

// EndLinkWatch stops that, and returns what it found.
func (c *Client) EndLinkWatch(ctx context.Context) (LinkReport, error) {
	return call[LinkReport](ctx, c, "EndLinkWatch", Nothing{})
}
