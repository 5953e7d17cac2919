package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// bench is one sandbox. After its first error, every step does nothing.
type bench struct {
	ctx                context.Context
	box                *sandbox.Sandbox
	proxy              *proxy.Proxy
	registry           *registry.Registry
	plugin, kubeconfig string
	err                error
}

func (b *bench) check(err error) { b.err = cmp.Or(b.err, err) }

// measurement is one timed run.
type measurement struct {
	program          string
	took             time.Duration
	requests, writes int
	// peak is the most memory held, in bytes, or zero if the work ran in this process.
	peak int64
}

// load creates in a namespace the objects that manifests gives for each number below count.
func (b *bench) load(namespace string, count int, manifests func(i int) string) {
	_, _ = b.box.Client.CoreV1().Namespaces().Create(b.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{}) // It may exist.
	var all strings.Builder
	for i := range count {
		all.WriteString("---\n" + manifests(i) + "\n")
	}
	if b.err == nil {
		b.check(b.box.Load(b.ctx, namespace, all.String()))
	}
}

// command returns a call of kubectl, or else of the plugin itself with program as its verb.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, b.plugin, append([]string{program}, args...)...)
	if program == "kubectl" {
		command = exec.CommandContext(b.ctx, filepath.Join(b.box.Bin(), "kubectl"), args...)
	}
	command.Env = []string{"KUBECONFIG=" + b.kubeconfig, "HOME=" + b.box.Dir}
	return command
}

func (b *bench) execute(program string, args ...string) measurement {
	command, stderr := b.command(program, args...), &bytes.Buffer{}
	command.Stderr = stderr
	var peak int64
	m := b.timed(program, func() error {
		if err := command.Start(); err != nil {
			return err
		}
		stop := watchMemory(command.Process.Pid, &peak)
		defer stop()
		if err := command.Wait(); err != nil {
			return fmt.Errorf("%s: %w\n%.2000s", command, err, stderr)
		}
		return nil
	})
	if m.peak = peak; program == "kubectl" {
		m.program += " " + args[0]
	}
	return m
}

// watchMemory samples a process's high-water mark until stop is called.
// The figure that wait4 gives would include this process's own memory at the fork.
func watchMemory(pid int, peak *int64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			*peak = max(*peak, memory(pid, "VmHWM"))
		}
	})
	return func() { cancel(); sampling.Wait() }
}

// memory reads one figure of a process, in bytes. It is zero where there is no /proc.
func memory(pid int, figure string) (kilobytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), figure+":")
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}

func (b *bench) timed(program string, work func() error) measurement {
	if b.err != nil {
		return measurement{}
	}
	b.proxy.Reset()
	b.registry.Reset()
	started := time.Now()
	b.check(work())
	m := measurement{program: program, took: time.Since(started)}
	for _, request := range b.proxy.Requests() {
		if m.requests++; request.Writes() {
			m.writes++
		}
	}
	return m
}

// median repeats a run that is short enough for noise to matter.
func median(times int, run func(i int) measurement) measurement {
	runs := make([]measurement, times)
	for i := range runs {
		runs[i] = run(i)
	}
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.took, b.took) })
	return runs[times/2]
}

// report prints a row per run. The ratio is each one's time over the first's.
func (b *bench) report(work string, runs ...measurement) {
	for i, m := range runs {
		peak, ratio := "", ""
		if m.peak > 0 {
			peak = fmt.Sprintf("%d MB", m.peak/1e6)
		}
		if i > 0 {
			work, ratio = "", fmt.Sprintf("%.2f", m.took.Seconds()/runs[0].took.Seconds())
		}
		if b.err == nil {
			fmt.Printf("| %s | %s | %.2f s | %d | %d | %s | %s |\n", work, m.program, m.took.Seconds(), m.requests, m.writes, peak, ratio)
		}
	}
}

func (m measurement) named(program string) measurement {
	m.program = program
	return m
}
