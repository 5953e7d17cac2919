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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

const verdictTimeout = "--timeout=10s"

// upgrade is what one tool is asked to do.
type upgrade struct{ namespace, workload, chart, image string }

// judgingTool ships an image and says by its exit code whether that went well.
type judgingTool struct {
	name string
	ship func(b *bench, u upgrade) error
	// takes picks the cases that it is given. It gets all if that is nil.
	takes func(verdictCase) bool
}

func (b *bench) releaseUpgrade(u upgrade, flag string) error {
	return b.command(b.plugin, "release", u.image, u.workload, "-n", u.namespace, flag, "--soak=5s", verdictTimeout).
		Run()
}

// pluginTools is how many of the first judgingTools are the plugin.
const pluginTools = 2

var judgingTools = []judgingTool{
	{name: "release --wait", ship: func(b *bench, u upgrade) error { return b.releaseUpgrade(u, "--wait") }},
	{
		name: "release --canary 1",
		ship: func(b *bench, u upgrade) error { return b.releaseUpgrade(u, "--canary=1") },
		// Only a Deployment can have a canary, and a bad image is never written to it.
		takes: func(c verdictCase) bool { return c.kind == "" && c.meanwhile == nil },
	},
	{name: "kubectl rollout status", ship: func(b *bench, u upgrade) error {
		set := b.command(b.kubectl(), "set", "image", u.workload, "app="+u.image, "-n", u.namespace)
		if err := set.Run(); err != nil {
			return fmt.Errorf("setting the image: %s", err.Error()) // Not wrapped, as it is no verdict.
		}
		return b.command(b.kubectl(), "rollout", "status", u.workload, "-n", u.namespace, verdictTimeout).Run()
	}},
	{name: "helm upgrade --wait", ship: func(b *bench, u upgrade) error { return b.helmUpgrade(u, verdictTimeout) }},
}

func (b *bench) helmUpgrade(u upgrade, flag string) error {
	return b.command(filepath.Join(b.box.Bin(), "helm"),
		"upgrade", "--install", "web", u.chart, "-n", u.namespace, "--set=image="+u.image, "--wait", flag).Run()
}

// score sums up one tool's answers.
type score struct{ cases, right, podsLost int }

// verdicts puts the same upgrades through the plugin and its peers.
// It fails if the plugin gets one wrong, or loses a serving pod in spite of a canary.
func verdicts(b *bench) {
	titles, scores := []string{"The new image", "Right"}, make([]score, len(judgingTools))
	for _, tool := range judgingTools {
		titles = append(titles, tool.name)
	}
	_, _ = fmt.Fprintln(b.table.out)
	b.table.printLine(titles)
	b.table.printLine(slices.Repeat([]string{"---"}, len(titles)))
	for i, c := range verdictCases {
		cells := []string{c.name, verdictWords[c.succeeds]}
		for tool, got := range b.judgeCase(c, i) {
			cells = append(cells, scores[tool].add(c, got))
		}
		if b.err != nil {
			return
		}
		b.table.printLine(cells)
	}
	right, lost := []string{"Right answers", ""}, []string{"Serving pods lost to bad images", ""}
	for tool, s := range scores {
		right, lost = append(right, fmt.Sprint(s.right, " of ", s.cases)), append(lost, fmt.Sprint(s.podsLost))
		if tool < pluginTools && s.right < s.cases {
			b.check(errors.New("the plugin has given a wrong verdict"))
		}
	}
	b.table.printLine(right)
	b.table.printLine(lost)
	if scores[pluginTools-1].podsLost > 0 {
		b.check(errors.New("a serving pod was lost in spite of the canary"))
	}
}

var verdictWords = map[bool]string{true: "passes", false: "fails"}

// add counts an answer, which is nil if the tool was not asked, and returns its cell.
func (s *score) add(c verdictCase, got *answer) string {
	if got == nil {
		return "-"
	}
	s.cases++
	if !c.succeeds && c.meanwhile == nil {
		s.podsLost += got.podsLost
	}
	cell := fmt.Sprintf("%s, %.1f s", verdictWords[got.succeeded], got.took.Seconds())
	if got.succeeded != c.succeeds {
		return "**" + cell + "**"
	}
	s.right++
	return cell
}

type answer struct {
	succeeded bool
	took      time.Duration
	// podsLost counts the pods from before the upgrade that were gone or going when the tool ended.
	podsLost int
}

func (b *bench) livePods(namespace string) (sets.Set[types.UID], error) {
	pods, err := b.box.Client.CoreV1().Pods(namespace).List(b.ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	live := sets.New[types.UID]()
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil {
			live.Insert(pod.UID)
		}
	}
	return live, nil
}

func (b *bench) ask(tool judgingTool, u upgrade) (*answer, error) {
	before, beforeErr := b.livePods(u.namespace)
	started := time.Now()
	err := tool.ship(b, u)
	got := &answer{succeeded: err == nil, took: time.Since(started)}
	if _, isVerdict := errors.AsType[*exec.ExitError](err); isVerdict {
		err = nil
	}
	after, afterErr := b.livePods(u.namespace)
	got.podsLost = before.Difference(after).Len()
	return got, errors.Join(err, beforeErr, afterErr)
}

// judgeCase gives each tool a namespace of its own, and lets them all run at once.
func (b *bench) judgeCase(c verdictCase, number int) []*answer {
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
	answers := make([]*answer, len(judgingTools))
	var running errgroup.Group
	for i, tool := range judgingTools {
		if tool.takes != nil && !tool.takes(c) {
			continue
		}
		own := u
		own.namespace = namespaces[i]
		running.Go(func() (err error) {
			answers[i], err = b.ask(tool, own)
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
