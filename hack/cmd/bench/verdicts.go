package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

const verdictTimeout = "--timeout=10s"

// upgrade is what one tool is asked to do.
type upgrade struct{ namespace, workload, chart, image string }

// judgingTool ships an image and says by its exit code whether that went well.
type judgingTool struct {
	name string
	ship func(b *bench, u upgrade) error
}

var judgingTools = []judgingTool{
	{"kubectl deploy release --wait", func(b *bench, u upgrade) error {
		return b.command(b.plugin,
			"release", u.image, u.workload, "-n", u.namespace, "--wait", "--soak=5s", verdictTimeout).Run()
	}},
	{"kubectl rollout status", func(b *bench, u upgrade) error {
		set := b.command(b.kubectl(), "set", "image", u.workload, "app="+u.image, "-n", u.namespace)
		if err := set.Run(); err != nil {
			return fmt.Errorf("setting the image: %s", err.Error()) // Not wrapped, as it is no verdict.
		}
		return b.command(b.kubectl(), "rollout", "status", u.workload, "-n", u.namespace, verdictTimeout).Run()
	}},
	{"helm upgrade --wait", func(b *bench, u upgrade) error { return b.helmUpgrade(u, verdictTimeout) }},
}

func (b *bench) helmUpgrade(u upgrade, flag string) error {
	return b.command(filepath.Join(b.box.Bin(), "helm"),
		"upgrade", "--install", "web", u.chart, "-n", u.namespace, "--set=image="+u.image, "--wait", flag).Run()
}

// verdicts puts the same upgrades through the plugin and its peers, and fails if the plugin gets one wrong.
func verdicts(b *bench) {
	titles, scores := []string{"The new image", "Right"}, make([]int, len(judgingTools))
	for _, tool := range judgingTools {
		titles = append(titles, tool.name)
	}
	_, _ = fmt.Fprintln(b.table.out)
	b.table.printLine(titles)
	b.table.printLine(slices.Repeat([]string{"---"}, len(titles)))
	words := map[bool]string{true: "passes", false: "fails"}
	for i, c := range verdictCases {
		cells := []string{c.name, words[c.succeeds]}
		for tool, got := range b.judgeCase(c, i) {
			cell := fmt.Sprintf("%s, %.1f s", words[got.succeeded], got.took.Seconds())
			if got.succeeded == c.succeeds {
				scores[tool]++
			} else {
				cell = "**" + cell + "**"
			}
			cells = append(cells, cell)
		}
		if b.err != nil {
			return
		}
		b.table.printLine(cells)
	}
	cells := []string{"Right answers", fmt.Sprint(len(verdictCases))}
	for _, score := range scores {
		cells = append(cells, fmt.Sprint(score))
	}
	b.table.printLine(cells)
	if scores[0] < len(verdictCases) {
		b.check(errors.New("the plugin has given a wrong verdict"))
	}
}

type answer struct {
	succeeded bool
	took      time.Duration
}

// judgeCase gives each tool a namespace of its own, and lets them all run at once.
func (b *bench) judgeCase(c verdictCase, number int) []answer {
	repository, kind := fmt.Sprint("case-", number), cmp.Or(c.kind, "Deployment")
	u := upgrade{workload: kind + "/web", chart: b.writeChart(kind, c.annotations)}
	u.image = b.pushCase(repository + ":1")
	var namespaces []string
	for tool := range judgingTools {
		u.namespace = fmt.Sprint(repository, "-", tool)
		namespaces = append(namespaces, u.namespace)
		b.check(b.helmUpgrade(u, "--create-namespace"))
	}
	if c.before != nil {
		c.before(b, namespaces)
	}
	u.image = b.pushCase(repository+":2", strings.Fields(c.image)...)
	answers := make([]answer, len(judgingTools))
	var running errgroup.Group
	for i, tool := range judgingTools {
		own := u
		own.namespace = namespaces[i]
		running.Go(func() error {
			started := time.Now()
			err := tool.ship(b, own)
			answers[i] = answer{succeeded: err == nil, took: time.Since(started)}
			if _, isVerdict := errors.AsType[*exec.ExitError](err); isVerdict {
				return nil
			}
			return err
		})
		if c.meanwhile != nil {
			running.Go(func() error { return c.meanwhile(b, own.namespace) })
		}
	}
	b.check(running.Wait())
	// Pods that go on crashing would slow the later cases.
	b.execute(b.kubectl(), append([]string{"delete", "namespace", "--wait=false"}, namespaces...)...)
	return answers
}

func (b *bench) pushCase(tag string, options ...string) string {
	image, err := registry.NewImage(tag, options...)
	b.check(err)
	_, err = b.registry.Push(tag, image)
	b.check(err)
	return b.registry.Host + "/" + tag
}

const chartWorkload = `apiVersion: apps/v1
kind: %s
metadata:
  name: web
  annotations: {kubectl-deploy/checks: "checks: [{name: cart, http: {port: 8080, path: /cart}}]"}
spec:
  %s: {rollingUpdate: {%s}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {%s}}
    spec:
      tolerations: [{operator: Exists}]
      containers: [{name: app, image: "{{ .Values.image }}", ports: [{containerPort: 8080}]}]
`

func (b *bench) writeChart(kind, annotations string) string {
	chart := filepath.Join(b.box.Dir, "chart")
	manifest := fmt.Sprintf(chartWorkload, kind, "strategy", "maxUnavailable: 0", annotations)
	if kind == "DaemonSet" {
		manifest = fmt.Sprintf(chartWorkload, kind, "updateStrategy", "maxUnavailable: 2", annotations)
	}
	b.check(os.MkdirAll(filepath.Join(chart, "templates"), 0o755))
	const description = "{apiVersion: v2, name: web, version: 1.0.0}"
	b.check(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte(description), 0o644))
	b.check(os.WriteFile(filepath.Join(chart, "templates", "web.yaml"), []byte(manifest), 0o644))
	return chart
}
