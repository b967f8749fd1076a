package shares

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

type siteMaker func(n Node, held, bytes, work float64) Site

func sitesOf(site siteMaker, nodes []Node, held []float64, work float64) (sites []Site) {
	for i, node := range nodes {
		sites = append(sites, site(node, held[i], floats.Sum(held), work))
	}
	return sites
}

func TestIridiumsExamples(t *testing.T) {
	nodes := []Node{{10, 1, 1}, {10, 10, 1}, {10, 10, 1}}
	for _, c := range []struct {
		name         string
		held, shares []float64
		fixed, best  float64
	}{
		{"A, equal shares", []float64{150, 120, 120}, []float64{1.0 / 3, 1.0 / 3, 1.0 / 3}, 80, 240.0 / 17},
		{"A", []float64{150, 120, 120}, []float64{0.05, 0.475, 0.475}, 14.25, 240.0 / 17},
		{"B", []float64{240, 120, 60}, []float64{0.1, 0.45, 0.45}, 21.6, 360.0 / 17},
		{"B, with site 1's data at site 2", []float64{0, 360, 60}, []float64{0, 1, 0}, 6, 36.0 / 7},
	} {
		sites := sitesOf(ForReducers, nodes, c.held, 1)
		fixed, _ := Times(sites, c.shares)
		assert.InDelta(t, c.fixed, fixed, 1e-9, c.name)
		assert.InDelta(t, c.best, Solve(sites, Transfer).Transfer, 1e-6, c.name)
	}
}

// Tetrium's example has 1,000 maps of 2 s, whose output is half their input, and 500 reducers of 1 s.
var tetriumNodes = []Node{{5, 5, 40}, {1, 1, 10}, {2, 5, 20}}

func tetriumStage(site siteMaker, held []float64, tasks int, seconds float64) Stage {
	return Stage{
		Sites: sitesOf(site, tetriumNodes, held, float64(tasks)*seconds),
		Slots: []int{40, 10, 20},
		Sizes: slices.Repeat([]float64{1}, tasks),
	}
}

func mapStage() Stage { return tetriumStage(ForMaps, []float64{20, 30, 50}, 1000, 2) }

func reduceStage(maps []int) Stage {
	held := make([]float64, len(tetriumNodes))
	for _, site := range maps {
		held[site] += 0.05
	}
	return tetriumStage(ForReducers, held, 500, 1)
}

func dealt(counts ...int) (sites []int) {
	for site, count := range counts {
		sites = append(sites, slices.Repeat([]int{site}, count)...)
	}
	return sites
}

func jobTime(maps, reducers []int) float64 {
	move, mapping := mapStage().Times(maps)
	shuffle, reducing := reduceStage(maps).Times(reducers)
	return move + mapping + shuffle + reducing
}

func TestTetriumsExample(t *testing.T) {
	inPlace := dealt(200, 300, 500)
	assert.InDelta(t, 88.5, jobTime(inPlace, dealt(0, 150, 350)), 1e-6)
	assert.InDelta(t, 59.83, jobTime(dealt(571, 143, 286), dealt(286, 71, 143)), 0.005)
	assert.InDelta(t, 93, jobTime(dealt(1000), dealt(500)), 1e-6)

	maps := Solve(mapStage().Sites, Total)
	assert.InDelta(t, 44.286, maps.Transfer+maps.Compute, 0.001)
	held := floats.ScaleTo(make([]float64, 3), 50, maps.Shares)
	reducers := Solve(sitesOf(ForReducers, tetriumNodes, held, 500), Total)
	assert.InDelta(t, 13.265, reducers.Transfer+reducers.Compute, 0.001)

	wholeMaps := mapStage().Place(Total).Sites
	assert.Less(t, jobTime(wholeMaps, reduceStage(wholeMaps).Place(Total).Sites), 59.84)
	assert.InDelta(t, 85.5, jobTime(inPlace, reduceStage(inPlace).Place(Transfer).Sites), 1e-6,
		"of Iridium's tied optima, the best for the slots")
}

func TestATaskIsNotGivenToASiteThatWouldHoldItUp(t *testing.T) {
	// Twenty slow sites have half of the shares between them, and an eighth of a task each.
	nodes := append([]Node{{20, 20, 100}}, slices.Repeat([]Node{{100, 1, 1}}, 20)...)
	held := append([]float64{0}, slices.Repeat([]float64{1}, 20)...)
	s := Stage{Sites: sitesOf(ForReducers, nodes, held, 1), Slots: slices.Repeat([]int{1}, 21), Sizes: []float64{1, 1, 1, 1, 1}}
	assert.Equal(t, dealt(5), s.Place(Transfer).Sites)
}

