package main

import (
	"slices"

	"rundata/orchestrator/studies/simstudy"
	"rundata/topologies"
)

const seeds = 5

var (
	scenarios = []string{"paper-high", "paper-middle", "paper-low"}
	policies  = []string{"locality", "delay", "aggregation", "localopt", "rundata"}
	pareto    = []string{"workload.times=pareto", "workload.shape=1.259", "workload.cap=40"}
	programs  = []string{"localopt", "rundata"}
)

// reading is one row.
type reading struct {
	name string
	// set holds --set flags, and node changes what they cannot reach.
	set  []string
	node func(index int, node *topologies.Node)
	// option is given to the policies in of. The others are not run.
	option string
	of     []string
}

func slowdown(factor float64) func(int, *topologies.Node) {
	return func(index int, node *topologies.Node) {
		if index != topologies.Master {
			node.Slowdown = factor
		}
	}
}

func option(text string, of ...string) reading {
	return reading{name: simstudy.Code(text), option: text, of: of}
}

var readings = []reading{
	{name: "Stock"},
	{name: "γ = 2 (6 s on the master)", set: []string{"workload.speed=1.733333MB/s"}, node: slowdown(2)},
	{name: "γ = 4 (3 s on the master)", set: []string{"workload.speed=3.466667MB/s"}, node: slowdown(4)},
	{name: "10 s a task on an edge, γ = 3", set: []string{"workload.speed=3.12MB/s"}},
	{name: "Blocks half as large, same task times", set: []string{"data.block_size=5.2MB", "workload.speed=1.3MB/s"}},
	{name: "Blocks twice as large, same task times", set: []string{"data.block_size=20.8MB", "workload.speed=5.2MB/s"}},
	{name: "115 blocks (1.2 GB)", set: []string{"data.blocks=115"}},
	{name: "Blocks placed at random", set: []string{"data={blocks: 85, block_size: 10.4MB, placement: zipf, skew: 0}"}},
	{name: "Master's link 100 Mbit/s", set: []string{"links.master=100Mbit/s"}},
	{name: "Master's link open", set: []string{"links.master=10Gbit/s"}},
	{name: "85 slots on the master", node: func(index int, node *topologies.Node) {
		if index == topologies.Master {
			node.Cores = 85
		}
	}},
	{name: "5 jobs", set: []string{"jobs.count=5"}},
	{name: "20 jobs", set: []string{"jobs.count=20"}},
	{name: "The jobs share 2 data sets", set: []string{"data.sets=2"}},
	{name: "A job every 40 s", set: []string{"jobs.arrival=fixed", "jobs.gap=40s"}},
	{name: "Pareto task times, known exactly", set: slices.Concat(pareto, []string{"workload.estimate_error=0%"})},
	{name: "Pareto task times, estimates 80% accurate", set: slices.Concat(pareto, []string{"workload.estimate_error=20%"})},
	{name: "The paper's model", set: []string{"model=paper"}},
	option("to=dc", "delay"),
	option("wait=6s", "delay"),
	option("slots=drawn", programs...),
	option("ties=own", programs...),
	option("sigma=idle", programs...),
	option("roundings=1", programs...),
	option("roundings=10", programs...),
	option("epsilon=2s", "rundata"),
	option("epsilon=20s", "rundata"),
	option("theta=5s", "rundata"),
	option("extra=slack", "rundata"),
	option("extra=off", "rundata"),
}
