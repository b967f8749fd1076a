package verdict

import "fmt"

// The limits of a faithful link, as shares of what its rates allowed.
const (
	minLinkReached  = 0.95
	minTraceReached = 0.98
	maxLinkExcess   = 0.02
)

// Links is the evidence on links beyond [Evidence.LinkReached]. All of it is
// measured while a link has packets waiting.
type Links struct {
	// TraceShortfall is the share of its rates that WorstTrace failed to carry
	// while they were changing.
	TraceShortfall float64 `json:"trace_shortfall"`
	WorstTrace     string  `json:"worst_trace,omitempty"`
	// LinkExcess is the share by which MostExcess carried more than its rates allowed.
	LinkExcess float64 `json:"link_excess"`
	MostExcess string  `json:"most_excess,omitempty"`
}

// slowLinks gives the causes that a busy host explains, and slower motion remedies.
func (e Evidence) slowLinks() []string {
	switch {
	case e.LinkReached < minLinkReached:
		return []string{fmt.Sprintf("the link of %s reached %.0f%% of its rate while busy", e.WorstLink, 100*e.LinkReached)}
	case 1-e.TraceShortfall < minTraceReached:
		return []string{fmt.Sprintf("the link of %s carried %.1f%% less than its changing rate allowed",
			e.WorstTrace, 100*e.TraceShortfall)}
	}
	return nil
}

// brokenLinks gives the causes that slower motion does not remedy.
func (e Evidence) brokenLinks() (causes []string) {
	if e.LinkExcess > maxLinkExcess {
		causes = append(causes, fmt.Sprintf("the link of %s carried %.1f%% more than its rate allowed",
			e.MostExcess, 100*e.LinkExcess))
	}
	if e.Drops > 0 {
		causes = append(causes, fmt.Sprintf("the links' queues dropped %d packets", e.Drops))
	}
	return causes
}
