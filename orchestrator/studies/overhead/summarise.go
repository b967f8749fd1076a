package overhead

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"rundata/edgeagent/api"
	"rundata/orchestrator/results/overheadfile"
)

// Measurement is what [Measure] found for a setting.
type Measurement struct {
	Setting  overheadfile.Setting
	Tasks    []Task
	SpareCPU float64
}

// Summarise reduces measurements to a report.
func Summarise(measurements []Measurement, timerCost time.Duration) overheadfile.Report {
	report := overheadfile.Report{Format: overheadfile.Format, TimerUS: microseconds(timerCost)}
	var all []Task
	for _, m := range measurements {
		point := summarisePoint(m.Setting, m.Tasks)
		point.SpareCPU = m.SpareCPU
		point.LinkReached = float64(point.BlockBytes) / point.Off.MeanTaskS / float64(point.Rate().Payload())
		report.Points = append(report.Points, point)
		all = append(all, m.Tasks...)
	}
	pooled := summarisePoint(overheadfile.Setting{}, all)
	report.Batches = pooled.On.Batches
	report.SlowdownPct = pooled.SlowdownPct.Mean
	report.KeepMedianUS, report.KeepP99US = pooled.On.KeepUS.Median, pooled.On.KeepUS.P99
	return report
}

func summarisePoint(setting overheadfile.Setting, tasks []Task) overheadfile.Point {
	var on, off []Task
	for _, task := range tasks {
		if task.Keep {
			on = append(on, task)
		} else {
			off = append(off, task)
		}
	}
	paired := func(difference func(on, off Task) float64) overheadfile.Interval {
		differences := make([]float64, len(on))
		for i := range on {
			differences[i] = difference(on[i], off[i])
		}
		return interval(differences)
	}
	perBatch := func(total func(Task) time.Duration) overheadfile.Interval {
		return paired(func(on, off Task) float64 {
			return microseconds(total(on)-total(off)) / float64(len(on.Profile.Batches))
		})
	}
	point := overheadfile.Point{
		Setting: setting, Pairs: len(on), On: summariseSide(on), Off: summariseSide(off),
		SlowdownPct:    paired(func(on, off Task) float64 { return 100 * (float64(took(on))/float64(took(off)) - 1) }),
		WorkPerBatchUS: perBatch(work),
		CPUPerBatchUS:  perBatch(func(t Task) time.Duration { return t.Profile.Cpu.AsDuration() }),
		WriteMS:        spread(on, time.Millisecond, func(t Task) time.Duration { return t.Validation.GetWrite().AsDuration() }),
		VerifyMS:       spread(on, time.Millisecond, func(t Task) time.Duration { return t.Validation.GetVerify().AsDuration() }),
		RenameMS:       spread(on, time.Millisecond, func(t Task) time.Duration { return t.Validation.GetRename().AsDuration() }),
	}
	for _, task := range on {
		point.HeldBytes = max(point.HeldBytes, task.Validation.GetHeld())
		point.SpilledBytes = max(point.SpilledBytes, task.Validation.GetSpilled())
	}
	return point
}

func took(task Task) time.Duration { return task.Took.AsDuration() }

func work(task Task) (total time.Duration) {
	for _, batch := range task.Profile.Batches {
		total += time.Duration(batch.KeepNs + batch.ComputeNs)
	}
	return total
}

func summariseSide(tasks []Task) overheadfile.Side {
	var batches []*api.Batch
	var faults int64
	for _, task := range tasks {
		batches = append(batches, task.Profile.Batches...)
		faults += task.Profile.PageFaults
	}
	part := func(ns func(*api.Batch) int64) overheadfile.Spread {
		return spread(batches, time.Microsecond, func(b *api.Batch) time.Duration { return time.Duration(ns(b)) })
	}
	return overheadfile.Side{
		Batches:            len(batches),
		MeanTaskS:          spread(tasks, time.Second, took).Mean,
		WaitUS:             part((*api.Batch).GetWaitNs),
		KeepUS:             part((*api.Batch).GetKeepNs),
		ComputeUS:          part((*api.Batch).GetComputeNs),
		PageFaultsPerBatch: float64(faults) / float64(len(batches)),
	}
}

func spread[T any](items []T, unit time.Duration, of func(T) time.Duration) overheadfile.Spread {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = float64(of(item)) / float64(unit)
	}
	slices.Sort(values)
	return overheadfile.Spread{
		Median: stat.Quantile(0.5, stat.Empirical, values, nil), Mean: stat.Mean(values, nil),
		P99: stat.Quantile(0.99, stat.Empirical, values, nil), Max: values[len(values)-1],
	}
}

// interval is Student's, and needs two values or more.
func interval(values []float64) overheadfile.Interval {
	mean, deviation := stat.MeanStdDev(values, nil)
	n := float64(len(values))
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)
	return overheadfile.Interval{Mean: mean, Low: mean - margin, High: mean + margin}
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
