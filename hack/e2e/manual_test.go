package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A documentedStep is a command in a page's console block, with the output that the page shows for it.
type documentedStep struct {
	command string
	output  []string
}

// fails says whether the page shows the command failing. The errors that status shows are the cluster's.
func (s documentedStep) fails() bool {
	return strings.Contains("\n"+strings.Join(s.output, "\n"), "\nerror: ") &&
		!strings.HasPrefix(s.command, "kubectl deploy status")
}

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")

func documentedSteps(page string) (steps []documentedStep) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				steps = append(steps, documentedStep{command: strings.TrimSpace(command)})
			} else {
				last := &steps[len(steps)-1]
				last.output = append(last.output, line)
			}
		}
	}
	return steps
}

// varying matches what differs from one run to the next.
var varying = regexp.MustCompile(strings.Join([]string{
	`127\.0\.0\.1:\d+`,
	`\b[0-9a-f]{12,64}\b`,
	`\bapi(-canary)?-\w+-\w{5}\b`,
	`\b[Rr]un \w{8}\b`,
	`(\b\w{8}|-) (\d+[ms])+ `,
	`\d{4}-\d\d-\d\dT[\d:]+Z`,
	// A crash loop is caught in whichever of its states the pod is in.
	`, container api: .*`,
}, "|"))

var progressLine = regexp.MustCompile(`\((\d+[ms])+\)$|^Run \w+ is to change|^Wave \d|^Checking that`)

func steadyText(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		line = strings.Join(strings.Fields(line), " ")
		if line != "" && !progressLine.MatchString(line) {
			text.WriteString(varying.ReplaceAllString(line, "...") + "\n")
		}
	}
	return text.String()
}

// TestManual types each page's commands into one shell in a sandbox of its own, as a reader would.
func TestManual(t *testing.T) {
	t.Parallel()
	if output, err := exec.Command("go", "build", "-o", pluginDir, "../cmd/sandbox").CombinedOutput(); err != nil {
		t.Fatalf("building the sandbox: %v\n%s", err, output)
	}
	for _, name := range []string{"tutorial.md", "recipes.md", "runbook.md"} {
		t.Run(name, func(t *testing.T) {
			page, err := os.ReadFile(filepath.Join("../../docs", name))
			must(t, err)
			steps := documentedSteps(string(page))
			if len(steps) == 0 {
				t.Fatal("the page has no commands")
			}
			records := typeSteps(t, steps)
			for i, step := range steps {
				checkStep(t, step, filepath.Join(records, fmt.Sprint(i)))
			}
		})
	}
}

// typeSteps returns a directory with each step's output and exit code.
func typeSteps(t *testing.T, steps []documentedStep) string {
	records := t.TempDir()
	var script strings.Builder
	fmt.Fprintf(&script, "export HOME=%[1]q TMPDIR=%[1]q\n", t.TempDir())
	for i, step := range steps {
		record := filepath.Join(records, fmt.Sprint(i))
		fmt.Fprintf(&script, "{ %s\n} >%q 2>&1\necho $? >%q\n", step.command, record, record+".code")
	}
	shell := exec.Command(filepath.Join(pluginDir, "sandbox"), "up", "--plain", "--", "bash", "-c", script.String())
	shell.Dir = "../.."
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return records
}

func checkStep(t *testing.T, step documentedStep, record string) {
	t.Helper()
	output, err := os.ReadFile(record)
	must(t, err)
	code, err := os.ReadFile(record + ".code")
	must(t, err)
	if failed := string(code) != "0\n"; failed != step.fails() {
		t.Errorf("$ %s\nexit code %s%s", step.command, code, output)
	}
	if got, want := steadyText(strings.Split(string(output), "\n")), steadyText(step.output); got != want {
		t.Errorf("$ %s\nprinted:\n%s\nbut the page shows:\n%s", step.command, got, want)
	}
}
