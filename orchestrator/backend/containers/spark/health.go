package spark

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"rundata/orchestrator/results/verdict"
)

// beat is a JVM's sign of life.
type beat struct {
	// Pause is the longest that it has stood still since its last beat.
	Pause   time.Duration
	Classes int
}

func (j *jvm) noteBeat(b beat) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.classes = max(j.classes, b.Classes)
	j.longestPause = max(j.longestPause, b.Pause)
}

// mark starts to count a JVM's pauses and classes against the run.
func (j *jvm) mark(ctx context.Context) error {
	err := ask(ctx, j, "pulse", j.noteBeat)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.classesAtMark, j.longestPause, j.marked = j.classes, 0, true
	return err
}

// Mark is called as a run's clock starts.
func (s *Session) Mark(ctx context.Context) error {
	s.mu.Lock()
	s.replaced = nil
	s.mu.Unlock()
	var group errgroup.Group
	for _, j := range s.jvms() {
		group.Go(func() error { return j.mark(ctx) })
	}
	return group.Wait()
}

// Health is the evidence on every JVM since Mark. meanJob is the real time of the run's mean job.
func (s *Session) Health(ctx context.Context, meanJob time.Duration) *verdict.JVM {
	health := &verdict.JVM{}
	for _, j := range s.jvms() {
		_ = ask(ctx, j, "pulse", j.noteBeat) // For one that has ended, its last beat stands.
		j.mu.Lock()
		if pause := float64(j.longestPause) / float64(meanJob); j.marked && pause > health.LongestPause {
			health.LongestPause, health.MostPaused = pause, j.title
		}
		if classes := j.classes - j.classesAtMark; j.marked && classes > health.ClassesLoaded {
			health.ClassesLoaded, health.Coldest = classes, j.title
		}
		j.mu.Unlock()
	}
	return health
}

// TimerCost measures one reading of the clock that times a node's batches.
func (s *Session) TimerCost(ctx context.Context, node int) (cost time.Duration, err error) {
	err = ask(ctx, s.executor(node).jvm, "timerCost", func(answer time.Duration) { cost = answer })
	return cost, err
}
