package spark

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxJobStages bounds the stages of one [Job].
const maxJobStages = 10_000

func (a *application) log() (Log, error) {
	stages, err := a.stagesThatRan()
	if err != nil {
		return Log{}, err
	}
	groups := group(needed(stages))
	if len(groups) == 0 {
		return Log{}, errors.New("the log has no job that ran a task and succeeded")
	}
	log := Log{LeftOut: len(a.jobs), Ended: a.ended}
	start := groups[0][0].job.first().submitted
	for _, group := range groups {
		first := group[0].job.first()
		if len(group) > maxJobStages {
			return Log{}, fmt.Errorf("shuffles tie %d stages to job %d; the limit is %d", len(group), first.id, maxJobStages)
		}
		job := newJob(group)
		job.Submit = time.Duration(first.submitted-start) * time.Millisecond
		log.Jobs = append(log.Jobs, job)
		log.LeftOut -= job.SparkJobs
	}
	return log, nil
}

// stagesThatRan returns them by ID, which puts each after its sources.
func (a *application) stagesThatRan() (ran []*stage, _ error) {
	writers := map[int][]*stage{}
	for _, id := range slices.Sorted(maps.Keys(a.stages)) {
		s := a.stages[id]
		if s.settle(); !s.succeeded && s.attempts > 0 && s.due == 0 && s.job.succeeded {
			return nil, errIncomplete("job %d succeeded, and the log lacks the end of its stage %d", s.job.id, id)
		}
		if !s.succeeded || s.due == 0 {
			continue
		}
		if len(s.tasks) < s.due {
			return nil, errIncomplete("stage %d ran %d tasks, and the log has %d", id, s.due, len(s.tasks))
		}
		if earlier := writers[s.rdd]; len(earlier) > 0 && s.written > 0 && s.due < s.partitions {
			// It only made up for output that was lost.
			earlier[len(earlier)-1].attempts += s.attempts
			s.succeeded = false
			continue
		}
		if s.read > 0 {
			if s.sources = a.sourcesOf(s, writers); len(s.sources) == 0 {
				return nil, errIncomplete("stage %d read a shuffle that no finished stage in the log wrote", id)
			}
		}
		if s.written > 0 {
			writers[s.rdd] = append(writers[s.rdd], s)
		}
		ran = append(ran, s)
	}
	return ran, nil
}

// settle gives the unplaced tasks the partitions that have none, and adds up the bytes.
func (s *stage) settle() {
	for partition := 0; len(s.unplaced) > 0 && len(s.tasks) < s.due; partition++ {
		if _, done := s.tasks[partition]; !done {
			s.tasks[partition], s.unplaced = s.unplaced[0], s.unplaced[1:]
		}
	}
	for _, task := range s.tasks {
		s.read += task.ShuffleRead
		s.written += task.ShuffleWritten
	}
}

// sourcesOf finds who wrote a stage's shuffle, among the writers of each RDD so far.
//
// When a shuffle exists already, Spark gives its stage a new ID and skips it. The
// log does not name shuffles, so the stage that ran is known by having the same RDD.
// If that was shuffled several times, it is the one whose size fits, or else the latest.
func (a *application) sourcesOf(reader *stage, writers map[int][]*stage) (sources []*stage) {
	for _, id := range reader.parents {
		parent := a.stages[id]
		if parent == nil || id >= reader.id {
			continue
		}
		if candidates := writers[parent.rdd]; !parent.succeeded && len(candidates) > 0 {
			parent = candidates[len(candidates)-1]
			if i := slices.IndexFunc(candidates, func(s *stage) bool { return s.written == reader.read }); i >= 0 {
				parent = candidates[i]
			}
		}
		if parent.succeeded && parent.written > 0 && !slices.Contains(sources, parent) {
			sources = append(sources, parent)
		}
	}
	return sources
}

// needed keeps the stages of jobs that succeeded, and those whose shuffle they read.
func needed(stages []*stage) []*stage {
	keep := map[*stage]bool{}
	for _, s := range slices.Backward(stages) {
		if keep[s] = keep[s] || s.job.succeeded; keep[s] {
			for _, source := range s.sources {
				keep[source] = true
			}
		}
	}
	return slices.DeleteFunc(stages, func(s *stage) bool { return !keep[s] })
}

func bySubmission(a, b *job) int {
	return cmp.Or(cmp.Compare(a.submitted, b.submitted), cmp.Compare(a.id, b.id))
}

func (j *job) first() *job {
	if j.joined == nil {
		return j
	}
	j.joined = j.joined.first()
	return j.joined
}

// group returns the stages of each [Job], in order of submission.
func group(stages []*stage) (groups [][]*stage) {
	for _, s := range stages {
		for _, source := range s.sources {
			a, b := source.job.first(), s.job.first()
			if order := bySubmission(a, b); order < 0 {
				b.joined = a
			} else if order > 0 {
				a.joined = b
			}
		}
	}
	members := map[*job][]*stage{}
	for _, s := range stages {
		members[s.job.first()] = append(members[s.job.first()], s)
	}
	for _, first := range slices.SortedFunc(maps.Keys(members), bySubmission) {
		groups = append(groups, members[first])
	}
	return groups
}

func newJob(group []*stage) Job {
	var out Job
	index, sparkJobs := map[int]int{}, map[*job]bool{}
	for i, s := range group {
		stage := Stage{ID: s.id, OtherAttempts: s.attempts - len(s.tasks)}
		for _, partition := range slices.Sorted(maps.Keys(s.tasks)) {
			stage.Tasks = append(stage.Tasks, s.tasks[partition])
		}
		for _, source := range s.sources {
			stage.Reads = append(stage.Reads, index[source.id])
		}
		after := slices.Clone(stage.Reads)
		for _, id := range s.parents {
			if parent, here := index[id]; here {
				after = append(after, parent)
			}
		}
		if previous := lastBefore(s.job, group[:i]); previous >= 0 {
			after = append(after, previous)
		}
		slices.Sort(after)
		stage.After = slices.Compact(after)

		index[s.id], sparkJobs[s.job] = i, true
		out.Stages = append(out.Stages, stage)
	}
	out.SparkJobs = len(sparkJobs)
	return out
}

// lastBefore returns the index of the last stage of the last job to end before j came, or -1.
// Waiting for it keeps actions that ran one after another from running all at once.
func lastBefore(j *job, stages []*stage) int {
	last := -1
	for i, s := range stages {
		before := s.job != j && s.job.ended > 0 && s.job.ended <= j.submitted
		if before && (last < 0 || s.job.ended >= stages[last].job.ended) {
			last = i
		}
	}
	return last
}
