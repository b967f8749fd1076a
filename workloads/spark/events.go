package spark

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const (
	maxTasks  = 5_000_000
	maxStages = 1_000_000
	// A task's size and time are bounded so that no sum of them overflows.
	maxTaskBytes  = 1 << 40
	maxTaskMillis = 1e10
)

// event has the fields that are used of all kinds of event. Times are in milliseconds.
type event struct {
	Kind string `json:"Event"`

	JobID      int                     `json:"Job ID"`
	Submitted  int64                   `json:"Submission Time"`
	StageInfos []stageInfo             `json:"Stage Infos"`
	Completed  int64                   `json:"Completion Time"`
	JobResult  struct{ Result string } `json:"Job Result"`

	StageInfo stageInfo `json:"Stage Info"`

	StageID      int                     `json:"Stage ID"`
	StageAttempt int                     `json:"Stage Attempt ID"`
	EndReason    struct{ Reason string } `json:"Task End Reason"`
	TaskInfo     struct {
		Index int
		// Partition is there since Spark 3.3, and -1 if it was not known.
		Partition *int `json:"Partition ID"`
	} `json:"Task Info"`
	Metrics *metrics `json:"Task Metrics"`
}

type stageInfo struct {
	ID      int     `json:"Stage ID"`
	Tasks   int     `json:"Number of Tasks"`
	Parents []int   `json:"Parent IDs"`
	Failure *string `json:"Failure Reason"`
	RDDs    []struct {
		ID int `json:"RDD ID"`
	} `json:"RDD Info"`
}

type metrics struct {
	Deserialize int64 `json:"Executor Deserialize Time"`
	Run         int64 `json:"Executor Run Time"`
	Serialize   int64 `json:"Result Serialization Time"`
	Input       struct {
		Bytes int64 `json:"Bytes Read"`
	} `json:"Input Metrics"`
	Read struct {
		Wait   int64 `json:"Fetch Wait Time"`
		Remote int64 `json:"Remote Bytes Read"`
		Local  int64 `json:"Local Bytes Read"`
	} `json:"Shuffle Read Metrics"`
	Write struct {
		Bytes int64 `json:"Shuffle Bytes Written"`
	} `json:"Shuffle Write Metrics"`
}

func (m *metrics) task() (Task, error) {
	if m == nil {
		return Task{}, errors.New("a task that succeeded has no Task Metrics")
	}
	for _, bytes := range []int64{m.Input.Bytes, m.Read.Remote, m.Read.Local, m.Write.Bytes} {
		if bytes < 0 || bytes > maxTaskBytes {
			return Task{}, fmt.Errorf("a task's size of %d bytes is out of range; the limit is 1TiB", bytes)
		}
	}
	// Spark's times are differences of clock readings, and can fall just below 0.
	millis := max(0, float64(m.Deserialize)+float64(m.Run)+float64(m.Serialize)-float64(m.Read.Wait))
	if millis > maxTaskMillis {
		return Task{}, fmt.Errorf("a task's time of %.0f ms is over the limit of %.0f", millis, maxTaskMillis)
	}
	return Task{
		Time:  time.Duration(millis) * time.Millisecond,
		Input: m.Input.Bytes, ShuffleRead: m.Read.Remote + m.Read.Local, ShuffleWritten: m.Write.Bytes,
	}, nil
}

// application is what the events so far have told, by Spark's IDs.
type application struct {
	jobs   map[int]*job
	stages map[int]*stage
	tasks  int
	ended  bool
}

type job struct {
	id               int
	submitted, ended int64
	succeeded        bool
	// joined leads towards the first of the jobs that shuffles tie it to, which has nil.
	joined *job
}

type stage struct {
	id int
	// job is the first that listed it.
	job     *job
	parents []int
	// rdd is the one that it computes, which has so many partitions.
	rdd, partitions int
	// due is how many of those its first attempt had to compute.
	due       int
	succeeded bool

	tasks map[int]Task
	// unplaced holds the tasks of later attempts at the stage, where the log does not give their partitions.
	unplaced []Task
	attempts int
	// read and written are the shuffle bytes of its tasks, and sources the stages that wrote what it read.
	read, written int64
	sources       []*stage
}

