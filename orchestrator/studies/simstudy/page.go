package simstudy

import (
	"errors"
	"fmt"
	"strings"
)

// Page is a study's output as the manual has it, in Markdown.
type Page struct {
	text   strings.Builder
	missed []error
}

// Header starts a table.
func (p *Page) Header(titles ...string) {
	p.Row(titles...)
	fmt.Fprintf(&p.text, "%s|\n", strings.Repeat("|---", len(titles)))
}

// Row adds to a table.
func (p *Page) Row(values ...string) { fmt.Fprintf(&p.text, "| %s |\n", strings.Join(values, " | ")) }

// Note adds a line that gives a ratio.
func (p *Page) Note(what string, ratio float64) { fmt.Fprintf(&p.text, "\n%s: %.3f\n", what, ratio) }

// Target notes a ratio that may not pass a limit.
func (p *Page) Target(what string, ratio, limit float64) {
	what = fmt.Sprintf("%s (at most %g)", what, limit)
	p.Note(what, ratio)
	if !(ratio <= limit) { // written so that NaN fails
		p.missed = append(p.missed, fmt.Errorf("missed a target: %s is %.3f", what, ratio))
	}
}

// Missed names the targets that were missed, or is nil.
func (p *Page) Missed() error { return errors.Join(p.missed...) }

func (p *Page) String() string { return p.text.String() }

// Code sets text as code.
func Code(text string) string { return "`" + text + "`" }
