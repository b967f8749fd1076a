package spark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"rundata/edgeagent/api"
	"rundata/testbed"
)

const (
	// logBytes is how much of the end of a JVM's log an error shows.
	logBytes = 1500
	// killed is the exit status of a process that got SIGKILL.
	killed = 128 + 9
)

// jvm is the driver or an executor, with its standard streams as a line of messages.
type jvm struct {
	// title is what a sentence calls it.
	title string
	input *io.PipeWriter
	// alive ends with the process, or when that has been silent for too long. Its cause says which.
	alive context.Context
	end   context.CancelCauseFunc
	// answers has the answer to the one question that is asked at a time.
	answers chan json.RawMessage

	mu  sync.Mutex
	log []byte
	// The classes that it has loaded, now and at the last mark, and its longest pause since that.
	classes, classesAtMark int
	longestPause           time.Duration
	marked                 bool
}

// exitError is how a JVM ended by itself.
type exitError struct {
	status int
	text   string
}

func (e exitError) Error() string { return e.text }

// handler takes a JVM's message. Its error ends that JVM.
type handler func(kind string, body json.RawMessage) error

// startJVM copies its standard error to log, if that is not nil.
func startJVM(cluster *testbed.Cluster, node int, title string, command []string, log io.Writer, handle handler) *jvm {
	j := &jvm{title: title, answers: make(chan json.RawMessage, 1)}
	j.alive, j.end = context.WithCancelCause(context.Background())
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	j.input = input
	context.AfterFunc(j.alive, func() {
		input.Close()
		output.Close()
	})
	shown := log != nil
	if !shown {
		log = (*logEnd)(j)
	}

	read := make(chan struct{})
	go func() {
		defer close(read)
		if err := j.read(output, handle); err != nil {
			j.end(fmt.Errorf("%s: %w", title, err))
		}
	}()
	go func() {
		status, err := cluster.Exec(j.alive, node, command, stdin, stdout, log)
		stdout.Close()
		<-read // Its last words count before its end does.
		if err == nil {
			err = j.explainExit(status, shown)
		}
		j.end(err)
	}()
	return j
}

func (j *jvm) explainExit(status int, logShown bool) error {
	text := fmt.Sprintf("%s ended with status %d", j.title, status)
	if status == killed {
		text = j.title + " was killed, perhaps at its node's memory limit"
	} else if log := j.logged(); !logShown && log != "" {
		text += "; its log ends:\n" + log
	}
	return exitError{status, text}
}

func (j *jvm) read(output io.Reader, handle handler) error {
	// A JVM beats every second, so this also ends one that has frozen.
	silence := time.AfterFunc(api.Silence, func() { j.end(fmt.Errorf("%s was silent for %v", j.title, api.Silence)) })
	defer silence.Stop()
	for messages := json.NewDecoder(output); ; {
		var message struct {
			Kind string
			Body json.RawMessage
		}
		err := messages.Decode(&message)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		silence.Stop() // A handler may wait for the user's terminal.
		if err == nil {
			err = j.take(message.Kind, message.Body, handle)
		}
		if err != nil {
			return err
		}
		silence.Reset(api.Silence)
	}
}

func (j *jvm) take(kind string, body json.RawMessage, handle handler) error {
	switch kind {
	case "beat":
		return with(body, j.noteBeat)
	case "pulse", "timerCost":
		offer(j.answers, body)
		return nil
	}
	return handle(kind, body)
}

// with decodes a message's body for use.
func with[Body any](body json.RawMessage, use func(Body)) error {
	var decoded Body
	err := json.Unmarshal(body, &decoded)
	if err == nil {
		use(decoded)
	}
	return err
}

// offer fills a channel of one place, unless it is full or nil.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// send has no error: a JVM that cannot be written to is no longer alive.
func (j *jvm) send(kind string, body any) {
	if err := json.NewEncoder(j.input).Encode(map[string]any{"kind": kind, "body": body}); err != nil {
		j.end(fmt.Errorf("write to %s: %w", j.title, err))
	}
}

// await returns the next value, unless the JVM or ctx ends with none there.
func await[T any](ctx context.Context, j *jvm, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-j.alive.Done():
		err = context.Cause(j.alive)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	select {
	case value = <-from:
		return value, nil
	default:
		return value, err
	}
}

func ask[Answer any](ctx context.Context, j *jvm, question string, use func(Answer)) error {
	j.send(question, nil)
	body, err := await(ctx, j, j.answers)
	if err != nil {
		return err
	}
	return with(body, use)
}

// stop closes its input, at which the process ends.
func (j *jvm) stop() { j.end(fmt.Errorf("%s was stopped", j.title)) }

// logEnd keeps the end of a JVM's standard error.
type logEnd jvm

func (l *logEnd) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.log = append(l.log, p...)
	l.log = l.log[max(0, len(l.log)-logBytes):]
	return len(p), nil
}

func (j *jvm) logged() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(j.log), ""))
}
