package render

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// maxLiveLines keeps the live block shorter than a screen, beyond which it could not be redrawn.
	maxLiveLines = 12
	// maxSilence is how long a log goes without a sign of life.
	maxSilence = 30 * time.Second
)

// Progress shows what is being waited for, on stderr. On a terminal it is redrawn in place.
// A log gets a line for each new obstacle and each verdict, and a sign of life when it has been silent.
type Progress struct {
	*display
	context string
}

// display is what the Progress of all contexts share.
type display struct {
	out  io.Writer
	live bool
	name func(cluster.Ref) string

	mu      sync.Mutex
	waiting []awaited
	shown   map[awaited]*waitState
	drawn   int
	// silentSince is when the log got its last line, or the first wait began.
	silentSince time.Time
}

type awaited struct {
	context string
	target  cluster.Ref
}

type waitState struct {
	line string
	// obstacles are those that the log has told of.
	obstacles []string
}

// NewProgress returns an empty Progress.
func (p *Printer) NewProgress() Progress {
	live := !p.Streaming && printers.IsTerminal(p.ErrOut) && os.Getenv("TERM") != "dumb"
	return Progress{display: &display{out: p.ErrOut, live: live, name: p.name, shown: map[awaited]*waitState{}}}
}

// InContext returns the part of the display that is about one context among several.
func (p Progress) InContext(context string) Progress {
	p.context = context
	return p
}

// Update says what a target is now waiting for, and since when. The empty target is the run as a whole.
func (p Progress) Update(target cluster.Ref, progress workload.Progress, elapsed time.Duration) {
	key, message := awaited{context: p.context, target: target}, progress.Message
	if target.Kind != "" {
		message = p.name(target) + ": " + message
	}
	line := Escape(ShortenDigests(inContexts(message, p.context)))

	p.mu.Lock()
	defer p.mu.Unlock()
	state, ended := p.shown[key], progress.State != workload.Pending
	if state == nil && ended {
		return // It was never waited for, and the table has its result.
	}
	if state == nil {
		if len(p.waiting) == 0 {
			p.silentSince = time.Now()
		}
		state = &waitState{}
		p.shown[key], p.waiting = state, append(p.waiting, key)
	}
	changed := state.line != line
	state.line = line
	switch {
	case p.live && changed:
		p.redraw("")
	case p.live:
	case ended:
		p.log(line, elapsed)
	case progress.Obstacle != "" && !slices.Contains(state.obstacles, progress.Obstacle):
		state.obstacles = append(state.obstacles, progress.Obstacle)
		p.log(line, elapsed)
	case time.Since(p.silentSince) >= maxSilence && len(p.waiting) > 1:
		p.log(fmt.Sprintf("%s; waiting for %d more", line, len(p.waiting)-1), elapsed)
	case time.Since(p.silentSince) >= maxSilence:
		p.log(line, elapsed)
	}
}

func (p *display) log(line string, elapsed time.Duration) {
	p.silentSince = time.Now()
	_, _ = fmt.Fprintf(p.out, "%s (%s)\n", line, elapsed.Round(time.Second))
}

// Done removes a target from the display.
func (p Progress) Done(target cluster.Ref) {
	key := awaited{context: p.context, target: target}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.shown, key)
	p.waiting = slices.DeleteFunc(p.waiting, func(other awaited) bool { return other == key })
	if p.live {
		p.redraw("")
	}
}

// Announce prints a line that stays, above those that are redrawn.
func (p Progress) Announce(format string, args ...any) {
	line := Escape(fmt.Sprintf(format, args...)) + "\n"
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		p.redraw(line)
	} else {
		p.silentSince = time.Now()
		_, _ = io.WriteString(p.out, line)
	}
}

// Log prints a line of an object's log, which stays.
func (p Progress) Log(source cluster.Ref, text string) {
	p.Announce("%s", inContexts(p.name(source)+" | "+strings.ReplaceAll(text, "\t", "    "), p.context))
}

func (p *display) redraw(above string) {
	var frame strings.Builder
	if p.drawn > 0 {
		// An echoed ^C leaves the cursor in the middle of its line.
		fmt.Fprintf(&frame, "\r\x1b[%dA\x1b[J", p.drawn)
	}
	frame.WriteString(above)
	width := Width(p.out)
	p.drawn = min(len(p.waiting), maxLiveLines)
	for _, target := range p.waiting[:p.drawn] {
		// A line that wraps would throw off the count of lines to erase.
		fmt.Fprintf(&frame, "%.*s\n", width-1, p.shown[target].line)
	}
	if more := len(p.waiting) - p.drawn; more > 0 {
		fmt.Fprintf(&frame, "and %d more\n", more)
		p.drawn++
	}
	_, _ = io.WriteString(p.out, frame.String())
}

// Width returns the columns of a terminal, and 80 for any other stream.
func Width(stream io.Writer) int {
	if file, isFile := stream.(*os.File); isFile {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 1 {
			return width
		}
	}
	return 80
}
