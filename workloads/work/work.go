// Package work is what a task does with its block. Every kind of work turns the
// block into counts of keys, so all are summed, verified and saved alike.
package work

// Kind names a computation.
type Kind string

const (
	// WordCount counts words.
	WordCount Kind = "wordcount"
	// Grep counts the lines that match a pattern. It is the light one.
	Grep Kind = "grep"
	// Pairs counts pairs of neighbouring words in a line. It is the heavy one.
	Pairs Kind = "pairs"
	// Command pipes the block through a shell command, and counts the lines that it prints.
	Command Kind = "command"
)

// Spec is a computation with its arguments.
type Spec struct {
	Kind Kind
	// Pattern is the regular expression of [Grep], as package regexp takes it.
	Pattern string
	// Command is what sh -c runs for [Command].
	Command string
}
