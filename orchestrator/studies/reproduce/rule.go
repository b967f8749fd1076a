package reproduce

import (
	"cmp"
	"math"
	"slices"

	"rundata/orchestrator/results"
)

// Conclusion says whether our runs bear a claim out.
type Conclusion string

// A claim holds if our 95% interval lies inside the range that it allows, and
// fails if the interval lies outside. Otherwise the seeds cannot tell.
const (
	Holds   Conclusion = "holds"
	Unclear Conclusion = "unclear"
	Fails   Conclusion = "fails"
)

// Finding is a claim with its conclusion.
type Finding struct {
	Source string `json:"source"`
	Claim  string `json:"claim"`
	// Paper is the paper's figure, or empty where it gives only a direction.
	Paper string `json:"paper,omitempty"`
	// Rule is the range that the claim allows, in words.
	Rule string           `json:"rule"`
	Ours results.Estimate `json:"ours"`
	// Unit is "share" or "s".
	Unit unit `json:"unit"`
	// Case names the one that decided a claim about several.
	Case       string     `json:"case,omitempty"`
	Conclusion Conclusion `json:"verdict"`
}

// rule is the closed range of values that bear a claim out.
type rule struct {
	least, most float64
	unit        unit
	text        string
}

// tolerance is how far a figure may be from the paper's, as a share of it.
const tolerance = 0.25

func about(share float64) rule { return between(share*(1-tolerance), min(1, share*(1+tolerance))) }

func between(least, most float64) rule {
	return rule{least, most, shares, shares.format(least) + " to " + shares.format(most)}
}

func atLeast(share float64) rule {
	return rule{share, math.Inf(1), shares, "≥ " + shares.format(share)}
}

func atMost(limit float64, u unit) rule {
	return rule{math.Inf(-1), limit, u, "≤ " + u.format(limit)}
}

func positive(u unit) rule { return rule{math.SmallestNonzeroFloat64, math.Inf(1), u, "> 0"} }

func (r rule) judge(e results.Estimate) Conclusion {
	switch low, high := e.Mean-e.CI95, e.Mean+e.CI95; {
	case low >= r.least && high <= r.most:
		return Holds
	case high < r.least || low > r.most:
		return Fails
	}
	return Unclear
}

// claim is a statement that must be true in each of its cases.
type claim struct {
	source, text, paper string
	rule                rule
	cases               []instance
}

type instance struct {
	name string
	sample
}

func only(s sample) []instance { return []instance{{sample: s}} }

func each(names []string, of func(name string) sample) []instance {
	cases := make([]instance, len(names))
	for i, name := range names {
		cases[i] = instance{name, of(name)}
	}
	return cases
}

// judge reports the worst case: that with the worst conclusion, and then the least margin.
func (c claim) judge() Finding {
	findings := make([]Finding, len(c.cases))
	for i, in := range c.cases {
		ours := results.NewEstimate(in.sample)
		findings[i] = Finding{c.source, c.text, c.paper, c.rule.text, ours, c.rule.unit, in.name, c.rule.judge(ours)}
	}
	rank := func(f Finding) int { return slices.Index([]Conclusion{Fails, Unclear, Holds}, f.Conclusion) }
	margin := func(f Finding) float64 { return min(f.Ours.Mean-c.rule.least, c.rule.most-f.Ours.Mean) }
	return slices.MinFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(margin(a), margin(b)))
	})
}
