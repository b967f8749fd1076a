package workloads

import (
	"fmt"
	"path/filepath"
	"regexp"
	"sort"
	"strings"
	"time"

	"rundata/topologies"
	"rundata/topologies/strict"
	"rundata/workloads/spark"
	"rundata/workloads/swim"
)

// TraceFormat is who wrote a job trace.
type TraceFormat string

const (
	// SWIM has a line for each MapReduce job.
	SWIM TraceFormat = "swim"
	// Spark is the event log of a Spark application.
	Spark TraceFormat = "spark"
)

const allAtOnce = "the window's jobs all arrive at once, so jobs.utilisation has no gaps to change; " +
	"remove it, or widen the window"

// Trace is a window of a recorded job trace.
type Trace struct {
	// File is an absolute path, and SHA256 the digest of what was there.
	File, SHA256 string
	Format       TraceFormat
	// The window holds the jobs submitted from Start until before Start+Length.
	// A Length of 0 runs to the trace's end.
	Start, Length time.Duration
	// MaxBlocks, if not 0, is the size that larger jobs are cut to.
	MaxBlocks int

	// The window's jobs are in one of these, by the format.
	window []swim.Job
	log    spark.Log
	// shuffles says that the recorded shuffles were asked for.
	shuffles bool
}

var (
	parseStart  = strict.Between(strict.Duration, 0, 100_000*time.Hour)
	parseLength = strict.Between(strict.Duration, time.Second, 100_000*time.Hour)

	digestPattern = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
)

func parseDigest(text string) (string, error) {
	if !digestPattern.MatchString(text) {
		return "", fmt.Errorf("%s is not a SHA-256 digest; write the 64 digits that sha256sum prints", strict.Quote(text))
	}
	return strings.ToLower(text), nil
}

func readFormat(trace strict.Value) TraceFormat {
	return strict.Read(trace.Get("format"), SWIM, strict.OneOf(SWIM, Spark))
}

// readWindow reads the keys that all formats have.
func readWindow(v strict.Value) (*Trace, strict.Mapping) {
	m := v.Mapping("file", "format", "sha256", "start", "length", "max_blocks")
	return &Trace{
		File:   readPath(m.Need("file", "FB-2010.tsv")),
		Format: readFormat(v),
		SHA256: strict.Read(m.Get("sha256"), "", parseDigest),
		Start:  strict.Read(m.Get("start"), 0, parseStart),
		Length: strict.Read(m.Get("length"), 0, parseLength),
	}, m
}

// checkFile takes what came of loading the file.
func (t *Trace) checkFile(m strict.Mapping, found string, err error) {
	file, digest := m.Get("file"), m.Get("sha256")
	if err != nil {
		file.Problemf("%s cannot be used, for the reasons below", strict.Quote(filepath.Base(t.File)))
	} else if t.SHA256 != "" && t.SHA256 != found && !leftBehind(digest, file) {
		digest.Problemf("%s is not the trace that was meant: its digest is %s; restore the file, or remove this key",
			t.File, found)
	}
	t.SHA256 = found
}

// cutWindow takes jobs in order of submission.
func cutWindow[J any](t *Trace, jobs []J, submit func(J) time.Duration) []J {
	firstFrom := func(at time.Duration) int {
		return sort.Search(len(jobs), func(i int) bool { return submit(jobs[i]) >= at })
	}
	if t.Length == 0 {
		return jobs[firstFrom(t.Start):]
	}
	return jobs[firstFrom(t.Start):firstFrom(t.Start+t.Length)]
}

// readSWIM returns the problems of the trace's own file.
func (s *Scenario) readSWIM(jobs, data strict.Mapping, from sources) error {
	v := jobs.Get("trace")
	const decided = "with jobs.trace, which decides it; remove it"
	refuseUnused(jobs, v, decided, "count", "arrival", "gap", "sizes", "reuse", "hot")
	refuseUnused(data, v, decided, "sets", "blocks")
	s.refuseBlockSizes(data, "jobs.trace")
	s.Jobs.Utilisation = float64(strict.Read(jobs.Get("utilisation"), 0, parseUtilisation))

	t, m := readWindow(v)
	t.MaxBlocks = strict.Read(m.Get("max_blocks"), 0, parseBlocks)
	t.shuffles = s.Jobs.Shuffle != nil && s.Jobs.Shuffle.Output.Trace
	s.Jobs.Trace = t
	if t.File == "" || t.Format == "" {
		return nil
	}
	whole, err := from.trace(t.File)
	if err != nil && spark.IsLog(t.File) {
		err = fmt.Errorf("%s is a Spark event log; add format: spark to jobs.trace", t.File)
	}
	if t.checkFile(m, whole.SHA256, err); err != nil {
		return err
	}
	t.window = cutWindow(t, whole.Jobs, func(job swim.Job) time.Duration { return job.Submit })
	if s.Data.BlockSize > 0 {
		s.checkWindow(m, whole)
	}
	return nil
}

