package verdict

import "fmt"

const (
	maxPause = 0.05
	// maxClassesLoaded tells a warm JVM from one that met the job's code for the first time.
	maxClassesLoaded = 500
	// jvmLeeway widens the limits on lags, as a faithful run on Spark is within 10% and not 5%.
	jvmLeeway = 2
)

// JVM is what Spark's driver and executors did beside their tasks.
type JVM struct {
	// LongestPause is the longest that MostPaused stood still, over the mean job's real time.
	LongestPause float64 `json:"longest_pause"`
	MostPaused   string  `json:"most_paused,omitempty"`
	// ClassesLoaded is the most that one loaded while the clock ran, and Coldest is that one.
	ClassesLoaded int    `json:"classes_loaded"`
	Coldest       string `json:"coldest,omitempty"`
}

// leeway multiplies the limits on slot lag, added time and arrival lag.
func (e Evidence) leeway() float64 {
	if e.JVM != nil {
		return jvmLeeway
	}
	return 1
}

// pauses are remedied by slow motion, since one takes as long in a longer job.
func (j *JVM) pauses() []string {
	if j == nil || j.LongestPause <= maxPause {
		return nil
	}
	return []string{fmt.Sprintf("%s stood still for %.1f%% of the mean job time", j.MostPaused, 100*j.LongestPause)}
}

func (j *JVM) coldness() []string {
	if j == nil || j.ClassesLoaded <= maxClassesLoaded {
		return nil
	}
	return []string{fmt.Sprintf("%s was cold: it loaded %d classes during the run", j.Coldest, j.ClassesLoaded)}
}
