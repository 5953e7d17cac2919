package evidence

import (
	"context"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// maxLineLength keeps one line of a log from filling a screen or a report.
const maxLineLength = 1000

// readLog returns the end of the log of the run that went wrong. While a container is down, that is its
// current log. Once it runs again it is the previous one, which the node may have removed already.
func readLog(ctx context.Context, reads cluster.Reader, problem workload.Problem, lines int) []string {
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
			return lastLines(text, lines)
		}
	}
	return nil
}

func lastLines(text string, count int) []string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	lines = lines[max(len(lines)-count, 0):]
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
		if len(line) > maxLineLength {
			lines[i] = strings.ToValidUTF8(line[:maxLineLength], "") + "..."
		}
	}
	return lines
}
