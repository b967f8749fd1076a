package main

import (
	"fmt"
	"strings"

	"rundata/orchestrator/results"
)

// page is one study's output.
type page struct {
	text   strings.Builder
	missed []error
}

func (p *page) header(titles ...string) {
	p.row(titles...)
	fmt.Fprintf(&p.text, "%s|\n", strings.Repeat("|---", len(titles)))
}

func (p *page) row(values ...string) { fmt.Fprintf(&p.text, "| %s |\n", strings.Join(values, " | ")) }

func (p *page) note(what string, ratio float64) { fmt.Fprintf(&p.text, "\n%s: %.3f\n", what, ratio) }

// target notes a ratio that may not pass a limit.
func (p *page) target(what string, ratio, limit float64) {
	what = fmt.Sprintf("%s (at most %g)", what, limit)
	p.note(what, ratio)
	if !(ratio <= limit) { // written so that NaN fails
		p.missed = append(p.missed, fmt.Errorf("missed a target: %s is %.3f", what, ratio))
	}
}

func seconds(value float64) string { return results.Seconds(value) }
func times(ratio float64) string   { return fmt.Sprintf("%.2f", ratio) }
func change(ratio float64) string  { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
func code(text string) string      { return "`" + text + "`" }
