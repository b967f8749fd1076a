package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rundata/orchestrator/results"
	"rundata/orchestrator/results/expect"
)

// grid holds the cells of every folder by point, and there by policy and folder.
type grid struct {
	points, policies []string
	byPoint          map[string][]*cell
}

func newGrid(folders []*folder) grid {
	g := grid{byPoint: map[string][]*cell{}}
	for _, f := range folders {
		for _, c := range f.cells {
			if g.byPoint[c.Point()] == nil {
				g.points = append(g.points, c.Point())
			}
			if !slices.Contains(g.policies, c.Policy) {
				g.policies = append(g.policies, c.Policy)
			}
			g.byPoint[c.Point()] = append(g.byPoint[c.Point()], c)
		}
	}
	for _, cells := range g.byPoint {
		slices.SortStableFunc(cells, g.order)
	}
	return g
}

func (g grid) order(a, b *cell) int {
	return cmp.Or(cmp.Compare(slices.Index(g.policies, a.Policy), slices.Index(g.policies, b.Policy)), cmp.Compare(a.folder.index, b.folder.index))
}

func (g grid) cells() []*cell {
	var all []*cell
	for _, name := range g.points {
		all = append(all, g.byPoint[name]...)
	}
	return all
}

// find returns the cell of a policy at c's point, or nil.
func (g grid) find(c *cell, policy string, folder int) *cell {
	for _, other := range g.byPoint[c.Point()] {
		if other.Policy == policy && other.folder.index == folder {
			return other
		}
	}
	return nil
}

// series gives a policy one colour throughout the page, and a folder one shade.
func (g grid) series(c *cell) series {
	s := series{Name: c.folder.prefixed(c.Policy), Colour: policyColours[c.Policy], Variant: c.folder.index}
	if s.Colour != "" {
		return s
	}
	free := slices.DeleteFunc(slices.Clone(palette), func(colour string) bool {
		return slices.ContainsFunc(g.policies, func(policy string) bool { return policyColours[policy] == colour })
	})
	others := slices.DeleteFunc(slices.Clone(g.policies), func(policy string) bool { return policyColours[policy] != "" })
	i := slices.Index(others, c.Policy)
	s.Colour, s.Variant = free[i%len(free)], s.Variant+i/len(free)
	return s
}

func unfaithful(run results.Run) bool { return run.Checks != nil && !run.Faithful }

func (c *cell) unfaithful() bool { return slices.ContainsFunc(c.Runs, unfaithful) }

func (c *cell) paper() float64 { return c.Runs[0].PublishedJCT }

// marks returns those of a figure that rests on the cells.
func marks(cells ...*cell) string {
	var groups []results.Group
	for _, c := range cells {
		groups = append(groups, c.Group)
	}
	return results.Marks(groups...)
}

// marksNote explains the cells' marks, at the end of a caption.
func marksNote(cells []*cell) (note string) {
	used := marks(cells...)
	if strings.Contains(used, results.UnfaithfulMark) {
		note += " " + results.UnfaithfulMark + " Rests on an unfaithful run."
	}
	if strings.Contains(used, results.FailedMark) {
		note += " " + results.FailedMark + " Leaves out seeds that failed."
	}
	return note
}

// mismatches warns where a later folder uses the first one's name for another experiment.
func (g grid) mismatches() []banner {
	var banners []banner
	type pair struct {
		folder   *folder
		scenario string
	}
	warned := map[pair]bool{}
	for _, name := range g.points {
		cells := slices.Clone(g.byPoint[name])
		slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(a.folder.index, b.folder.index) })
		cells = slices.CompactFunc(cells, func(a, b *cell) bool { return a.folder == b.folder })
		for _, c := range cells[1:] {
			if key := (pair{c.folder, c.Scenario}); !warned[key] {
				if how := difference(cells[0], c); how != "" {
					warned[key] = true
					banners = append(banners, banner{warn, fmt.Sprintf("%s: %s and %s %s.", name, cells[0].folder.label, c.folder.label, how)})
				}
			}
		}
	}
	return banners
}

func difference(a, b *cell) string {
	first, errA := expect.SavedConditions(a.folder.dir, a.folder.Summary, a.Runs[0])
	second, errB := expect.SavedConditions(b.folder.dir, b.folder.Summary, b.Runs[0])
	if err := cmp.Or(errA, errB); err != nil {
		return fmt.Sprintf("may be different experiments (%v)", err)
	}
	if changed := first.Differences(second); len(changed) > 0 {
		return "differ in " + strings.Join(changed, ", ")
	}
	return ""
}
