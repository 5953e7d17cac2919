package check

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/document"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/task"
)

const (
	// maxChecks bounds what one document can have the plugin send.
	maxChecks     = 100
	maxNameLength = 63
)

// origin says who has written a document, and so what it may hold.
type origin int

const (
	// fromWorkload is written by whoever may edit the workload.
	fromWorkload origin = iota
	// fromUser is a file that the user has named.
	fromUser
)

// ParseFile reads the checks in a file that the user has named.
func ParseFile(source io.Reader) ([]Check, error) {
	checks, err := parse(source, fromUser)
	if err == nil && len(checks) == 0 {
		return nil, errors.New("it lists no checks")
	}
	return checks, err
}

func parse(source io.Reader, from origin) (checks []Check, _ error) {
	root, err := document.Read(source)
	if err != nil {
		return nil, err
	}
	// A later version may have keys that this one does not know, so its number is read first.
	keys, _ := root.Pairs(func(key document.Node) (string, error) { return strings.ToLower(key.Value), nil })
	version, given := keys["version"]
	if given && !version.Empty() && strings.TrimSuffix(strings.TrimSpace(version.Value), ".0") != "1" {
		return nil, version.Errorf("this release of the plugin reads only version 1")
	}
	readCheck := func(c *Check) func(document.Node) error {
		return func(n document.Node) error {
			switch err := c.read(n, from); {
			case err != nil:
				return err
			case slices.Contains(Names(checks), c.Name):
				return n.Errorf("another check is named %s too", c.Name)
			case len(checks) == maxChecks:
				return n.Errorf("there are more than %d checks", maxChecks)
			default:
				return nil
			}
		}
	}
	err = root.Read(document.Readers{
		"version": func(document.Node) error { return nil },
		"checks":  document.List(&checks, readCheck),
	})
	return checks, err
}

func (c *Check) read(n document.Node, from origin) error {
	var kinds []Kind
	ofKind := func(kind Kind, read func(document.Node) error) func(document.Node) error {
		return func(n document.Node) error {
			c.Kind, kinds = kind, append(kinds, kind)
			return read(n)
		}
	}
	onlyFromUser := func(read func(document.Node) error) func(document.Node) error {
		if from == fromUser {
			return read
		}
		return func(n document.Node) error { return n.Errorf("this is taken only from a file that --checks names") }
	}
	err := n.Read(document.Readers{
		"name":      document.Scalar(&c.Name, parseName),
		"workloads": onlyFromUser(c.readWorkloads),
		"http":      ofKind(KindHTTP, c.HTTP.read),
		"metric":    ofKind(KindMetric, c.Metric.read),
		"job":       ofKind(KindJob, c.readJob),
		"command":   ofKind(KindCommand, onlyFromUser(c.readCommand)),
	}, "workloads", "http", "metric", "job", "command")
	switch {
	case err != nil:
		return err
	case c.Name == "":
		return n.Errorf("it has no name")
	case len(kinds) != 1:
		return n.Errorf("it needs exactly one of http, metric, job and command")
	default:
		return nil
	}
}

func parseName(text string) (string, error) {
	if text == AllChecks {
		return "", fmt.Errorf("%q is what --skip-checks calls every check", text)
	}
	unfit := func(r rune) bool { return r == ',' || !unicode.IsPrint(r) }
	if utf8.RuneCountInString(text) > maxNameLength || strings.ContainsFunc(text, unfit) {
		return "", fmt.Errorf("%.70q is not one line of at most %d characters, without a comma", text, maxNameLength)
	}
	return text, nil
}

func (c *Check) readWorkloads(n document.Node) error {
	parse := func(text string) (string, error) {
		if !cluster.IsName(text[strings.Index(text, "/")+1:]) {
			return "", fmt.Errorf("%.70q is neither NAME nor TYPE/NAME", text)
		}
		return text, nil
	}
	err := document.List(&c.Workloads, func(name *string) func(document.Node) error {
		return document.Scalar(name, parse)
	})(n)
	if err == nil && len(c.Workloads) == 0 {
		return n.Errorf("it names no workload; leave it out for a check of all")
	}
	return err
}

func (c *Check) readJob(n document.Node) error {
	err := n.Read(document.Readers{"from": document.Scalar(&c.CronJob, task.ParseSource)})
	if err == nil && c.CronJob == "" {
		return n.Errorf("it needs from, as in from: cronjob/smoke")
	}
	return err
}

