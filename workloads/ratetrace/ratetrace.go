// Package ratetrace reads a record of how a link's rate changed. Start with [Load].
//
// A trace has a time and a rate on each line. A number carries its own unit, or
// takes that of its column's header, as in "time (s),rate (Mbit/s)".
package ratetrace

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rundata/topologies"
	"rundata/topologies/strict"
)

const (
	// MaxSteps is the most lines of data in a trace.
	MaxSteps    = 10_000
	maxBytes    = 2 << 20
	maxCell     = 100
	maxProblems = 10
	gzipMagic   = "\x1f\x8b"
)

// Step is a rate that holds from a time on.
type Step struct {
	At   time.Duration
	Rate topologies.Rate
}

// Load reads a trace, which may be compressed with gzip.
func Load(path string) ([]Step, error) {
	text, err := readText(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("read rate trace %s: %w", path, err)
	}
	return Parse(path, text)
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	r := io.Reader(buffered)
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) == gzipMagic {
		if r, err = gzip.NewReader(r); err != nil {
			return "", err
		}
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, textunicode.BOMOverride(transform.Nop)), maxBytes+1))
	if len(data) > maxBytes {
		err = fmt.Errorf("the file is over the limit of %dMiB", maxBytes>>20)
	}
	return string(data), err
}

// Parse reads the text of a trace, which messages call name. The steps' times
// rise. Its error lists the first bad lines, one a line.
func Parse(name, text string) ([]Step, error) {
	var p parser
	var problems []error
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		if err := p.read(strings.TrimSpace(line)); err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", name, number, err))
		}
		if len(p.steps) > MaxSteps {
			return nil, fmt.Errorf("%s:%d: the trace is over the limit of %d rates; average them over longer steps", name, number, MaxSteps)
		}
		if len(problems) == maxProblems {
			break
		}
	}
	switch {
	case len(problems) > 0:
		return nil, errors.Join(problems...)
	case len(p.steps) == 0:
		return nil, fmt.Errorf("%s: the trace has no rates; write lines such as 30s,5Mbit/s", name)
	}
	return p.steps, nil
}

type parser struct {
	steps []Step
	// begun says that it is too late for a header.
	begun              bool
	timeUnit, rateUnit string
}

func (p *parser) read(line string) error {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	cells := split(line)
	if len(cells) == 0 {
		return nil
	}
	first := !p.begun
	p.begun = true
	if len(cells) != 2 || len(cells[0]) > maxCell || len(cells[1]) > maxCell {
		return fmt.Errorf("expected a time and a rate, with a comma, semicolon, tab or space between them; found %s", strict.Quote(line))
	}
	if first && !strings.ContainsFunc(line, unicode.IsDigit) {
		p.timeUnit, p.rateUnit = timeUnitOf(cells[0]), rateUnitOf(cells[1])
		return nil
	}
	at, err := p.time(cells[0])
	if err != nil {
		return err
	}
	rate, err := p.rate(cells[1])
	if err != nil {
		return err
	}
	if n := len(p.steps); n > 0 && at <= p.steps[n-1].At {
		return fmt.Errorf("%v does not come after %v; sort the lines by time, and keep one for each", at, p.steps[n-1].At)
	}
	p.steps = append(p.steps, Step{at, rate})
	return nil
}

// split returns a line's cells, less the empty ones at its end. A line that is
// not sound CSV is one cell.
func split(line string) []string {
	// A comma comes last, as it may be a decimal mark beside the others.
	for _, separator := range "\t;," {
		if !strings.ContainsRune(line, separator) {
			continue
		}
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.TrimLeadingSpace = separator, true
		cells, err := r.Read()
		if err != nil {
			return []string{line}
		}
		end := 0
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
				end = i + 1
			}
		}
		return cells[:end]
	}
	return strings.Fields(line)
}
