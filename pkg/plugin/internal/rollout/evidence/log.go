package evidence

import (
	"context"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// maxLineLength keeps one line of a log from filling a screen or a report.
	maxLineLength = 1000
	// moreTries are a second apart, and hold up a rollback for as long.
	moreTries = 3
)

// ReadLog returns the end of the log of the run that went wrong. While a container is down, that is its
// current log. Once it runs again it is the previous one, which the node may have removed already.
func ReadLog(ctx context.Context, reads cluster.Reader, problem workload.Problem, lines int) []string {
	log := readLogOnce(ctx, reads, problem, lines)
	// If the previous log is gone, the run that has just begun is about to say the same.
	for try := 0; log == nil && problem.Kind == workload.Crashing && problem.Running && try < moreTries; try++ {
		if cluster.Sleep(ctx, time.Second) {
			log = readLogOnce(ctx, reads, problem, lines)
		}
	}
	return log
}

func readLogOnce(ctx context.Context, reads cluster.Reader, problem workload.Problem, lines int) []string {
	restarted := problem.Kind == workload.Crashing && problem.Running
	attempts := []bool{restarted}
	if problem.Kind == workload.Crashing {
		attempts = append(attempts, !restarted)
	}
	for _, previous := range attempts {
		request := cluster.LogRequest{Pod: problem.Pod, Container: problem.Container, Previous: previous, Lines: lines}
		text, err := reads.Log(ctx, request)
		// The kubelet answers 200 with these words for a log that is gone.
		gone := strings.HasPrefix(text, "unable to retrieve container logs for ")
		if err == nil && !gone && strings.TrimSpace(text) != "" {
			return LastLines(text, lines)
		}
	}
	return nil
}

// LastLines returns the end of a text as evidence.
func LastLines(text string, count int) []string {
	lines := splitLines(text)
	return shortened(lines[max(len(lines)-count, 0):])
}

// FirstLines returns its start.
func FirstLines(text string, count int) []string {
	lines := splitLines(text)
	return shortened(lines[:min(len(lines), count)])
}

func splitLines(text string) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return strings.Split(strings.TrimRight(text, "\r\n"), "\n")
}

func shortened(lines []string) []string {
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
		if len(line) > maxLineLength {
			lines[i] = strings.ToValidUTF8(line[:maxLineLength], "") + "..."
		}
	}
	return lines
}
