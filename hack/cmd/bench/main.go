// Command bench times the built plugin beside kubectl, and optionally beside another build of itself,
// on a sandbox with latency added.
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

type options struct {
	plugin, against string
	only            string
	skipSlowPeers   bool
}

func main() {
	var o options
	flag.StringVar(&o.plugin, "plugin", "bin/kubectl-deploy", "the built plugin")
	flag.StringVar(&o.against, "against", "", "another build to measure too; fail if a row is over a tenth slower")
	flag.StringVar(&o.only, "only", "", "run only the benchmarks that match this pattern")
	flag.BoolVar(&o.skipSlowPeers, "skip-slow-peers", false, "leave out the kubectl commands that take minutes")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	chosen, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s added to each request\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), roundTrip)
	results := &table{out: os.Stdout, comparing: o.against != ""}
	results.printHeader()
	matched := false
	for _, benchmark := range benchmarks {
		if !chosen.MatchString(benchmark.name) {
			continue
		}
		matched = true
		if err := inFreshSandbox(ctx, o, results, benchmark); err != nil {
			return fmt.Errorf("%s: %w", benchmark.name, err)
		}
	}
	if !matched {
		return fmt.Errorf("no benchmark matches %q", o.only)
	}
	return errors.Join(results.regressions...)
}

// inFreshSandbox keeps one benchmark's objects from slowing the next.
func inFreshSandbox(ctx context.Context, o options, results *table, benchmark benchmark) (err error) {
	box, err := sandbox.Start(ctx, sandbox.Options{NoControllers: !benchmark.controllers})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Stop()) }()
	b := &bench{
		options:    o,
		ctx:        ctx,
		box:        box,
		kubeconfig: filepath.Join(box.Dir, "kubeconfig"),
		registry:   box.NewRegistry(registry.Options{}),
		table:      results,
	}
	defer b.registry.Close()
	if b.proxy, err = box.NewProxy(b.kubeconfig, "default"); err != nil {
		return err
	}
	defer b.proxy.Close()
	b.proxy.SetLatency(roundTrip)
	b.execute(b.kubectl(), "api-resources") // Every program shares this discovery cache.
	benchmark.run(b)
	return b.err
}
