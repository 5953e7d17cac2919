// Package check asks more of a rollout than that its pods are Ready: their answers, metrics, a Job or a command.
package check

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Annotation holds a workload's own checks. It stays readable in every release.
const Annotation = "kubectl-deploy/checks"

// Kind says how a check measures.
type Kind string

// The kinds, as files and reports spell them.
const (
	KindHTTP    Kind = "http"
	KindMetric  Kind = "metric"
	KindJob     Kind = "job"
	KindCommand Kind = "command"
)

// Repeats tells the kinds that only read, and go on through the soak, from those that run once at its end.
func (k Kind) Repeats() bool { return k == KindHTTP || k == KindMetric }

// Check is plain data. Only the fields of its Kind are set.
type Check struct {
	Name string
	Kind Kind
	// Workloads, if there are any, are those that a check from a file is for. Each is NAME or TYPE/NAME.
	Workloads []string

	HTTP   HTTP
	Metric Metric
	// CronJob is the name of the one whose template the Job is made from.
	CronJob string
	Command []string
}

// HTTP is a GET to each new pod.
type HTTP struct {
	Port intstr.IntOrString
	// Path may end in a query.
	Path string
	// Statuses are those that pass. Without any, 2xx does.
	Statuses []int
	// Body is text that the reply must hold.
	Body string
}

// Metric is a Prometheus query whose one value must be within bounds.
type Metric struct {
	Query    string
	Min, Max *float64
}

// Outcome says what a measurement, or a whole check, has shown.
type Outcome string

// The outcomes, as reports spell them.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Unknown is no evidence either way.
	Unknown Outcome = "unknown"
)

// Result is a check's last measurement.
type Result struct {
	Name    string  `json:"name"`
	Kind    Kind    `json:"kind"`
	Outcome Outcome `json:"result"`
	Message string  `json:"message"`
	// Pod is the one that was asked, or that ran the Job.
	Pod string `json:"pod,omitempty"`
	// Query is as it was sent, and Value as Prometheus spelt it.
	Query string `json:"query,omitempty"`
	Value string `json:"value,omitempty"`
	// FailsOnOldPods says that the pods of the earlier template fail it too.
	FailsOnOldPods bool `json:"failsOnOldPods,omitempty"`

	// output is the start of a reply, or the end of a log.
	output []string
}

func (r Result) because(outcome Outcome, format string, args ...any) Result {
	r.Outcome, r.Message = outcome, fmt.Sprintf(format, args...)
	return r
}

func (r Result) String() string {
	predicates := map[Outcome]string{Passed: "has passed", Failed: "has failed", Unknown: "has no result"}
	return fmt.Sprintf("check %s %s: %s", r.Name, predicates[r.Outcome], r.Message)
}

func (c Check) result() Result { return Result{Name: c.Name, Kind: c.Kind} }

// Names returns those of the checks.
func Names(checks []Check) (names []string) {
	for _, c := range checks {
		names = append(names, c.Name)
	}
	return names
}

// Split returns the checks that wanted picks, and the rest.
func Split(checks []Check, wanted func(Kind) bool) (picked, rest []Check) {
	for _, c := range checks {
		if wanted(c.Kind) {
			picked = append(picked, c)
		} else {
			rest = append(rest, c)
		}
	}
	return picked, rest
}

func (c Check) isFor(workload cluster.Object) bool {
	return len(c.Workloads) == 0 ||
		slices.ContainsFunc(c.Workloads, func(name string) bool { return names(name, workload) })
}

func names(text string, workload cluster.Object) bool {
	kind, name, typed := strings.Cut(text, "/")
	if !typed {
		return text == workload.GetName()
	}
	return name == workload.GetName() && workload.Type().IsCalled(kind)
}
