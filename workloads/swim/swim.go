// Package swim reads the MapReduce job traces of UC Berkeley's SWIM project.
// Start with [Load].
//
// A trace has a line for each job and no header. Tabs separate the job's name,
// its submit time and the gap before it in seconds, its input, shuffle and
// output bytes, and in some traces its input path.
package swim

import (
	"cmp"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"rundata/topologies/strict"
)

const (
	maxBytes    = 64 << 20
	maxJobs     = 1_000_000
	maxProblems = 10
	maxSeconds  = 1e8
	maxJobBytes = 1e18
)

// The fields of a line. SWIM writes two more after the path, which are not used.
const (
	submitField  = 1
	inputField   = 3
	shuffleField = 4
	pathField    = 6
	maxFields    = 9
)

var numberFields = []struct {
	name string
	most uint64
}{
	{"submit time", maxSeconds}, {"gap", maxSeconds},
	{"input size", maxJobBytes}, {"shuffle size", maxJobBytes}, {"output size", maxJobBytes},
}

// Trace is a whole file.
type Trace struct {
	// SHA256 is the digest of the file as it is stored, in hexadecimal.
	SHA256 string
	// Jobs are in order of submission.
	Jobs []Job
}

// Job is one line.
type Job struct {
	Submit time.Duration
	// Bytes is the size of its input, and ShuffleBytes that of its maps' output.
	Bytes, ShuffleBytes int64
	// Path is empty if the trace does not say what the job read.
	Path string
}

// Load reads a trace, which may be compressed with gzip.
func Load(path string) (Trace, error) {
	digest := sha256.New()
	text, err := strict.ReadText(path, maxBytes, digest)
	if err != nil {
		return Trace{}, fmt.Errorf("read trace %s: %w", path, err)
	}
	jobs, err := Parse(path, string(text))
	return Trace{SHA256: hex.EncodeToString(digest.Sum(nil)), Jobs: jobs}, err
}

// Parse reads the text of a trace, which messages call name. Its error lists the
// first bad lines, one a line.
func Parse(name, text string) ([]Job, error) {
	lines := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	lines.Comma, lines.FieldsPerRecord, lines.ReuseRecord = '\t', -1, true
	var jobs []Job
	var problems []error
	for len(problems) < maxProblems {
		fields, err := lines.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			problems = append(problems, fmt.Errorf("%s:%d: %w; a trace is plain text, with tabs between fields", name, broken.StartLine, broken.Err))
		}
		if err != nil {
			break
		}
		if fields = trim(fields); len(fields) == 0 {
			continue
		}
		line, _ := lines.FieldPos(0)
		if len(jobs) == maxJobs {
			return nil, fmt.Errorf("%s:%d: the trace is over the limit of %d jobs", name, line, maxJobs)
		}
		job, err := parseJob(fields)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", name, line, err))
		}
		jobs = append(jobs, job)
	}
	switch {
	case len(problems) > 0:
		return nil, errors.Join(problems...)
	case len(jobs) == 0:
		return nil, fmt.Errorf("%s: the trace has no jobs", name)
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Submit, b.Submit) })
	return jobs, nil
}

// trim drops the space around each field, and the empty fields at the end.
func trim(fields []string) []string {
	end := 0
	for i, field := range fields {
		if fields[i] = strings.TrimSpace(field); fields[i] != "" {
			end = i + 1
		}
	}
	return fields[:end]
}

func parseJob(fields []string) (Job, error) {
	// A stray quotation mark would otherwise swallow the jobs up to the next one.
	if slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, "\n") }) {
		return Job{}, errors.New("a field runs over several lines; close its quotation mark")
	}
	if slices.Contains([]string{"total", "totals", "sum"}, strings.ToLower(fields[0])) {
		return Job{}, fmt.Errorf("%s is a spreadsheet's sum, not a job; remove the line", strict.Quote(fields[0]))
	}
	if len(fields) < pathField || len(fields) > maxFields {
		return Job{}, fmt.Errorf("expected a job's name, submit time, gap, input, shuffle and output bytes and perhaps its path, "+
			"separated by tabs, on a line of its own; found %s", strict.Quote(strings.Join(fields, "\t")))
	}
	var numbers [pathField]uint64
	for i, field := range numberFields {
		text := fields[1+i]
		n, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), 10, 64)
		switch {
		case errors.Is(err, strconv.ErrSyntax) && text != "" && !strings.ContainsAny(text, "0123456789"):
			return Job{}, fmt.Errorf("the %s %s is not a number; if this line is a header, remove it", field.name, strict.Quote(text))
		case strings.Contains(text, "E+"):
			return Job{}, fmt.Errorf("the %s %s has lost digits to a spreadsheet; format the column as whole numbers", field.name, strict.Quote(text))
		case errors.Is(err, strconv.ErrSyntax):
			return Job{}, fmt.Errorf("the %s %s is not a whole number; write digits only", field.name, strict.Quote(text))
		case n > field.most:
			return Job{}, fmt.Errorf("the %s %s is over the limit of %d", field.name, strict.Quote(text), field.most)
		}
		numbers[1+i] = n
	}
	job := Job{
		Submit: time.Duration(numbers[submitField]) * time.Second,
		Bytes:  int64(numbers[inputField]), ShuffleBytes: int64(numbers[shuffleField]),
	}
	if len(fields) > pathField {
		job.Path = fields[pathField]
	}
	return job, nil
}
