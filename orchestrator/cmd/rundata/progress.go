package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// progress reports on standard error: a line for each step and, on a terminal,
// a bar for the work between them.
type progress struct {
	w     io.Writer
	began time.Time
	bar   *progressbar.ProgressBar
}

func newProgress(cmd *cobra.Command) *progress {
	return &progress{w: cmd.ErrOrStderr(), began: time.Now()}
}

func (p *progress) phase(text string) {
	p.endBar()
	elapsed := time.Since(p.began)
	fmt.Fprintf(p.w, "[%2d:%02d] %s\n", int(elapsed.Minutes()), int(elapsed.Seconds())%60, text)
}

// show draws the bar, starting one if there is none.
func (p *progress) show(title string, done, total int) {
	if p.bar == nil {
		file, isFile := p.w.(*os.File)
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(title), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))))
	}
	_ = p.bar.Set(done) // a broken terminal is no reason to stop
}

func (p *progress) endBar() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
