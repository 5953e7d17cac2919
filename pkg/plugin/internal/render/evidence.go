package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// cause is one piece of evidence, and how many targets have its like.
type cause struct {
	reconcile.Evidence
	target string
	// told says that the target's own message has the reason already.
	told    bool
	targets int
}

// evidenceText shows each distinct cause once.
func evidenceText[D any](p *Printer, results []reconcile.Result[D]) string {
	var causes []*cause
	byKey := map[string]*cause{}
	for _, result := range results {
		for _, item := range result.Evidence {
			key := causeKey(item)
			if byKey[key] == nil {
				told := item.Message != "" && strings.Contains(result.Message, item.Message)
				target := inContexts(p.name(result.Target), result.Context)
				byKey[key] = &cause{Evidence: item, target: target, told: told}
				causes = append(causes, byKey[key])
			}
			byKey[key].targets++
		}
	}
	var text strings.Builder
	for _, c := range causes {
		if !c.told || c.Probe != "" || c.Query != "" || len(c.Log) > 0 {
			p.writeCause(&text, c)
		}
	}
	return text.String()
}

// numbers are what differs between two pods that fail alike: times, addresses and counts.
var numbers = regexp.MustCompile(`\d+`)

func causeKey(item reconcile.Evidence) string {
	words := item.Message
	if item.ExitCode != nil {
		words = item.ExitReason // The message counts restarts.
	}
	words = numbers.ReplaceAllString(strings.Join(append([]string{words, item.Probe}, item.Log...), "\n"), "")
	if item.ExitCode != nil {
		words += fmt.Sprint(*item.ExitCode)
	}
	return item.Image + "\n" + item.Check + "\n" + item.Query + "\n" + words
}

func (p *Printer) writeCause(text *strings.Builder, c *cause) {
	heading := c.target
	if c.Pod != "" {
		heading += ": pod " + c.Pod
	}
	if c.Container != "" {
		heading += ", container " + c.Container
	}
	if c.Check != "" {
		heading += ", check " + c.Check
	}
	if c.targets > 1 {
		heading += fmt.Sprintf(" (affects %d)", c.targets)
	}
	fmt.Fprintf(text, "%s %s\n", p.errPainter.paint(bold, "evidence:"), Escape(heading))
	if !c.told {
		fmt.Fprintf(text, "  %s\n", p.text(strings.TrimSuffix(c.Reason+": "+c.Message, ": ")))
	}
	if c.Query != "" {
		fmt.Fprintf(text, "  query: %s\n", Escape(c.Query))
	}
	if c.Probe != "" {
		fmt.Fprintf(text, "  %s\n", Escape(c.Probe))
	}
	for _, line := range c.Log {
		fmt.Fprintf(text, "  | %s\n", Escape(strings.ReplaceAll(line, "\t", "    ")))
	}
}
