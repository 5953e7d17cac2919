package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxSlowdown is the highest ratio of the plugin's time to the other build's that passes.
const maxSlowdown = 1.1

// row is one program at one piece of work. A row without results is left out.
type row struct {
	program string
	// results holds the program's own measurement, and then the other build's if there is one.
	results []measurement
	// untimed marks runs that last as long as the benchmark lets them, so that only their memory counts.
	untimed bool
}

// table prints rows as they come, in Markdown.
type table struct {
	out       io.Writer
	comparing bool
	// regressions has an entry for each row that is too much slower than the other build.
	regressions []error
}

func (t *table) printHeader() {
	titles := []string{"Work", "Program", "Time", "Requests", "Writes", "Peak memory", "Against the first of its work"}
	if t.comparing {
		titles = append(titles, "Other build's time", "Other build's memory", "Time against the other build")
	}
	t.printLine(titles)
	t.printLine(slices.Repeat([]string{"---"}, len(titles)))
}

func (t *table) printLine(cells []string) {
	_, _ = fmt.Fprintf(t.out, "| %s |\n", strings.Join(cells, " | "))
}

// add prints the rows of one piece of work. ratio compares each later row with the first.
func (t *table) add(work string, ratio func(m, first measurement) string, rows ...row) {
	for i, r := range rows {
		if len(r.results) == 0 {
			continue
		}
		own := r.results[0]
		title := work
		againstFirst := ""
		if i > 0 {
			title = ""
			againstFirst = ratio(own, rows[0].results[0])
		}
		cells := []string{
			title, r.program, r.seconds(own), fmt.Sprint(own.requests), fmt.Sprint(own.writes),
			megabytes(own), againstFirst,
		}
		if t.comparing {
			cells = append(cells, t.compare(work, r)...)
		}
		t.printLine(cells)
	}
}

// compare returns a row's cells about the other build, and records a regression.
func (t *table) compare(work string, r row) []string {
	if len(r.results) < 2 {
		return []string{"", "", ""}
	}
	own, other := r.results[0], r.results[1]
	if r.untimed {
		return []string{"", megabytes(other), ""}
	}
	if slowdown := float64(own.took) / float64(other.took); slowdown > maxSlowdown {
		regression := fmt.Errorf("%s: %s takes %.3f times as long as the other build", work, r.program, slowdown)
		t.regressions = append(t.regressions, regression)
	}
	return []string{r.seconds(other), megabytes(other), timeRatio(own, other)}
}

func (r row) seconds(m measurement) string {
	if r.untimed {
		return ""
	}
	return fmt.Sprintf("%.2f s", m.took.Seconds())
}

func megabytes(m measurement) string {
	if m.peak == 0 {
		return ""
	}
	return fmt.Sprintf("%d MB", m.peak/1e6)
}

func timeRatio(m, base measurement) string {
	return fmt.Sprintf("%.2f", m.took.Seconds()/base.took.Seconds())
}

func memoryRatio(m, base measurement) string {
	return fmt.Sprintf("%.2f in memory", float64(m.peak)/float64(base.peak))
}

// report adds rows that are compared by time, unless a step has failed.
func (b *bench) report(work string, rows ...row) {
	if b.err == nil {
		b.table.add(work, timeRatio, rows...)
	}
}
