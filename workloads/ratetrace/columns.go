package ratetrace

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"rundata/topologies/strict"
)

// columns says where in a line the time and the rate are.
type columns struct {
	separator          rune
	count, time, rate  int
	timeUnit, rateUnit string
}

// bare is the layout of a trace with no header that gives units.
var bare columns

// readHeader finds the columns by their units. It is a header if both kinds are there.
func readHeader(line string) (c columns, found bool, err error) {
	c.separator = separatorOf(line)
	cells := split(line, c.separator)
	c.count = len(cells)
	var times, rates []string
	for i, cell := range cells {
		if cell == "" || strings.ContainsAny(cell[:1], "0123456789.") {
			continue // a value, such as "30 s"
		}
		if unit := timeUnitOf(cell); unit != "" {
			c.time, c.timeUnit, times = i, unit, append(times, cell)
		} else if unit := rateUnitOf(cell); unit != "" {
			c.rate, c.rateUnit, rates = i, unit, append(rates, cell)
		}
	}
	for _, rivals := range [][]string{times, rates} {
		if len(rivals) > 1 {
			err = fmt.Errorf("columns %s and %s could both be meant; keep one time and one rate, and give each direction a trace of its own",
				strict.Quote(rivals[0]), strict.Quote(rivals[1]))
		}
	}
	return c, len(times) > 0 && len(rates) > 0, err
}

// pick refuses a line with cells to spare, which an unquoted decimal comma would make.
func (c columns) pick(line string) (time, rate string, found bool) {
	if c == bare {
		cells := slices.DeleteFunc(split(line, separatorOf(line)), func(cell string) bool { return cell == "" })
		if len(cells) != 2 {
			return "", "", false
		}
		return cells[0], cells[1], true
	}
	cells := split(line, c.separator)
	if len(cells) > c.count || len(cells) <= max(c.time, c.rate) {
		return "", "", false
	}
	return cells[c.time], cells[c.rate], true
}

func (c columns) describe() string {
	if c == bare {
		return "a time and a rate, with a comma, semicolon, tab or space between them (more columns need " + headerExample + ")"
	}
	return fmt.Sprintf("the header's %d columns", c.count)
}

// separatorOf tries the comma late, as it may be a decimal mark beside the others.
func separatorOf(line string) rune {
	for _, separator := range "\t;," {
		if strings.ContainsRune(line, separator) {
			return separator
		}
	}
	return ' '
}

// split returns a line's cells, less the empty ones at its end, or none if it is not sound CSV.
func split(line string, separator rune) []string {
	r := csv.NewReader(strings.NewReader(line))
	// Trimming also swallows separators that are white space: right for spaces, wrong for tabs.
	r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
	cells, err := r.Read()
	if err != nil {
		return nil
	}
	end := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}
