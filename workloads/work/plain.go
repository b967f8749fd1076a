package work

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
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

// ReducePlain computes a whole stage of reducers at once, with no partitions, from
// the counts of the stages that it reads. If command is empty, it sums them. Otherwise
// it has pipe run the command, as a [Command], and counts what that printed.
func ReducePlain(
	sources []wordcount.Counts, command string, pipe func(_ Spec, input []byte) (printed []byte, _ error),
) (wordcount.Counts, error) {
	sum := wordcount.Counts{}
	for _, source := range sources {
		for key, count := range source {
			sum[key] += count
		}
	}
	if command == "" {
		return sum, nil
	}

	keys := slices.SortedFunc(maps.Keys(sum), func(a, b string) int {
		groupA, _, _ := strings.Cut(a, "\t")
		groupB, _, _ := strings.Cut(b, "\t")
		return cmp.Or(strings.Compare(groupA, groupB), strings.Compare(a, b))
	})
	var input []byte
	for _, key := range keys {
		input = append(input, strings.Repeat(key+"\n", int(sum[key]))...)
	}
	spec := Spec{Kind: Command, Command: command}
	printed, err := pipe(spec, input)
	if err != nil {
		return nil, err
	}
	counts := wordcount.Counts{}
	spec.AddPlain(counts, printed)
	return counts, nil
}
