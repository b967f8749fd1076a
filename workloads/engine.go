package workloads

import "rundata/topologies/strict"

// Engine is what runs tasks in the containers. The simulator ignores it.
type Engine string

const (
	// AgentEngine is rundata's own agent, and the default.
	AgentEngine Engine = "agent"
	// SparkEngine is Apache Spark.
	SparkEngine Engine = "spark"
)

// ParseEngine reads an engine's name.
func ParseEngine(text string) (Engine, error) { return strict.OneOf(AgentEngine, SparkEngine)(text) }