func TestWholeTasksComeCloseToTheBestThatThereAre(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 15))
	const trials = 300
	var excess float64
	for trial := range trials {
		tasks := 3 + r.IntN(30)
		s := Stage{Sizes: slices.Repeat([]float64{1}, tasks)}
		var nodes []Node
		for range 3 {
			slots := 1 + r.IntN(6)
			s.Slots = append(s.Slots, slots)
			nodes = append(nodes, Node{Up: 0.1 + r.Float64(), Down: 0.1 + r.Float64(), Cores: float64(slots) / (1 + 3*r.Float64())})
		}
		first := r.IntN(tasks)
		second := r.IntN(tasks - first)
		held := []float64{float64(first), float64(second), float64(tasks - first - second)}
		s.Sites = sitesOf([]siteMaker{ForMaps, ForReducers}[trial%2], nodes, held, 4*float64(tasks))

		best := math.Inf(1)
		for a := 0; a <= tasks; a++ {
			for b := 0; a+b <= tasks; b++ {
				transfer, compute := s.Times(dealt(a, b, tasks-a-b))
				best = min(best, transfer+compute)
			}
		}
		got := s.Place(Total).Seconds
		require.GreaterOrEqual(t, got, best*(1-1e-9), "trial %d", trial)
		excess += (got/best - 1) / trials
	}
	t.Logf("%.2f%% over the best on average", 100*excess)
	assert.Less(t, excess, 0.01)
}

// general is a linear program in the form that the papers give, for gonum's simplex.
// Its variables are the transfer time, the computing time, and then the shares.
type general struct {
	variables                int
	inequalities, equalities [][]float64 // each row ends with its right-hand side
}

func (g *general) row(rows *[][]float64, side float64) []float64 {
	row := append(make([]float64, g.variables), side)
	*rows = append(*rows, row)
	return row
}

func (g *general) minimum(t *testing.T, transferCost, computeCost float64) float64 {
	t.Helper()
	rows := slices.Concat(g.inequalities, g.equalities)
	a := mat.NewDense(len(rows), g.variables+len(g.inequalities), nil)
	sides := make([]float64, len(rows))
	for i, row := range rows {
		copy(a.RawRowView(i), row[:g.variables])
		sides[i] = row[g.variables]
	}
	for i := range g.inequalities {
		a.Set(i, g.variables+i, 1)
	}
	cost := make([]float64, g.variables+len(g.inequalities))
	cost[0], cost[1] = transferCost, computeCost
	optimum, _, err := lp.Simplex(cost, a, sides, 1e-10, nil)
	require.NoError(t, err)
	return optimum
}

// mapProgram has a share for each pair of sites: the tasks that read at x and run at y.
func mapProgram(nodes []Node, held []float64, work float64) *general {
	n, bytes := len(nodes), floats.Sum(held)
	g := &general{variables: 2 + n*n}
	share := func(x, y int) int { return 2 + x*n + y }
	for x, node := range nodes {
		up, down, slots := g.row(&g.inequalities, 0), g.row(&g.inequalities, 0), g.row(&g.inequalities, 0)
		all := g.row(&g.equalities, held[x]/bytes)
		up[0], down[0], slots[1] = -1, -1, -1
		for y := range nodes {
			all[share(x, y)] = 1
			slots[share(y, x)] = work / node.Cores
			if y != x {
				up[share(x, y)] = bytes / node.Up
				down[share(y, x)] = bytes / node.Down
			}
		}
	}
	return g
}

func reduceProgram(nodes []Node, held []float64, work float64) *general {
	g := &general{variables: 2 + len(nodes)}
	all := g.row(&g.equalities, 1)
	for x, node := range nodes {
		up, down, slots := g.row(&g.inequalities, -held[x]/node.Up), g.row(&g.inequalities, 0), g.row(&g.inequalities, 0)
		up[0], down[0], slots[1] = -1, -1, -1
		all[2+x] = 1
		up[2+x] = -held[x] / node.Up
		down[2+x] = (floats.Sum(held) - held[x]) / node.Down
		slots[2+x] = work / node.Cores
	}
	return g
}

func TestEachProgramAgreesWithASimplex(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 14))
	for trial := range 200 {
		nodes := make([]Node, 2+r.IntN(5))
		held := make([]float64, len(nodes))
		for i := range nodes {
			nodes[i] = Node{Up: 1 + 30*r.Float64(), Down: 1 + 30*r.Float64(), Cores: 1 + 20*r.Float64()}
			if i == 0 || r.IntN(4) > 0 {
				held[i] = 1 + 100*r.Float64()
			}
		}
		work := 1 + 1000*r.Float64()*r.Float64()

		for _, c := range []struct {
			name string
			site siteMaker
			goal Goal
			want float64
		}{
			{"Iridium", ForReducers, Transfer, reduceProgram(nodes, held, work).minimum(t, 1, 0)},
			{"Tetrium's reducers", ForReducers, Total, reduceProgram(nodes, held, work).minimum(t, 1, 1)},
			{"Tetrium's maps", ForMaps, Total, mapProgram(nodes, held, work).minimum(t, 1, 1)},
		} {
			sites := sitesOf(c.site, nodes, held, work)
			got := Solve(sites, c.goal)
			transfer, compute := Times(sites, got.Shares)
			require.InDelta(t, 1, floats.Sum(got.Shares), 1e-8, "%s, trial %d", c.name, trial)
			require.GreaterOrEqual(t, slices.Min(got.Shares), 0.0)
			require.InDelta(t, got.Transfer, transfer, 1e-6, "%s, trial %d", c.name, trial)
			require.InDelta(t, got.Compute, compute, 1e-6, "%s, trial %d", c.name, trial)
			if c.goal == Total {
				transfer += compute
			}
			require.InDelta(t, c.want, transfer, 1e-6, "%s, trial %d", c.name, trial)
		}
	}
}
