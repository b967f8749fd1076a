package policy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Option is a key that may follow a policy's name, as in delay:wait=3s.
type Option struct {
	Name, Default, Help string
	// Values lists the choices, or is empty if the option takes a number or a time.
	Values []string
}

// Auto is the value of a time that the policy works out for itself. See [Options.SecondsOrAuto].
const Auto = "auto"

// Options reads what the user typed, and gathers all that is wrong with it.
// Read every option, and then check [Options.Err] before using any.
type Options struct {
	typed    map[string]string
	known    map[string]Option
	problems []string
}

// NewOptions returns a reader of the setup's options. Any but the known ones is a problem.
func NewOptions(setup Setup, known ...Option) *Options {
	o := &Options{typed: setup.Options, known: map[string]Option{}}
	var names []string
	for _, option := range known {
		o.known[option.Name] = option
		names = append(names, option.Name)
	}
	if len(names) == 0 {
		names = []string{"none"}
	}
	for _, name := range slices.Sorted(maps.Keys(o.typed)) {
		if _, isKnown := o.known[name]; !isKnown {
			o.Refuse(fmt.Sprintf("unknown option %q: it takes %s", name, strings.Join(names, ", ")))
		}
	}
	return o
}

// Refuse adds a problem that the policy itself has found.
func (o *Options) Refuse(problem string) { o.problems = append(o.problems, problem) }

// Err returns every problem so far as one error, or nil.
func (o *Options) Err() error {
	if len(o.problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(o.problems, "; "))
}

// Text returns an option as it was typed, or its default.
func (o *Options) Text(name string) string {
	option, isKnown := o.known[name]
	if !isKnown {
		o.Refuse(fmt.Sprintf("the policy reads option %s, which it does not list", name))
	}
	if typed, isTyped := o.typed[name]; isTyped {
		return strings.TrimSpace(typed)
	}
	return option.Default
}

// Choice reads one of the option's Values.
func (o *Options) Choice(name string) string {
	text, values := o.Text(name), o.known[name].Values
	if !slices.Contains(values, text) {
		o.refuseValue(name, text, strings.Join(values, " or "))
		return ""
	}
	return text
}

// Int reads a whole number from least to most.
func (o *Options) Int(name string, least, most int) int {
	text := o.Text(name)
	value, err := strconv.Atoi(text)
	if err != nil || value < least || value > most {
		o.refuseValue(name, text, fmt.Sprintf("a whole number from %d to %d", least, most))
		return 0
	}
	return value
}

// Float reads a finite number.
func (o *Options) Float(name string) float64 {
	text := o.Text(name)
	value, ok := parseFinite(text)
	if !ok {
		o.refuseValue(name, text, "a number")
		return 0
	}
	return value
}

const wantTime = "a time of 0 or more, such as 3, 2.5s or 500ms"

// Seconds reads a time: a number of seconds, or a duration such as 500ms or 1m30s.
func (o *Options) Seconds(name string) float64 { return o.seconds(name, o.Text(name), wantTime) }

// SecondsOrAuto is like Seconds, but returns nil for [Auto].
func (o *Options) SecondsOrAuto(name string) *float64 {
	text := o.Text(name)
	if text == Auto {
		return nil
	}
	return new(o.seconds(name, text, Auto+" or "+wantTime))
}

func (o *Options) seconds(name, text, want string) float64 {
	value, ok := parseFinite(text)
	if !ok {
		duration, err := time.ParseDuration(text)
		value, ok = duration.Seconds(), err == nil
	}
	if !ok || value < 0 {
		o.refuseValue(name, text, want)
		return 0
	}
	return value
}

func parseFinite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func (o *Options) refuseValue(name, text, want string) {
	o.Refuse(fmt.Sprintf("option %s is %q: want %s", name, text, want))
}
