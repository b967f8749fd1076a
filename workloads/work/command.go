package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

const (
	// Folder is where on a node commands run, and find the user's files.
	Folder = "/job"
	// Patience is how long a command may leave a batch unread, or go on after the last.
	Patience = 2 * time.Minute

	maxOutput     = 1 << 30
	maxComplaints = 2000
)

// Argv is the process that runs a [Command] on a node.
func (s Spec) Argv() []string { return []string{"sh", "-c", "cd " + Folder + " || exit\n" + s.Command} }

// Output takes what a command prints, and refuses more than a task could hold.
type Output struct {
	To    io.Writer
	bytes int
}

func (o *Output) Write(p []byte) (int, error) {
	if o.bytes += len(p); o.bytes > maxOutput {
		return 0, errors.New("it printed over 1 GiB for one task")
	}
	return o.To.Write(p)
}

// Complaints keeps the end of a command's standard error.
type Complaints struct{ tail []byte }

func (c *Complaints) Write(p []byte) (int, error) {
	c.tail = append(c.tail, p...)
	c.tail = c.tail[max(0, len(c.tail)-maxComplaints):]
	return len(p), nil
}

// Explain adds them to the command's failure.
func (c *Complaints) Explain(err error) error {
	if said := strings.TrimSpace(string(c.tail)); said != "" {
		return fmt.Errorf("the command failed: %w; its standard error ends: %s", err, said)
	}
	return fmt.Errorf("the command failed: %w", err)
}

type command struct {
	ctx        context.Context
	stop       context.CancelCauseFunc
	patience   time.Duration
	process    *exec.Cmd
	stdin      io.WriteCloser
	printed    *lines
	complaints Complaints
}

// Pipe starts a process and returns its standard input. printed is given each line that
// is not empty, on another goroutine, until Close has returned the process's fate.
func Pipe(ctx context.Context, argv []string, printed func(line []byte)) (io.WriteCloser, error) {
	return startCommand(ctx, argv, Patience, printed)
}

func startCommand(
	ctx context.Context, argv []string, patience time.Duration, printed func(line []byte),
) (_ *command, err error) {
	c := &command{patience: patience, printed: eachLine(printed)}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	c.process = exec.CommandContext(c.ctx, argv[0], argv[1:]...)
	c.process.Stdout, c.process.Stderr = &Output{To: c.printed}, &c.complaints
	c.process.WaitDelay = time.Second // for a child that it left behind
	killAsGroup(c.process)
	if c.stdin, err = c.process.StdinPipe(); err == nil {
		err = c.process.Start()
	}
	if err != nil {
		c.stop(nil)
		return nil, err
	}
	return c, nil
}

func (c *command) impatiently() *time.Timer {
	return time.AfterFunc(c.patience, func() { c.stop(fmt.Errorf("it neither read nor ended for %v", c.patience)) })
}

// Write ignores a broken pipe: a command may stop reading, and its exit status has the last word.
func (c *command) Write(p []byte) (int, error) {
	defer c.impatiently().Stop()
	_, _ = c.stdin.Write(p)
	return len(p), nil
}

func (c *command) Close() error {
	defer c.stop(nil)
	defer c.impatiently().Stop()
	c.stdin.Close()
	if err := c.process.Wait(); err != nil {
		return c.complaints.Explain(cmp.Or(context.Cause(c.ctx), err))
	}
	return c.printed.Close()
}
