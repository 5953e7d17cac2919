// Command bench times the built plugin beside kubectl, on a sandbox without controllers and with latency added.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

const roundTrip = 30 * time.Millisecond

func main() {
	plugin := flag.String("plugin", "bin/kubectl-deploy", "the built plugin")
	only := flag.String("only", "", "run only the benchmarks that match this pattern")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *plugin, *only)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, plugin, only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s added to each request\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), roundTrip)
	fmt.Println("| Work | Program | Time | Requests | Writes | Peak memory | Against the first of its work |\n| --- | --- | --- | --- | --- | --- | --- |")
	for _, benchmark := range benchmarks {
		if chosen.MatchString(benchmark.name) {
			if err := inFreshSandbox(ctx, plugin, benchmark.run); err != nil {
				return fmt.Errorf("%s: %w", benchmark.name, err)
			}
		}
	}
	return nil
}

// inFreshSandbox keeps one benchmark's objects from weighing on the next.
func inFreshSandbox(ctx context.Context, plugin string, benchmark func(*bench)) (err error) {
	box, err := sandbox.Start(ctx, sandbox.Options{NoControllers: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Stop()) }()
	b := &bench{ctx: ctx, box: box, plugin: plugin, kubeconfig: filepath.Join(box.Dir, "kubeconfig"), registry: box.NewRegistry(registry.Options{})}
	defer b.registry.Close()
	if b.proxy, err = box.NewProxy(b.kubeconfig, "default"); err != nil {
		return err
	}
	defer b.proxy.Close()
	b.proxy.SetLatency(roundTrip)
	b.execute("kubectl", "api-resources") // Both programs share this discovery cache.
	benchmark(b)
	return b.err
}
