package overheadfile

import (
	"fmt"

	"rundata/topologies"
	"rundata/workloads"
)

// Report is overhead.json. Its times are real. The figures at its top are over
// the kept batches, or the pairs, of every point.
type Report struct {
	Format int `json:"format"`
	// Engine ran the tasks. A file without one is the agent's.
	Engine       workloads.Engine `json:"engine,omitempty"`
	Batches      int              `json:"batches"`
	KeepMedianUS float64          `json:"keep_median_us"`
	KeepP99US    float64          `json:"keep_p99_us"`
	SlowdownPct  float64          `json:"task_slowdown_pct"`
	// TimerUS is the cost of reading the clock. Keeping includes it twice, and the other parts once.
	TimerUS float64 `json:"timer_us"`
	// Points are in the order of the run column of batches.csv.
	Points []Point `json:"points"`
}

// Setting is one point of the sweep.
type Setting struct {
	BatchBytes int64   `json:"batch_bytes"`
	BlockBytes int64   `json:"block_bytes"`
	LinkMbit   float64 `json:"link_mbit"`
}

// Rate is the link's.
func (s Setting) Rate() topologies.Rate { return topologies.Rate(s.LinkMbit) * topologies.Mbit }

func (s Setting) String() string {
	batch, block := topologies.Size(s.BatchBytes), topologies.Size(s.BlockBytes)
	return fmt.Sprintf("%v batches of a %v block at %v", batch, block, s.Rate())
}

// Point is what one setting measured.
type Point struct {
	Setting
	Pairs int `json:"pairs"`
	// LinkReached is the share of the link's payload rate that tasks read at,
	// and SpareCPU the share of the host that was idle meanwhile.
	LinkReached float64 `json:"link_reached"`
	SpareCPU    float64 `json:"spare_cpu"`
	// On is the tasks that kept their block, and Off those that did not.
	On  Side `json:"on"`
	Off Side `json:"off"`

	// The differences are on less off, within each pair. SlowdownPct is of the
	// task's time, and WorkPerBatchUS of all that is not waiting for the network.
	SlowdownPct    Interval `json:"task_slowdown_pct"`
	WorkPerBatchUS Interval `json:"extra_work_per_batch_us"`
	// CPUPerBatchUS is of the agent's or the executor's CPU time, which takes in the kernel's too.
	CPUPerBatchUS Interval `json:"extra_cpu_per_batch_us"`

	// HeldBytes is the most memory that a kept block took, and SpilledBytes the most disk.
	HeldBytes    int64 `json:"held_bytes"`
	SpilledBytes int64 `json:"spilled_bytes"`
	// The steps of the validation that follows each task that kept its block.
	WriteMS  Spread `json:"write_ms"`
	VerifyMS Spread `json:"verify_ms"`
	RenameMS Spread `json:"rename_ms"`
}

// Side is one half of the pairs.
type Side struct {
	Batches   int     `json:"batches"`
	MeanTaskS float64 `json:"mean_task_s"`
	// The three parts of each batch.
	WaitUS    Spread `json:"wait_us"`
	KeepUS    Spread `json:"keep_us"`
	ComputeUS Spread `json:"compute_us"`
	// PageFaultsPerBatch is that whole process's.
	PageFaultsPerBatch float64 `json:"page_faults_per_batch"`
}

// Spread sums up a set of times.
type Spread struct {
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

// Interval is a mean with its 95% confidence interval.
type Interval struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}
