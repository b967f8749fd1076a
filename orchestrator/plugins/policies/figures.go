package policies

import (
	"fmt"
	"math"

	"rundata/orchestrator/policy"
)

// Figures that localopt and rundata give for each job, besides the bound, ε and the remote time.
const (
	// FigureOmega (Ω) is the job's time under the best rounding.
	FigureOmega = "omega_s"
	// FigureBeta (β) is bound + ε − Ω, the time left for extra blocks. It may be negative.
	FigureBeta = "beta_s"
	// FigureExtraBlocks counts the blocks that Algorithm 3 added.
	FigureExtraBlocks = "extra_blocks"
)

// Figures that they add when asked to explain. Roundings count from 1 and slots from 0.
const (
	// FigureTheta is Θ, and is left out where that is unlimited.
	FigureTheta = "theta_s"
	// FigureChosen is the number of the rounding that was used.
	FigureChosen = "rounding_chosen"
	// FigureRoundingTime is the format of the name of a rounding's time.
	FigureRoundingTime = "rounding_%d_s"

	// FigureOffloadChance is a task's x_k. Like those below, it is given for the tasks at edges.
	FigureOffloadChance = "p_dc"
	// FigureSlotChance is the format of the name of a task's p_ks, which is left out where it is 0.
	FigureSlotChance = "p_slot_%d"
	// FigureSlotShare is the format of the name of a slot's share of what stays on its edge, by node and slot.
	// It is the job's, and replaces the chances where they are too many: p_ks = (1 − x_k)·share.
	FigureSlotShare = "node_%d_slot_%d_share"
	// FigureRoundingSlot is the format of the name of a task's slot in a rounding, −1 if it is offloaded.
	FigureRoundingSlot = "rounding_%d_slot"
	// FigureExtra is 1 for a task whose block is an extra one, and 0 for others.
	FigureExtra = "extra"
)

// mostTaskFigures bounds each kind of figure whose number is a product: tasks × slots, and tasks × roundings.
const mostTaskFigures = 1_000_000

func (p *jobPlan) figures(figures []policy.Figure, explain bool) []policy.Figure {
	add := func(name string, value float64) {
		figures = append(figures, policy.Figure{Job: p.tasks[0].Job, Name: name, Value: value})
	}
	remote := 0.0
	for i := range p.sites {
		remote = max(remote, p.transfers(i, p.slots).end())
	}
	add(policy.FigureBound, p.solution.Bound)
	add(policy.FigureEpsilon, p.epsilon)
	add(policy.FigureRemote, remote)
	add(FigureOmega, p.omega())
	add(FigureBeta, p.beta)
	add(FigureExtraBlocks, float64(p.extraBlocks))
	if !explain {
		return figures
	}
	if !math.IsInf(p.theta, 1) {
		add(FigureTheta, p.theta)
	}
	for r, rounding := range p.roundings {
		add(fmt.Sprintf(FigureRoundingTime, r+1), rounding.time)
	}
	add(FigureChosen, float64(p.chosen+1))

	chances := 0
	for i, s := range p.sites {
		chances += len(s.tasks) * len(p.solution.Edges[i].SlotShares)
	}
	withChances := chances <= mostTaskFigures
	if !withChances {
		for i, s := range p.sites {
			for slot, share := range p.solution.Edges[i].SlotShares {
				add(fmt.Sprintf(FigureSlotShare, s.node, slot), share)
			}
		}
	}
	return p.taskFigures(figures, withChances)
}

func (p *jobPlan) taskFigures(figures []policy.Figure, withChances bool) []policy.Figure {
	for i, s := range p.sites {
		split := p.solution.Edges[i]
		if !withChances {
			split.SlotShares = nil
		}
		for k, task := range s.tasks {
			t := &p.tasks[task]
			add := func(name string, value float64) {
				figures = append(figures, policy.Figure{Job: t.Job, Name: name, Value: value, PerTask: true, Task: t.ID})
			}
			add(FigureOffloadChance, split.Offload[k])
			for slot, share := range split.SlotShares {
				if chance := (1 - split.Offload[k]) * share; chance > 0 {
					add(fmt.Sprintf(FigureSlotChance, slot), chance)
				}
			}
			for r, rounding := range p.roundings {
				add(fmt.Sprintf(FigureRoundingSlot, r+1), float64(rounding.slots[task]))
			}
			extra := 0.0
			if p.slots[task] == extraBlock {
				extra = 1
			}
			add(FigureExtra, extra)
		}
	}
	return figures
}