// readCommand keeps each word exactly as it is written.
func (c *Check) readCommand(n document.Node) error {
	for _, word := range n.Items() {
		if word.Kind != yaml.ScalarNode {
			return word.Errorf("expected a single value")
		}
		c.Command = append(c.Command, word.Value)
	}
	switch {
	case len(c.Command) == 0 || c.Command[0] == "":
		return n.Errorf("it names no program")
	case n.Kind == yaml.ScalarNode && strings.Contains(n.Value, " "):
		return n.Errorf("no shell is used, so write a list of words, as in [./e2e.sh, --fast]")
	default:
		return nil
	}
}

func (h *HTTP) read(n document.Node) error {
	h.Path = "/"
	err := n.Read(document.Readers{
		"port": document.Scalar(&h.Port, parsePort),
		"path": document.Scalar(&h.Path, parsePath),
		"body": document.Scalar(&h.Body, document.AsText),
		"status": document.List(&h.Statuses, func(status *int) func(document.Node) error {
			return document.Scalar(status, parseStatus)
		}),
	}, "path", "body", "status")
	if err == nil && h.Port == (intstr.IntOrString{}) {
		return n.Errorf("it has no port")
	}
	return err
}

// ParseHTTP reads PORT/PATH, the short way to an HTTP check, which is also its name.
func ParseHTTP(text string) (c Check, err error) {
	port, path, _ := strings.Cut(text, "/")
	c = Check{Name: text, Kind: KindHTTP}
	if c.HTTP.Port, err = parsePort(port); err == nil {
		c.HTTP.Path, err = parsePath("/" + path)
	}
	return c, err
}

func parsePort(text string) (intstr.IntOrString, error) {
	port := intstr.Parse(text)
	problems := validation.IsValidPortName(port.StrVal)
	if port.Type == intstr.Int {
		problems = validation.IsValidPortNum(int(port.IntVal))
	}
	if len(problems) > 0 {
		return intstr.IntOrString{}, fmt.Errorf("%.40q is neither a port from 1 to 65535 nor a port's name", text)
	}
	return port, nil
}

// parsePath refuses what could lead a request, which has the user's credentials, away from the pod.
func parsePath(text string) (string, error) {
	parsed, err := url.ParseRequestURI(text)
	if err != nil || !strings.HasPrefix(text, "/") || strings.ContainsAny(text, " #") {
		return "", fmt.Errorf("%.70q is not a path, such as /cart?id=1", text)
	}
	segments := strings.FieldsFunc(parsed.Path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) })
	if slices.Contains(segments, "..") || slices.Contains(segments, ".") || strings.Contains(parsed.Path, "%") {
		return "", fmt.Errorf("%.70q could lead away from the pod", text)
	}
	return text, nil
}

func parseStatus(text string) (int, error) {
	status, err := strconv.Atoi(text)
	if err != nil || status < 200 || status > 599 {
		return 0, fmt.Errorf("%.40q is not a status code from 200 to 599", text)
	}
	return status, nil
}

func (m *Metric) read(n document.Node) error {
	err := n.Read(document.Readers{
		"query": document.Scalar(&m.Query, parseQuery),
		"min":   document.Scalar(&m.Min, parseBound),
		"max":   document.Scalar(&m.Max, parseBound),
	}, "min", "max")
	switch {
	case err != nil:
		return err
	case m.Query == "":
		return n.Errorf("it has no query")
	case m.Min == nil && m.Max == nil:
		return n.Errorf("it needs a bound: min, max or both")
	case m.Min != nil && m.Max != nil && *m.Min > *m.Max:
		return n.Errorf("its min is above its max")
	default:
		return nil
	}
}

// variable leaves alone the ${1} of PromQL's own label_replace.
var variable = regexp.MustCompile(`\$\{([^\d}][^}]*)\}`)

func parseQuery(text string) (string, error) {
	known := variables(Subject{})
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		if _, isKnown := known[match[1]]; !isKnown {
			return "", fmt.Errorf("%.40q is none of ${pods}, ${window}, ${namespace} and ${workload}", match[0])
		}
	}
	return text, nil
}

func parseBound(text string) (*float64, error) {
	bound, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(bound) || math.IsInf(bound, 0) {
		return nil, fmt.Errorf("%.40q is not a number, such as 0.05", text)
	}
	return &bound, nil
}
