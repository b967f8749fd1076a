package work

import (
	"regexp"
	"strings"

	"rundata/workloads/wordcount"
)

// AddPlain counts a whole block at once, by the simplest means. For a [Command]
// it takes what that printed, in place of the block.
func (s Spec) AddPlain(counts wordcount.Counts, block []byte) {
	if s.Kind == WordCount || s.Kind == "" {
		counts.AddPlain(block)
		return
	}
	keys := s.plainKeys()
	for line := range strings.SplitSeq(string(block), "\n") {
		for _, key := range keys(strings.TrimSuffix(line, "\r")) {
			if key != "" {
				counts[strings.Clone(key)]++
			}
		}
	}
}

func (s Spec) plainKeys() func(line string) []string {
	switch s.Kind {
	case Grep:
		expression := regexp.MustCompile(s.Pattern) // the scenario's loader has tried it
		return func(line string) []string { return expression.FindAllString(line, -1) }
	case Pairs:
		return func(line string) (pairs []string) {
			words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\v\f\r", r) })
			for i := 1; i < len(words); i++ {
				pairs = append(pairs, words[i-1]+" "+words[i])
			}
			return pairs
		}
	default:
		return func(line string) []string { return []string{line} }
	}
}
