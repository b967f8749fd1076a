package report

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"rundata/orchestrator/results"
	"rundata/topologies"
)

func settingKeys(setting results.Settings) string {
	var keys []string
	for _, s := range setting {
		keys = append(keys, s.Key)
	}
	return strings.Join(keys, " ")
}

// sweepViews draws cells that were swept over the same keys, along the key with
// the most values, once for each setting of the others. It returns nil if no key varies.
func (g grid) sweepViews(cells []*cell) []view {
	along, most := 0, 0
	for key := range cells[0].Setting {
		if values := len(partition(cells, func(c *cell) string { return c.Setting[key].Value })); values > most {
			along, most = key, values
		}
	}
	if most < 2 {
		return nil
	}
	others := func(c *cell) string { return slices.Delete(slices.Clone(c.Setting), along, along+1).String() }
	var views []view
	for _, part := range partition(cells, others) {
		key := part[0].Setting[along].Key
		v := g.compare(part, dimension{key, func(c *cell) string { return c.Setting[along].Value }}, sweepAxis)
		v.Label = strings.TrimSpace(part[0].Scenario+" "+others(part[0])) + ", by " + key
		views = append(views, v)
	}
	return views
}

var quantity = regexp.MustCompile(`^(\d+(?:\.\d+)?)(?:/(\d+))? ?([\pL%/]*)$`)

// sweepAxis places a key's values as typed: to scale if they are all numbers
// of one kind, and else side by side.
func sweepAxis(key string, values []string) (axis, []number) {
	var positions []number
	var unit string
	for i, value := range values {
		parts := quantity.FindStringSubmatch(value)
		if parts == nil {
			return sideBySide(key, values)
		}
		if i == 0 {
			unit = parts[3]
		}
		position, _ := strconv.ParseFloat(parts[1], 64)
		divisor, _ := strconv.ParseFloat(cmp.Or(parts[2], "1"), 64)
		factor := convert(parts[3], unit)
		if factor == 0 || divisor == 0 {
			return sideBySide(key, values)
		}
		positions = append(positions, number(position/divisor*factor))
	}
	if unit != "" {
		key += " (" + unit + ")"
	}
	least := slices.Min(positions)
	return axis{Name: key, Log: least > 0 && slices.Max(positions) > logRatio*least}, positions
}

// convert gives one unit in terms of another, or 0 unless both are sizes, rates or times.
func convert(from, to string) float64 {
	if from == to {
		return 1
	}
	return cmp.Or(ratio(topologies.ParseSize, from, to), ratio(topologies.ParseRate, from, to), ratio(time.ParseDuration, from, to))
}

func ratio[T ~int64 | ~float64](parse func(string) (T, error), from, to string) float64 {
	a, errA := parse("1" + from)
	b, errB := parse("1" + to)
	if errA != nil || errB != nil {
		return 0
	}
	return float64(a) / float64(b)
}

func sideBySide(name string, values []string) (axis, []number) {
	x := axis{Name: name}
	var positions []number
	for _, value := range values {
		if !slices.Contains(x.Categories, value) {
			x.Categories = append(x.Categories, value)
		}
		positions = append(positions, number(slices.Index(x.Categories, value)))
	}
	return x, positions
}

func leftToRight(all []series) []series {
	for _, s := range all {
		slices.SortStableFunc(s.Points, func(a, b point) int { return cmp.Compare(a.X, b.X) })
	}
	return all
}
