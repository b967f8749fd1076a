package strict

import (
	"cmp"
	"fmt"
)

// Range is the values from Least to Most, both included.
type Range[T cmp.Ordered] struct{ Least, Most T }

// ReadRange parses [least, most], or one value that stands for both. It
// returns zeros if the value is absent or bad, so parse must refuse zero.
func ReadRange[T cmp.Ordered](v Value, parse func(string) (T, error)) Range[T] {
	var zero T
	if !v.IsList() {
		only := Read(v, zero, func(text string) (T, error) {
			value, err := parse(text)
			if err != nil {
				err = fmt.Errorf("%w; or write the least and the most, as in [3, 6]", err)
			}
			return value, err
		})
		return Range[T]{only, only}
	}
	if len(v.keys) != 2 {
		v.Problemf("expected one value, or the least and the most as in [3, 6]; found a list of %d", len(v.keys))
		return Range[T]{}
	}
	ends := v.List(2)
	r := Range[T]{Read(ends[0], zero, parse), Read(ends[1], zero, parse)}
	if r.Least == zero || r.Most == zero {
		return Range[T]{}
	}
	if r.Least > r.Most {
		v.Problemf("%s is above %s; put the least first", ends[0].describe(), ends[1].describe())
		return Range[T]{}
	}
	return r
}
