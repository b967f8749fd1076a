// Package orchestrator is the host's side of rundata, and holds no code of its own.
//
// Its folders are layers, from the bottom: policy is the API that schedulers are
// written against, core schedules, plugins runs policies, results writes what
// happened, experiment runs trials, and backend has the two kinds of cluster.
// studies and cmd use them all. docs/architecture.md has the map.
package orchestrator
