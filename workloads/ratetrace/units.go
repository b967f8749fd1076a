package ratetrace

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"rundata/topologies"
	"rundata/topologies/strict"
)

const headerExample = `a header such as "time (s),rate (Mbit/s)"`

var (
	parseTime = strict.Between(strict.Duration, 0, 1000*time.Hour)

	timeUnits = map[string]string{
		"ms": "ms", "milliseconds": "ms",
		"s": "s", "sec": "s", "secs": "s", "second": "s", "seconds": "s",
		"min": "m", "minute": "m", "minutes": "m",
		"h": "h", "hour": "h", "hours": "h",
	}
)

// lastWord returns what follows the name in "time_s", "time (s)" or "rate [Mbit/s]".
func lastWord(header string) string {
	header = strings.TrimRight(header, ")] ")
	return header[strings.LastIndexAny(header, "([_ ")+1:]
}

// timeUnitOf returns the unit that a header gives, or "" if it gives none.
func timeUnitOf(header string) string { return timeUnits[strings.ToLower(lastWord(header))] }

func rateUnitOf(header string) string {
	unit := lastWord(header)
	if _, err := topologies.ParseRate("1" + unit); err != nil {
		return ""
	}
	return unit
}

// withUnit gives a bare number its column's unit.
func withUnit(cell, unit, what string) (string, error) {
	number, err := strict.Float(cell)
	switch bare := err == nil; {
	case strings.Contains(cell, ","):
		return "", fmt.Errorf("the %s %s has a comma, which could mark decimals or thousands; write a point, and no thousands mark", what, strict.Quote(cell))
	case !bare:
		return cell, nil
	case unit == "":
		return "", fmt.Errorf("the %s %s has no unit; write 30s,5Mbit/s, or begin with %s", what, strict.Quote(cell), headerExample)
	}
	return strconv.FormatFloat(number, 'f', -1, 64) + unit, nil
}

func readTime(cell, unit string) (time.Duration, error) {
	text, err := withUnit(cell, unit, "time")
	if err != nil {
		return 0, err
	}
	return parseTime(text)
}

func readRate(cell, unit string) (topologies.Rate, error) {
	text, err := withUnit(cell, unit, "rate")
	if err != nil {
		return 0, err
	}
	rate, err := topologies.ParseLinkRate(text)
	if slow, unreadable := topologies.ParseRate(text); err != nil && unreadable == nil && slow < topologies.Mbit {
		err = fmt.Errorf("%w; for an outage, cut the link", err)
	}
	return rate, err
}
