package core

// estimator predicts the times of a workload's tasks from those that have finished.
type estimator struct {
	statedSpeed    float64
	seconds, bytes float64 // of finished tasks, as on a datacenter core
}

func (e *estimator) learn(bytes int64, compute, slowdown float64) {
	e.seconds += compute / slowdown
	e.bytes += float64(bytes)
}

func (e *estimator) estimate(bytes int64) float64 {
	if e.bytes == 0 {
		return float64(bytes) / e.statedSpeed
	}
	return float64(bytes) * e.seconds / e.bytes
}
