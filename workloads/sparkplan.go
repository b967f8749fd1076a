package workloads

import (
	"fmt"
	"slices"
	"strconv"

	"rundata/workloads/spark"
)

// leastSeconds stands for a time that a log, which counts milliseconds, gives as 0.
const leastSeconds = 0.001

// sparkReplay turns the jobs of a Spark log into those of a plan.
type sparkReplay struct {
	workload *Workload

	jobs   []Job
	graphs [][]JobStage
	// blockBytes holds the sizes of each set's blocks, and sets finds a set by those.
	blockBytes [][]int64
	sets       map[string]int
}

func replaySpark(recorded []spark.Job, workload *Workload) *sparkReplay {
	r := &sparkReplay{workload: workload, sets: map[string]int{}}
	for i, job := range recorded {
		graph := r.graph(i, job)
		gap := job.Submit - recorded[max(0, i-1)].Submit
		r.jobs = append(r.jobs, Job{Set: graph[0].Set, Blocks: graph[0].Blocks, Gap: gap.Seconds()})
		r.graphs = append(r.graphs, graph)
	}
	return r
}

func (r *sparkReplay) setSizes() (sizes []int) {
	for _, blocks := range r.blockBytes {
		sizes = append(sizes, len(blocks))
	}
	return sizes
}

// splitTasks parts the tasks of a stage, which in a union may be of both kinds.
func splitTasks(stage spark.Stage) (maps, reducers []spark.Task) {
	for _, task := range stage.Tasks {
		if task.ShuffleRead > 0 || task.Input == 0 && len(stage.Reads) > 0 {
			reducers = append(reducers, task)
		} else {
			maps = append(maps, task)
		}
	}
	return maps, reducers
}

// graph makes a stage of each Spark stage's maps, and one of its reducers.
func (r *sparkReplay) graph(job int, recorded spark.Job) (graph []JobStage) {
	// became holds the indexes of the one or two stages that each Spark stage became,
	// and tasks those stages' tasks.
	var became [][]int
	var tasks [][]spark.Task
	indexes := func(sparkStages []int) (all []int) {
		for _, stage := range sparkStages {
			all = append(all, became[stage]...)
		}
		return all
	}
	for _, stage := range recorded.Stages {
		maps, reducers := splitTasks(stage)
		common := JobStage{Job: job, Name: "stage" + strconv.Itoa(stage.ID), After: indexes(stage.After), Work: &r.workload.Work}
		var parts []int
		add := func(s JobStage, its []spark.Task) {
			s.Index = len(graph)
			graph, tasks, parts = append(graph, s), append(tasks, its), append(parts, s.Index)
		}
		if len(maps) > 0 {
			s := common
			s.Set, s.Blocks, s.seconds = r.setOf(maps), len(maps), secondsOf(maps)
			add(s, maps)
			common.Name = reducersName(s.Name)
		}
		if len(reducers) > 0 {
			reads, written := indexes(stage.Reads), int64(0)
			for _, read := range reads {
				written += keepRecordedOutput(&graph[read], tasks[read])
			}
			s := common
			s.Set = graph[reads[0]].Set
			s.Reduce = &Reduce{
				Reads: reads, Partitions: recordedPartitions(reducers, written),
				Speed: r.workload.Speed, Seconds: secondsOf(reducers),
			}
			add(s, reducers)
		}
		became = append(became, parts)
	}
	return graph
}

// setOf gives stages one data set if their tasks read the same sizes in the same order.
// A log does not say what a task read, and nothing else tells a second scan of the same files.
func (r *sparkReplay) setOf(maps []spark.Task) int {
	sizes := make([]int64, len(maps))
	for i, task := range maps {
		sizes[i] = max(1, task.Input)
	}
	key := fmt.Sprint(sizes)
	set, known := r.sets[key]
	if !known || slices.Max(sizes) == 1 {
		set = len(r.blockBytes)
		r.sets[key], r.blockBytes = set, append(r.blockBytes, sizes)
	}
	return set
}

func secondsOf(tasks []spark.Task) []float64 {
	seconds := make([]float64, len(tasks))
	for i, task := range tasks {
		seconds[i] = max(leastSeconds, task.Time.Seconds())
	}
	return seconds
}

// keepRecordedOutput returns the output's size.
func keepRecordedOutput(s *JobStage, tasks []spark.Task) (total int64) {
	s.Output = &Output{Bytes: make([]int64, len(tasks))}
	for i, task := range tasks {
		s.Output.Bytes[i] = task.ShuffleWritten
		total += task.ShuffleWritten
	}
	return total
}

// recordedPartitions gives each reducer the share of the written bytes that it read.
func recordedPartitions(reducers []spark.Task, written int64) []Partition {
	partitions, below := make([]Partition, len(reducers)), int64(0)
	for i, task := range reducers {
		partitions[i].From = float64(below) / float64(written)
		below += task.ShuffleRead
		partitions[i].To = float64(below) / float64(written)
	}
	return partitions
}
