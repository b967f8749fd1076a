// Package work is what a task does with its block. Every kind of work turns the
// block into counts of keys, so all are summed, verified and saved alike.
// [Spec.Start] is the way of a task, and [Spec.AddPlain] the check on it.
package work

import (
	"context"
	"fmt"
	"io"

	"rundata/workloads/wordcount"
)

// Kind names a computation.
type Kind string

const (
	// WordCount counts words.
	WordCount Kind = "wordcount"
	// Grep counts the matches of a pattern within lines, as Hadoop's example does. It is the light one.
	Grep Kind = "grep"
	// Pairs counts pairs of neighbouring words in a line. It is the heavy one.
	Pairs Kind = "pairs"
	// Command pipes the block through a shell command, and counts the lines that it prints.
	Command Kind = "command"
)

// Spec is a computation with its arguments. The zero Spec counts words.
type Spec struct {
	Kind Kind
	// Pattern is the regular expression of [Grep], as package regexp takes it.
	Pattern string
	// Command is what sh -c runs for [Command].
	Command string
}

// Start returns where to write a block, in batches of any size. Once that is
// closed, counter holds the block's counts.
func (s Spec) Start(ctx context.Context, counter *wordcount.Counter) (io.WriteCloser, error) {
	counter.Reset()
	switch s.Kind {
	case WordCount, "":
		return words{counter}, nil
	case Grep:
		return startGrep(s.Pattern, counter)
	case Pairs:
		return startPairs(counter), nil
	case Command:
		return Pipe(ctx, s.Argv(), counter.AddKey)
	}
	return nil, fmt.Errorf("unknown kind of work %q", s.Kind)
}

type words struct{ *wordcount.Counter }

func (w words) Close() error {
	w.Flush()
	return nil
}
