// Package orchestrator is the host's side of rundata, and holds no code of its own.
//
// The core package schedules, runloop feeds it, and containers and sim are its
// two back ends. policy is the API that schedulers are written against.
// docs/architecture.md has the map.
package orchestrator
