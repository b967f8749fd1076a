package work

import (
	"bytes"
	"regexp"

	"rundata/workloads/wordcount"
)

// lines regroups batches into runs of whole lines.
type lines struct {
	take    func(text []byte)
	partial []byte
}

func (l *lines) Write(p []byte) (int, error) {
	last := bytes.LastIndexByte(p, '\n') + 1
	if last > 0 {
		first := bytes.IndexByte(p, '\n') + 1
		l.partial = append(l.partial, p[:first]...)
		l.take(l.partial)
		l.take(p[first:last])
		l.partial = l.partial[:0]
	}
	l.partial = append(l.partial, p[last:]...)
	return len(p), nil
}

func (l *lines) Close() error {
	l.take(l.partial)
	return nil
}

// cutLine splits off the first line, without its LF or CRLF.
func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte{'\n'})
	return bytes.TrimSuffix(line, []byte{'\r'}), rest
}

// eachLine leaves out the empty ones.
func eachLine(take func(line []byte)) *lines {
	return &lines{take: func(text []byte) {
		for len(text) > 0 {
			var line []byte
			if line, text = cutLine(text); len(line) > 0 {
				take(line)
			}
		}
	}}
}

func startGrep(pattern string, counter *wordcount.Counter) (*lines, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	literal, _ := expression.LiteralPrefix()
	prefix := []byte(literal)
	return &lines{take: func(text []byte) {
		for len(text) > 0 {
			// Only a line with the pattern's fixed start can match.
			before, _, found := bytes.Cut(text, prefix)
			if !found {
				return
			}
			var line []byte
			line, text = cutLine(text[bytes.LastIndexByte(before, '\n')+1:])
			for _, match := range expression.FindAll(line, -1) {
				counter.AddKey(match)
			}
		}
	}}, nil
}

func startPairs(counter *wordcount.Counter) *lines {
	var pair []byte
	return eachLine(func(line []byte) {
		var previous []byte
		for word := range wordcount.Words(line) {
			if previous != nil {
				pair = append(append(append(pair[:0], previous...), ' '), word...)
				counter.AddKey(pair)
			}
			previous = word
		}
	})
}
