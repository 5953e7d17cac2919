// Command sandbox runs a throw-away cluster for trying the plugin by hand.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	root := &cobra.Command{Use: "sandbox", Short: "A throw-away cluster on loopback", SilenceUsage: true}
	root.AddCommand(upCommand(), pushCommand(), serveCommand())
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func upCommand() *cobra.Command {
	var options sandbox.Options
	var latency time.Duration
	var withPrometheus bool
	command := &cobra.Command{
		Use:   "up [-- COMMAND...]",
		Short: "Run a sandbox until Ctrl-C, or for as long as a command runs in it",
		RunE: func(command *cobra.Command, args []string) (err error) {
			command.PrintErrln("Starting etcd, kube-apiserver and kube-controller-manager on loopback...")
			box, err := sandbox.Start(command.Context(), options)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, box.Stop()) }()
			if withPrometheus {
				if _, err := box.Prometheus(); err != nil {
					return err
				}
				command.PrintErrln("Prometheus is at " + sandbox.PrometheusService)
			}
			return serve(command.Context(), box, latency, args)
		},
	}
	command.Flags().BoolVar(&options.Plain, "plain", false, "Serve no custom resources")
	command.Flags().BoolVar(&options.NoControllers, "no-controllers", false, "Run only etcd and the API server")
	command.Flags().BoolVar(&withPrometheus, "prometheus", false, "Also run a real Prometheus, which scrapes the pods")
	command.Flags().DurationVar(&latency, "latency", 0, "Delay every request by this much")
	return command
}

const instructions = `
The sandbox is running. In another terminal:

  . %s
  sandbox push $REGISTRY/shop/web:stable
  kubectl create deployment web --image=$REGISTRY/shop/web:stable
  sandbox push $REGISTRY/shop/web:stable
  kubectl deploy rollout-latest deploy/web --wait

Or follow docs/tutorial.md there.
Press Ctrl-C here to stop it and remove everything.
`

func serve(ctx context.Context, box *sandbox.Sandbox, latency time.Duration, args []string) error {
	images := box.NewRegistry(registry.Options{})
	defer images.Close()
	kubeconfig := filepath.Join(box.Dir, "kubeconfig")
	proxy, err := box.NewProxy(kubeconfig, "default")
	if err != nil {
		return err
	}
	defer proxy.Close()
	proxy.SetLatency(latency)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	settings := filepath.Join(box.Dir, "env")
	exports := fmt.Sprintf("export KUBECONFIG=%q KUBECACHEDIR=%q REGISTRY=%q PATH=%q:%q:\"$PATH\"\n",
		kubeconfig, filepath.Join(box.Dir, "cache"), images.Host, box.Bin(), filepath.Dir(self))
	if err := os.WriteFile(settings, []byte(exports), 0o600); err != nil {
		return err
	}
	if len(args) == 0 {
		fmt.Printf(instructions, settings)
		<-ctx.Done()
		return nil
	}
	child := exec.CommandContext(ctx, "sh", append([]string{"-c", `. "$0" && exec "$@"`, settings}, args...)...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	return child.Run()
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve DIRECTORY",
		Short: "Serve files on loopback, as a release site would, and print the URL",
		Args:  cobra.ExactArgs(1),
		Run: func(command *cobra.Command, args []string) {
			site := httptest.NewServer(http.FileServer(http.Dir(args[0])))
			defer site.Close()
			fmt.Println(site.URL)
			<-command.Context().Done()
		},
	}
}
