package policies

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"rundata/orchestrator/policy"
)

// Option is a key that may follow a policy's name, as in delay:wait=3s.
type Option struct {
	Name, Default, Help string
	// Values lists the choices, or is empty if the option takes a number or a time.
	Values []string
}

// auto is the value of a time that the policy works out for each job.
const auto = "auto"

// settings reads options, and gathers all that is wrong with them.
type settings struct {
	policy.Setup
	known    map[string]Option
	problems []string
}

func newSettings(setup policy.Setup, options []Option) *settings {
	s := &settings{Setup: setup, known: map[string]Option{}}
	var names []string
	for _, option := range options {
		s.known[option.Name] = option
		names = append(names, option.Name)
	}
	allowed := "it takes none"
	if len(names) > 0 {
		allowed = "it takes " + strings.Join(names, ", ")
	}
	for _, name := range slices.Sorted(maps.Keys(setup.Options)) {
		if _, ok := s.known[name]; !ok {
			s.problems = append(s.problems, fmt.Sprintf("unknown option %q: %s", name, allowed))
		}
	}
	return s
}

func (s *settings) err() error {
	if len(s.problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(s.problems, "; "))
}

func (s *settings) text(name string) string {
	if typed, ok := s.Options[name]; ok {
		return strings.TrimSpace(typed)
	}
	return s.known[name].Default
}

func (s *settings) refuse(name, want string) {
	s.problems = append(s.problems, fmt.Sprintf("option %s is %q: want %s", name, s.text(name), want))
}

func (s *settings) choice(name string) string {
	values := s.known[name].Values
	if !slices.Contains(values, s.text(name)) {
		s.refuse(name, strings.Join(values, " or "))
	}
	return s.text(name)
}

func (s *settings) count(name string, least, most int) int {
	n, err := strconv.Atoi(s.text(name))
	if err != nil || n < least || n > most {
		s.refuse(name, fmt.Sprintf("a whole number from %d to %d", least, most))
	}
	return n
}

// seconds reads a number of seconds or a duration.
func (s *settings) seconds(name string) float64 {
	value, err := strconv.ParseFloat(s.text(name), 64)
	if err != nil {
		var duration time.Duration
		duration, err = time.ParseDuration(s.text(name))
		value = duration.Seconds()
	}
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		want := "a time of 0 or more, such as 3, 2.5s or 500ms"
		if s.known[name].Default == auto {
			want = auto + " or " + want
		}
		s.refuse(name, want)
	}
	return value
}

// fixedSeconds returns nil for auto.
func (s *settings) fixedSeconds(name string) *float64 {
	if s.text(name) == auto {
		return nil
	}
	return new(s.seconds(name))
}
