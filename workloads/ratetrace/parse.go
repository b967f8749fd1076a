package ratetrace

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"rundata/topologies/strict"
)

const (
	maxLine     = 4096
	maxProblems = 10
)

// spreadsheetError starts a line that would otherwise pass for a comment.
var spreadsheetError = regexp.MustCompile(`^#(N/A|(REF|VALUE|DIV/0|NUM|NULL)!|NAME\?|#+[,;\t])`)

// Parse reads the text of a trace, which messages call name. The steps' times
// rise. Its error lists the first bad lines, one a line.
func Parse(name, text string) ([]Step, error) {
	p := parser{columns: bare}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		if err := p.read(strings.Trim(line, " \n")); err != nil {
			p.problems = append(p.problems, fmt.Errorf("%s:%d: %w", name, number, err))
		}
		if len(p.steps) > MaxSteps {
			return nil, fmt.Errorf("%s:%d: the trace is over the limit of %d rates; average them over longer steps", name, number, MaxSteps)
		}
		if len(p.problems) == maxProblems {
			break
		}
	}
	switch {
	case len(p.problems) > 0:
		return nil, errors.Join(p.problems...)
	case len(p.steps) == 0:
		return nil, fmt.Errorf("%s: the trace has no rates; write lines such as 30s,5Mbit/s", name)
	}
	return p.steps, nil
}

type parser struct {
	columns  columns
	steps    []Step
	problems []error
	// begun says that a line other than a comment has been seen.
	begun bool
}

func (p *parser) read(line string) error {
	switch {
	case len(line) > maxLine:
		return fmt.Errorf("the line is over the limit of %d bytes", maxLine)
	case strings.Trim(line, ",;\t ") == "", line[0] == '#' && !spreadsheetError.MatchString(line):
		return nil
	}
	first := !p.begun
	p.begun = true
	if len(p.steps) == 0 && p.columns == bare {
		if header, found, err := readHeader(line); found {
			p.columns, p.problems = header, nil // what came before was a title
			return err
		}
	}
	if first && !strings.ContainsFunc(line, unicode.IsDigit) { // a header without units
		return nil
	}
	timeCell, rateCell, found := p.columns.pick(line)
	if !found {
		return fmt.Errorf("expected %s; found %s", p.columns.describe(), strict.Quote(line))
	}
	return p.add(timeCell, rateCell)
}

func (p *parser) add(timeCell, rateCell string) error {
	at, err := readTime(timeCell, p.columns.timeUnit)
	if err != nil {
		return err
	}
	rate, err := readRate(rateCell, p.columns.rateUnit)
	if err != nil {
		return err
	}
	if n := len(p.steps); n > 0 && at <= p.steps[n-1].At {
		return fmt.Errorf("%v does not come after %v; sort the lines by time, and keep one for each", at, p.steps[n-1].At)
	}
	p.steps = append(p.steps, Step{at, rate})
	return nil
}