func newApplication() *application {
	return &application{jobs: map[int]*job{}, stages: map[int]*stage{}}
}

var handlers = map[string]func(*application, *event) error{
	"SparkListenerJobStart":       (*application).startJob,
	"SparkListenerJobEnd":         (*application).endJob,
	"SparkListenerStageCompleted": (*application).endStage,
	"SparkListenerTaskEnd":        (*application).endTask,
	"SparkListenerApplicationEnd": (*application).end,
}

func (a *application) add(line []byte) error {
	var e event
	err := json.Unmarshal(line, &e)
	handle := handlers[e.Kind]
	switch {
	case e.Kind == "":
		return errors.New(`expected an event as Spark writes it: a JSON object with an "Event", whole on one line`)
	case handle == nil:
		return nil // Other events may have these fields with other types.
	case err != nil:
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("%s is not as Spark writes it: found a JSON %s", wrong.Field, wrong.Value)
		}
		return err
	}
	return handle(a, &e)
}

func (a *application) startJob(e *event) error {
	switch {
	case a.jobs[e.JobID] != nil:
		return fmt.Errorf("job %d starts a second time; a log holds one application", e.JobID)
	case e.Submitted <= 0:
		return fmt.Errorf("job %d has no Submission Time", e.JobID)
	case max(len(a.jobs), len(a.stages)) >= maxStages:
		return fmt.Errorf("the log is over the limit of %d jobs or stages", maxStages)
	}
	j := &job{id: e.JobID, submitted: e.Submitted}
	a.jobs[j.id] = j
	for _, info := range e.StageInfos {
		if a.stages[info.ID] != nil {
			continue
		}
		s := &stage{id: info.ID, job: j, parents: info.Parents, partitions: info.Tasks, tasks: map[int]Task{}}
		// An RDD is made after those that it is computed from.
		for _, rdd := range info.RDDs {
			s.rdd = max(s.rdd, rdd.ID)
		}
		a.stages[s.id] = s
	}
	return nil
}

func errIncomplete(format string, args ...any) error {
	return fmt.Errorf(format+"; name a rolling log by its folder, and if Spark dropped events, "+
		"record again with a larger spark.scheduler.listenerbus.eventqueue.capacity", args...)
}

func (a *application) endJob(e *event) error {
	j := a.jobs[e.JobID]
	if j == nil {
		return errIncomplete("job %d ends, and the log lacks its start", e.JobID)
	}
	j.ended, j.succeeded = e.Completed, e.JobResult.Result == "JobSucceeded"
	return nil
}

func (a *application) endStage(e *event) error {
	s := a.stages[e.StageInfo.ID]
	if s == nil {
		return errIncomplete("stage %d ends, and the log lacks its job's start", e.StageInfo.ID)
	}
	if s.due == 0 {
		s.due = e.StageInfo.Tasks
	}
	s.succeeded = s.succeeded || e.StageInfo.Failure == nil
	return nil
}

func (a *application) endTask(e *event) error {
	s := a.stages[e.StageID]
	if s == nil {
		return errIncomplete("a task of stage %d ends, and the log lacks its job's start", e.StageID)
	}
	s.attempts++
	if e.EndReason.Reason != "Success" {
		return nil
	}
	if a.tasks++; a.tasks > maxTasks {
		return fmt.Errorf("the log is over the limit of %d tasks", maxTasks)
	}
	task, err := e.Metrics.task()
	partition := e.TaskInfo.Index
	if stated := e.TaskInfo.Partition; stated != nil && *stated >= 0 {
		partition = *stated
	} else if e.StageAttempt > 0 {
		// Each attempt at a stage numbers its tasks from 0 again.
		s.unplaced = append(s.unplaced, task)
		return err
	}
	if _, done := s.tasks[partition]; !done {
		s.tasks[partition] = task
	}
	return err
}

func (a *application) end(*event) error {
	a.ended = true
	return nil
}
