package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/node"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/programs"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// PrometheusService is where the API server reaches the sandbox's Prometheus.
const PrometheusService = "monitoring/prometheus:9090"

const prometheusConfig = `
global: {scrape_interval: 500ms}
scrape_configs: [{job_name: pods, static_configs: [{targets: [%q]}]}]
`

// prometheusObjects put a Service before it. Their pod only passes connections on.
const prometheusObjects = `
apiVersion: v1
kind: Service
metadata: {name: prometheus}
spec: {selector: {app: prometheus}, ports: [{port: 9090}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: prometheus}
spec:
  selector: {matchLabels: {app: prometheus}}
  template:
    metadata: {labels: {app: prometheus}, annotations: {%s: "%s"}}
    spec: {containers: [{name: prometheus, image: "%s", ports: [{containerPort: 9090}]}]}
`

// Prometheus returns the URL of a real one that scrapes the simulated pods. The first call installs and starts it.
func (s *Sandbox) Prometheus() (string, error) { return s.prometheus() }

func (s *Sandbox) startPrometheus(ctx context.Context, options Options) (string, error) {
	program, err := programs.FindPrometheus(ctx, options.Log)
	if err != nil {
		return "", err
	}
	pods := httptest.NewServer(http.HandlerFunc(s.network.Metrics))
	context.AfterFunc(ctx, pods.Close)
	address, err := freeAddress()
	config := filepath.Join(s.Dir, "prometheus.yml")
	guarded, guardErr := s.controlPlane.reaper.guard(program)
	writeErr := os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, pods.Listener.Addr()), 0o644)
	if err := errors.Join(err, guardErr, writeErr); err != nil {
		return "", err
	}
	server := exec.CommandContext(ctx, guarded, "--config.file="+config, "--web.listen-address="+address,
		"--storage.tsdb.path="+filepath.Join(s.Dir, "prometheus"))
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := server.Start(); err != nil {
		return "", err
	}
	s.running.Go(func() { _ = server.Wait() }) // It reports the kill.
	if err := s.exposePrometheus(ctx, address); err != nil {
		return "", err
	}
	return "http://" + address, s.awaitScrape(ctx)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (s *Sandbox) exposePrometheus(ctx context.Context, address string) error {
	images := s.NewRegistry(registry.Options{})
	context.AfterFunc(ctx, images.Close)
	_, port, _ := net.SplitHostPort(address)
	_, err := images.Push("prometheus:2", registry.Image{Content: "prometheus"})
	return errors.Join(err,
		s.Load(ctx, "", "{apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}"),
		s.Load(ctx, "monitoring", fmt.Sprintf(prometheusObjects, node.ForwardsTo, port, images.Host+"/prometheus:2")))
}

// awaitScrape asks through the Service, so that all of the way is known to work.
func (s *Sandbox) awaitScrape(ctx context.Context) error {
	query := map[string]string{"query": "rate(requests_total[1m])"}
	var last []byte
	scraped := func(ctx context.Context) (bool, error) {
		last, _ = s.Client.CoreV1().
			Services("monitoring").
			ProxyGet("", "prometheus", "9090", "api/v1/query", query).
			DoRaw(ctx)
		return bytes.Contains(last, []byte(`"value"`)), nil
	}
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, startTimeout, true, scraped); err != nil {
		return fmt.Errorf("starting Prometheus: %w\n%s", err, last)
	}
	return nil
}
