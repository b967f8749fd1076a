package containers

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"rundata/topologies"
	"rundata/workloads/work"
)

// A pipeline's status is its last program's, so only the shell's complaint shows that an earlier one is missing.
// These are the words of BusyBox's sh, of bash and of env.
var notFound = regexp.MustCompile(`(?m)^(?:.*: line \d+: |sh: |bash: )(.+?): ` +
	`(?:not found|command not found|cannot execute: required file not found|.*bad interpreter: No such file.*)$` +
	`|^env: can't execute '(.+)': No such file`)

var pythonName = regexp.MustCompile(`^python[0-9.]*$`)

// opening keeps the start of what a command prints, and drops the rest.
type opening struct{ text []byte }

func (o *opening) Write(p []byte) (int, error) {
	const most = 64 << 10
	o.text = append(o.text, p[:min(len(p), most-len(o.text))]...)
	return len(p), nil
}

// missingName returns the program that a command could not start, or "".
func missingName(command string, stderr []byte, gaveOutput bool) string {
	found := notFound.FindSubmatch(stderr)
	if found == nil || gaveOutput && strings.Contains(command, "||") { // It may have had another to fall back on.
		return ""
	}
	return string(found[1]) + string(found[2])
}

// checkReducers tries each reducer's command on one line, once. Maps' commands are tried by the plain count.
func (s *store) checkReducers(ctx context.Context, d data) error {
	for stage := range d.plan.AllStages {
		if stage.Reduce == nil || stage.Reduce.Command == "" || s.tried[stage.Reduce.Command] {
			continue
		}
		if err := s.checkReducer(ctx, stage.Reduce.Command); err != nil {
			return fmt.Errorf("reducer %q: %w", stage.Reduce.Command, err)
		}
		s.tried[stage.Reduce.Command] = true
	}
	return nil
}

// checkReducer lets any other failure pass, since the line is not of the kind that the command expects.
func (s *store) checkReducer(ctx context.Context, command string) error {
	brief, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var printed, stderr opening
	argv := append([]string{"timeout", "-s", "KILL", "5"}, work.Spec{Command: command}.Argv()...)
	status, err := s.cluster.Exec(brief, topologies.Master, argv, strings.NewReader("1\t1\n"), &printed, &stderr)
	if err != nil && (brief.Err() == nil || ctx.Err() != nil) {
		return err
	}
	return s.explainMissing(ctx, missingName(command, stderr.text, status == 0 && len(printed.text) > 0))
}

// explainMissing returns the error for a program that could not be started, or nil if there is none.
func (s *store) explainMissing(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	// The shell says the same of a file that is there, if its interpreter is not.
	var start bytes.Buffer
	look := work.Spec{Command: `head -c 200 "$(command -v "$1")"`}
	if _, err := s.cluster.Exec(ctx, topologies.Master, append(look.Argv(), "sh", name), nil, &start, nil); err != nil {
		return err
	}
	return missingError(name, start.String(), s.cluster.Extras().Python)
}

// interpreter returns the program that the rest of a #! line names, past any env and its flags.
func interpreter(line string) string {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' }) {
		if path.Base(word) != "env" && !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

// missingError is given the start of the file that has the name, if there is one.
func missingError(name, start string, hasPython bool) error {
	problem, program := strings.TrimSpace(name)+": not found in the containers", name
	line, _, _ := strings.Cut(start, "\n")
	if rest, isScript := strings.CutPrefix(line, "#!"); isScript {
		program = interpreter(rest)
		problem = fmt.Sprintf("%s starts with %s, which the containers do not have", name, strings.TrimSpace(line))
	}
	isPython := pythonName.MatchString(path.Base(program))
	advice := "bring it with --file, or with image.files in the scenario"
	switch {
	case strings.HasSuffix(program, "\r"):
		problem, advice = fmt.Sprintf("%q: not found", program), "the script has Windows line ends; save it with LF"
	case strings.HasPrefix(start, "\x7fELF"):
		problem, advice = name+" needs a loader that the containers do not have", "link it statically"
	case strings.Contains(line, "/usr/bin/env") && (program == "sh" || program == "bash"):
		advice = "write #!/bin/" + program
	case isPython && !hasPython:
		advice = "add `image: {python: true}` to the scenario"
	case isPython:
		advice = "`image: {python: true}` gives python3, which is /usr/bin/python3"
	}
	return fmt.Errorf("%s; %s", problem, advice)
}
