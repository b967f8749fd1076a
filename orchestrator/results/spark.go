package results

import (
	"fmt"
	"slices"
	"strings"

	"rundata/workloads"
)

// OnSpark reports whether real Spark ran the tasks.
func (r Run) OnSpark() bool { return r.Checks != nil && r.Engine == workloads.SparkEngine }

// SparkNotes says which runs were on Spark and how, and what is not known of a program's.
func (s Summary) SparkNotes() []string { return append(s.engineNotes(), s.programNotes()...) }

func (s Summary) engineNotes() []string {
	var scales []string
	var slowMotions []float64
	for _, run := range s.Runs {
		if run.OnSpark() {
			scales = appendNew(scales, workloads.Scale(run.Scale).String())
			slowMotions = append(slowMotions, max(1, run.Verdict.SlowMotion))
		}
	}
	if len(slowMotions) == 0 {
		return nil
	}
	which := "Every run was"
	if len(slowMotions) < len(s.Runs) {
		which = fmt.Sprintf("%d of %d runs were", len(slowMotions), len(s.Runs))
	}
	pace := "with no slow motion"
	if least, most := slices.Min(slowMotions), slices.Max(slowMotions); least < most {
		pace = fmt.Sprintf("in slow motion of %g× to %g×", least, most)
	} else if most > 1 {
		pace = fmt.Sprintf("in slow motion of %g×", most)
	}
	return []string{fmt.Sprintf("%s on Spark, at scale %s and %s.", which, strings.Join(scales, ", "), pace)}
}
