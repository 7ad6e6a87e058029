package main

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/rrwd/rrwd"
)

const (
	barDelay     = 300 * time.Millisecond // quick work shows no bar
	lineInterval = 3 * time.Second
)

// progress shows long work on standard error: as a bar on a terminal, and elsewhere as a line
// every few seconds.
type progress struct {
	terminal bool
	last     time.Time // of the start, then of the last line
	stage    string
	bar      *progressbar.ProgressBar
}

func newProgress() *progress {
	return &progress{terminal: term.IsTerminal(int(os.Stderr.Fd())), last: time.Now()}
}

func (p *progress) show(now rrwd.Progress) {
	switch waited := time.Since(p.last); {
	case p.terminal && waited >= barDelay:
		p.draw(now)
	case !p.terminal && waited >= lineInterval:
		amount := humanize.Comma(now.Done)
		if now.Total > 0 {
			amount = fmt.Sprintf("%d%%", 100*now.Done/now.Total)
		}
		fmt.Fprintf(os.Stderr, "%s: %s\n", now.Stage, amount)
		p.last = time.Now()
	}
}

func (p *progress) draw(now rrwd.Progress) {
	if p.bar == nil || p.stage != now.Stage {
		p.clear()
		options := []progressbar.Option{
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(now.Stage),
			progressbar.OptionThrottle(100 * time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish(),
		}
		if now.Total == 0 {
			now.Total, options = -1, append(options, progressbar.OptionShowCount())
		}
		p.stage, p.bar = now.Stage, progressbar.NewOptions64(now.Total, options...)
	}
	_ = p.bar.Set64(now.Done) // a bar that cannot be drawn must not stop the work
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
