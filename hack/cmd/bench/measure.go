package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// bench is one sandbox. After its first error, every step does nothing.
type bench struct {
	options
	ctx   context.Context
	box   *sandbox.Sandbox
	proxy *proxy.Proxy
	// farProxies are those of further contexts.
	farProxies []*proxy.Proxy
	registry   *registry.Registry
	kubeconfig string
	table      *table
	// lastNumber is what nextNumber last returned.
	lastNumber int
	err        error
}

func (b *bench) check(err error) { b.err = cmp.Or(b.err, err) }

// nextNumber returns a number above 1 that it has not returned before, for a run that must change something.
func (b *bench) nextNumber() int {
	b.lastNumber = max(b.lastNumber, 1) + 1
	return b.lastNumber
}

// measurement is one timed run.
type measurement struct {
	took             time.Duration
	requests, writes int
	// peak is the most memory held, in bytes, or zero if the work ran in this process.
	peak int64
}

func (b *bench) kubectl() string { return filepath.Join(b.box.Bin(), "kubectl") }

func (b *bench) command(binary string, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, binary, args...)
	command.Env = []string{"KUBECONFIG=" + b.kubeconfig, "HOME=" + b.box.Dir}
	return command
}

// execute measures a run that must succeed.
func (b *bench) execute(binary string, args ...string) measurement {
	return b.executeExpecting(0, binary, args...)
}

func (b *bench) executeExpecting(exitCode int, binary string, args ...string) measurement {
	var stderr bytes.Buffer
	command := b.command(binary, args...)
	command.Stderr = &stderr
	var peak int64
	m := b.timed(func() error {
		if err := command.Start(); err != nil {
			return err
		}
		stop := watchMemory(command.Process.Pid, &peak)
		defer stop()
		_ = command.Wait() // The exit code is judged below.
		if command.ProcessState.ExitCode() != exitCode {
			return fmt.Errorf("%s: %s, want %d\n%.2000s", command, command.ProcessState, exitCode, &stderr)
		}
		return nil
	})
	m.peak = peak
	return m
}

// watchMemory samples a process's high-water mark until stop is called.
// The figure that wait4 gives would include this process's own memory at the fork.
func watchMemory(pid int, peak *int64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for ctx.Err() == nil {
			*peak = max(*peak, processMemory(pid, "VmHWM"))
			time.Sleep(10 * time.Millisecond)
		}
	})
	return func() {
		cancel()
		sampling.Wait()
	}
}

// processMemory reads one figure of a process, in bytes. It is zero where there is no /proc.
func processMemory(pid int, figure string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), figure+":")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}

func (b *bench) timed(work func() error) measurement {
	if b.err != nil {
		return measurement{}
	}
	proxies := append([]*proxy.Proxy{b.proxy}, b.farProxies...)
	for _, through := range proxies {
		through.Reset()
	}
	b.registry.Reset()
	started := time.Now()
	b.check(work())
	m := measurement{took: time.Since(started)}
	for _, through := range proxies {
		for _, request := range through.Requests() {
			m.requests++
			if request.Writes() {
				m.writes++
			}
		}
	}
	return m
}

// kill ends a process that has been started.
func kill(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait() // It reports the kill.
}
