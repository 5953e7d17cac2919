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
)

// maxLiveLines keeps the live block shorter than a screen, beyond which it could not be redrawn.
const maxLiveLines = 12

// Progress shows what is being waited for, on stderr:
// redrawn in place on a terminal, as plain lines elsewhere.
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
	lines   map[awaited]string
	drawn   int
}

type awaited struct {
	context string
	target  cluster.Ref
}

// NewProgress returns an empty Progress.
func (p *Printer) NewProgress() Progress {
	live := !p.Streaming && printers.IsTerminal(p.ErrOut) && os.Getenv("TERM") != "dumb"
	return Progress{display: &display{out: p.ErrOut, live: live, name: p.name, lines: map[awaited]string{}}}
}

// InContext returns the part of the display that is about one context among several.
func (p Progress) InContext(context string) Progress {
	p.context = context
	return p
}

// Update says what a target is now waiting for, and since when. The empty target is the run as a whole.
func (p Progress) Update(target cluster.Ref, message string, elapsed time.Duration) {
	key := awaited{context: p.context, target: target}
	if target.Kind != "" {
		message = p.name(target) + ": " + message
	}
	line := Escape(ShortenDigests(inContexts(message, p.context)))

	p.mu.Lock()
	defer p.mu.Unlock()
	previous, known := p.lines[key]
	if line == previous {
		return
	}
	p.lines[key] = line
	if !known {
		p.waiting = append(p.waiting, key)
	}
	if p.live {
		p.redraw("")
	} else {
		_, _ = fmt.Fprintf(p.out, "%s (%s)\n", line, elapsed.Round(time.Second))
	}
}

// Done removes a target from the display.
func (p Progress) Done(target cluster.Ref) {
	key := awaited{context: p.context, target: target}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.lines, key)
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
		fmt.Fprintf(&frame, "%.*s\n", width-1, p.lines[target])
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
