package ratetrace

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"rundata/topologies"
	"rundata/topologies/strict"
)

// Unit is what a plain number counts, such as ms or 100kbit/s. Its zero value is no unit.
type Unit struct {
	factor float64
	symbol string
}

var unitPattern = regexp.MustCompile(`^([1-9]\d{0,8})? ?(\pL.*)$`)

func splitUnit(text string) Unit {
	parts := unitPattern.FindStringSubmatch(text)
	if parts == nil {
		return Unit{}
	}
	factor, _ := strconv.Atoi(parts[1]) // 0 if there is none
	return Unit{float64(max(factor, 1)), parts[2]}
}

var timeSymbols = map[string]string{
	"ns": "ns", "us": "us", "µs": "us", "ms": "ms", "milliseconds": "ms",
	"s": "s", "sec": "s", "secs": "s", "second": "s", "seconds": "s",
	"min": "m", "minute": "m", "minutes": "m",
	"h": "h", "hour": "h", "hours": "h",
}

// ParseTimeUnit reads the unit of a column of times.
func ParseTimeUnit(text string) (Unit, error) {
	unit := splitUnit(text)
	if unit.symbol = timeSymbols[strings.ToLower(unit.symbol)]; unit.symbol == "" {
		return Unit{}, fmt.Errorf("%s is not a unit of time; write ns, us, ms, s, min or h", strict.Quote(text))
	}
	return unit, nil
}

// ParseRateUnit reads the unit of a column of rates.
func ParseRateUnit(text string) (Unit, error) {
	unit := splitUnit(text)
	if _, err := topologies.ParseRate("1" + unit.symbol); err != nil {
		return Unit{}, fmt.Errorf("%s is not a unit of rate; write it as in Mbit/s, B/s or 100kbit/s", strict.Quote(text))
	}
	return unit, nil
}

// dateLayouts all begin with the year, as 01/02/2025 is two different days.
var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04",
	"2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly,
	"2006/01/02 15:04:05", "2006.01.02_15.04.05", time.TimeOnly,
}

func readDate(cell string) (time.Time, bool) {
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, cell); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}

// isValue tells a row's cell from a heading, which may begin with a digit too, as in "4G (Mbit/s)".
func isValue(cell string) bool {
	_, timeErr := strict.Duration(cell)
	_, rateErr := topologies.ParseRate(cell)
	return timeErr == nil || rateErr == nil || numeric.MatchString(cell)
}

var numeric = regexp.MustCompile(`^[-+.]?\d[-+\d.,:/_ eETZ]*$`)

var unixEpoch = time.Unix(0, 0)

// readTime takes a number for so long after the Unix epoch.
func readTime(cell string, unit Unit, marks *decimalMarks) (time.Time, error) {
	if date, ok := readDate(cell); ok {
		return date, nil
	}
	text, err := withUnit(cell, unit, marks, "time", "s")
	if err != nil {
		return time.Time{}, err
	}
	d, err := strict.Duration(text)
	if err != nil || d < 0 {
		return time.Time{}, fmt.Errorf("%s is not a time; write it as in 30s or 2025-03-02 08:00:00, and check a Unix time's unit",
			strict.Quote(text))
	}
	return unixEpoch.Add(d), nil
}

// originFor has dates and Unix times count from a trace's first, and other times from 0.
func originFor(first time.Time) time.Time {
	if first.Sub(unixEpoch).Abs() > maxTime {
		return first
	}
	return unixEpoch
}

func readRate(cell string, unit Unit, marks *decimalMarks) (topologies.Rate, error) {
	text, err := withUnit(cell, unit, marks, "rate", "Mbit/s")
	if err != nil {
		return 0, err
	}
	if rate, err := topologies.ParseRate(text); err != nil || topologies.OrPaused(rate) == topologies.Paused {
		return rate, err
	}
	return topologies.ParseLinkRate(text)
}

// withUnit gives a plain number its column's unit. key and usual are for the message if there is none.
func withUnit(cell string, unit Unit, marks *decimalMarks, key, usual string) (string, error) {
	text, err := marks.toPoint(cell)
	if err != nil {
		return "", fmt.Errorf("the %s %w", key, err)
	}
	number, err := strict.Float(text)
	switch plain := err == nil; {
	case !plain:
		return text, nil
	case unit == Unit{}:
		return "", fmt.Errorf("the %s %s has no unit, and no heading plainly gives one; state it, as in %s",
			key, strict.Quote(cell), example(key+"_unit: "+usual))
	}
	return strconv.FormatFloat(number*unit.factor, 'f', -1, 64) + unit.symbol, nil
}

// decimalMarks is those that a table has used so far.
type decimalMarks struct{ point, comma bool }

var thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}(\D|$)`)

// toPoint rewrites a decimal comma. Beside one, a point could mark thousands.
func (m *decimalMarks) toPoint(cell string) (string, error) {
	if thousands.MatchString(cell) {
		return "", fmt.Errorf("%s has a comma, which could mark decimals or thousands; write a point, and no thousands mark",
			strict.Quote(cell))
	}
	seen := decimalMarks{m.point || strings.Contains(cell, "."), m.comma || strings.Contains(cell, ",")}
	if seen.point && seen.comma {
		return "", fmt.Errorf("%s makes a table with both points and commas in its numbers; use one, and no thousands mark",
			strict.Quote(cell))
	}
	*m = seen
	return strings.Replace(cell, ",", ".", 1), nil
}