func (s *Scenario) checkWindow(m strict.Mapping, whole swim.Trace) {
	sizes, jobs := s.Jobs.Trace.replay(s.Data.BlockSize)
	s.Jobs.Count = len(jobs)
	tasks, seconds := 0.0, 0.0
	for _, job := range jobs {
		tasks, seconds = tasks+float64(job.Blocks), seconds+job.Gap
	}
	const fix = "shorten jobs.trace.length, or cut the largest jobs with jobs.trace.max_blocks"
	switch {
	case len(jobs) == 0:
		m.Problemf("no job in the window reads anything; the trace runs from %v to %v", whole.Jobs[0].Submit, whole.Jobs[len(whole.Jobs)-1].Submit)
	case tasks > maxTasks:
		m.Problemf("the window's %d jobs are %.0f tasks; the limit is %d; %s", len(jobs), tasks, maxTasks, fix)
	case sum(sizes) > maxBlocks:
		m.Problemf("the window's %d jobs read %d blocks; the limit is %d; %s", len(jobs), sum(sizes), maxBlocks, fix)
	case seconds == 0 && s.Jobs.Utilisation > 0:
		m.Problemf(allAtOnce)
	}
}

// blocks returns how many blocks a job's input fills, and how many of them it is left with.
func (t *Trace) blocks(job swim.Job, blockSize topologies.Size) (filled int64, kept int) {
	filled = (job.Bytes + int64(blockSize) - 1) / int64(blockSize)
	if t.MaxBlocks > 0 {
		return filled, int(min(filled, int64(t.MaxBlocks)))
	}
	return filled, int(filled)
}

// replay returns the sizes of the window's sets, and its jobs. A path is a set
// as large as the largest job that reads it.
func (t *Trace) replay(blockSize topologies.Size) (sizes []int, jobs []Job) {
	sets := map[string]int{}
	var last time.Duration
	for _, recorded := range t.window {
		filled, blocks := t.blocks(recorded, blockSize)
		if blocks == 0 {
			continue
		}
		set, known := sets[recorded.Path]
		if !known || recorded.Path == "" {
			set, sizes = len(sizes), append(sizes, 0)
			sets[recorded.Path] = set
		}
		sizes[set] = max(sizes[set], blocks)
		if len(jobs) == 0 {
			last = recorded.Submit
		}
		job := Job{Set: set, Blocks: blocks, Gap: (recorded.Submit - last).Seconds()}
		if t.shuffles {
			// Over whole blocks, so that rounding the input up adds nothing to the shuffle.
			job.ShuffleShare = float64(recorded.ShuffleBytes) / (float64(filled) * float64(blockSize))
		}
		jobs = append(jobs, job)
		last = recorded.Submit
	}
	return sizes, jobs
}

// meanShuffleShare is the window's shuffle bytes over its blocks' bytes.
func (t *Trace) meanShuffleShare(blockSize topologies.Size) float64 {
	if blockSize == 0 {
		return 0 // It was refused.
	}
	var blocks, shuffled float64
	_, jobs := t.replay(blockSize)
	for _, job := range jobs {
		blocks += float64(job.Blocks)
		shuffled += float64(job.Blocks) * job.ShuffleShare
	}
	return shuffled / max(1, blocks)
}

// Note says in one line how the jobs that will run differ from those that were
// recorded, for whoever runs them to see. It is empty if there is no trace.
func (s Scenario) Note() string {
	t := s.Jobs.Trace
	if t == nil {
		return ""
	}
	if t.Format == Spark {
		return t.sparkNote()
	}
	var empty, cut, tasks int
	var recorded float64
	for _, job := range t.window {
		filled, kept := t.blocks(job, s.Data.BlockSize)
		if kept == 0 {
			empty++
		} else if int64(kept) < filled {
			cut++
		}
		tasks, recorded = tasks+kept, recorded+float64(job.Bytes)
	}
	note := fmt.Sprintf("Jobs in the trace's window: %d. Left out, as they read nothing: %d.", len(t.window), empty)
	if t.MaxBlocks > 0 {
		note += fmt.Sprintf(" Cut to %d blocks: %d.", t.MaxBlocks, cut)
	}
	return note + fmt.Sprintf(" Tasks: %d, which read %.3g times the recorded bytes.", tasks, float64(tasks)*float64(s.Data.BlockSize)/recorded)
}
