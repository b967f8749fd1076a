package ratetrace

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rundata/topologies/strict"
)

const unknown = -1

// columns says where in a row the time and the rate are.
type columns struct {
	// separator is 0 without a header, and each row then shows its own.
	separator rune
	// count is the most cells that a row may have, or unknown.
	count, time, rate  int
	timeUnit, rateUnit Unit
}

// quantity is what tells a column of times, or one of rates, by its heading.
type quantity struct {
	key       string
	names     *regexp.Regexp
	parseUnit func(string) (Unit, error)
	// anywhere says that a unit is enough. A time's is not, since round trips have one too.
	anywhere bool
}

var (
	times = quantity{"time", regexp.MustCompile(
		`^(|t|ts|at|date|clock|epoch|offset|start|elapsed|(elapsed|relative|unix|date)? ?time ?(stamp|elapsed)?)$`,
	), ParseTimeUnit, false}
	rates = quantity{"rate", regexp.MustCompile(`^(|(bit ?)?rate|bandwidth|bw|throughput|goodput)$`), ParseRateUnit, true}

	// multiplier matches the 100 in what precedes the unit of "rate (100 kbit/s)" or "rate x100 (kbit/s)".
	multiplier = regexp.MustCompile(`(^|[^\pL\d])(\d[\d.,^e]*[)\] _]+$|[x×*/] ?\d)|hundred|thousand|million`)
)

// read splits "time_s", "time (s)" or "rate [Mbit/s]" into a name in lower case and a unit, if it plainly has one.
func (q quantity) read(heading string) (name string, unit Unit) {
	heading = strings.TrimRight(heading, ")] ")
	lastWord := strings.LastIndexAny(heading, "([_ ") + 1
	name = strings.ToLower(heading[:lastWord])
	unit, err := q.parseUnit(heading[lastWord:])
	if err != nil || unit.factor != 1 || multiplier.MatchString(name) {
		name, unit = strings.ToLower(heading), Unit{}
	}
	return strings.Trim(strings.ReplaceAll(name, "_", " "), "([ "), unit
}

// infer returns the column that the headings leave no doubt of, or unknown.
func (q quantity) infer(headings []string) int {
	var withUnit, named []int
	for i, heading := range headings {
		name, unit := q.read(heading)
		if unit != (Unit{}) {
			withUnit = append(withUnit, i)
		}
		if heading != "" && q.names.MatchString(name) {
			named = append(named, i)
		}
	}
	switch {
	case len(withUnit) == 0 && len(named) == 1:
		return named[0]
	case len(withUnit) != 1:
		return unknown
	case slices.Contains(named, withUnit[0]), len(named) == 0 && (q.anywhere || withUnit[0] == 0):
		return withUnit[0]
	default:
		return unknown
	}
}

// find returns the column that the scenario gives, or else the one that can be inferred.
func (q quantity) find(given string, headings []string, count int) (int, error) {
	if given == "" {
		return q.infer(headings), nil
	}
	if number, err := strconv.Atoi(given); err == nil && number >= 1 && number <= count {
		return number - 1, nil
	}
	matches := func(heading string) bool { return strings.EqualFold(heading, given) }
	first := slices.IndexFunc(headings, matches)
	if first == unknown || slices.ContainsFunc(headings[first+1:], matches) {
		return 0, fmt.Errorf("%s: %s is not one column; %s", q.key, strict.Quote(given), describe(headings, count))
	}
	return first, nil
}

// findColumns takes a table's header, which may be empty, and its first row.
func findColumns(source Source, header, row string) (c columns, err error) {
	var headings []string
	width := len(split(row, separatorOf(row)))
	switch {
	case header != "":
		c.separator = separatorOf(header)
		headings = split(header, c.separator)
		width = len(headings)
		c.count = width
	case source.Time == "" && source.Rate == "":
		width = len(filled(split(row, separatorOf(row))))
		c.count = width
	default:
		c.count = unknown
	}
	if width < 2 {
		return c, fmt.Errorf("expected a time and a rate; found %s. For a Mahimahi trace, write %s",
			strict.Quote(row), example("format: mahimahi"))
	}

	if c.time, err = times.find(source.Time, headings, width); err != nil {
		return c, err
	}
	if c.rate, err = rates.find(source.Rate, headings, width); err != nil {
		return c, err
	}
	// Of two columns, the time is the first unless something says otherwise.
	if width == 2 && c.time == unknown {
		c.time = 0
		if c.rate == 0 {
			c.time = 1
		}
	}
	if width == 2 && c.rate == unknown {
		c.rate = 1 - c.time
	}
	if c.time == unknown || c.rate == unknown || c.time == c.rate {
		return c, fmt.Errorf("it is not clear which column is the time and which the rate; %s. Say which, as in %s",
			describe(headings, width), example("time: 1, time_unit: s, rate: 2, rate_unit: Mbit/s"))
	}

	if header != "" {
		_, c.timeUnit = times.read(headings[c.time])
		_, c.rateUnit = rates.read(headings[c.rate])
	}
	c.timeUnit = cmp.Or(source.TimeUnit, c.timeUnit)
	c.rateUnit = cmp.Or(source.RateUnit, c.rateUnit)
	return c, nil
}

func describe(headings []string, count int) string {
	if len(headings) == 0 {
		return fmt.Sprintf("there are %d, and no header names them", count)
	}
	numbered := make([]string, len(headings))
	for i, heading := range headings {
		numbered[i] = fmt.Sprintf("%d %s", i+1, strict.Quote(heading))
	}
	return "they are " + strings.Join(numbered, ", ")
}

// pick refuses a row with cells to spare, which an unquoted decimal comma would make.
func (c columns) pick(row string) (time, rate string, err error) {
	cells := split(row, cmp.Or(c.separator, separatorOf(row)))
	if c.count == 2 {
		cells = filled(cells) // of a table that is aligned with tabs
	}
	needed := max(c.time, c.rate) + 1
	if len(cells) < needed || c.count != unknown && len(cells) > c.count {
		return "", "", fmt.Errorf("expected %d columns; found %s", max(needed, c.count), strict.Quote(row))
	}
	return cells[c.time], cells[c.rate], nil
}

func filled(cells []string) []string {
	return slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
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

// spaced keeps a unit with its name where spaces also separate the columns.
var spaced = strings.NewReplacer(" (", "(", " [", "[", "\t", " ")

// split returns a line's cells, less the empty ones at its end, or none if it is not sound CSV.
func split(line string, separator rune) []string {
	if separator == ' ' {
		line = spaced.Replace(line)
	}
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
