package check

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// View is how a rollout's pods stand at one moment.
type View struct {
	Now              time.Time
	NewPods, OldPods []corev1.Pod
	// Soaked says that nothing but the checks is left to wait for.
	Soaked bool
}

// Monitor runs one rollout's checks beside its judge. Only the judge's goroutine calls it.
type Monitor struct {
	workload cluster.Ref
	checks   []Check
	measurer Measurer
	interval time.Duration

	// measuring ends with lifetime, or when the Monitor is paused.
	lifetime, measuring context.Context
	stopMeasuring       context.CancelFunc

	series map[seriesKey]*series
	// soakedSince is when the Views last began to be Soaked.
	soakedSince time.Time
	// decided holds the results once a check has failed, or all have passed.
	decided []Result
}

// seriesKey has a pod only for an HTTP check.
type seriesKey struct {
	check string
	pod   types.UID
}

// NewMonitor measures until ctx ends, about five times in a soak. It returns nil if there are no checks.
func NewMonitor(
	ctx context.Context, measurer Measurer, ref cluster.Ref, checks []Check, soak time.Duration,
) *Monitor {
	if len(checks) == 0 {
		return nil
	}
	m := &Monitor{workload: ref, checks: checks, measurer: measurer, lifetime: ctx, series: map[seriesKey]*series{}}
	m.interval = min(max(soak/5, retryPause), longestPause)
	m.measuring, m.stopMeasuring = context.WithCancel(ctx)
	return m
}

// Look starts the measurements that are due, and returns how each check stands. It never waits.
func (m *Monitor) Look(view View) []Result {
	if m.decided != nil {
		return m.decided
	}
	if !view.Soaked {
		m.soakedSince = time.Time{}
	} else if m.soakedSince.IsZero() {
		m.soakedSince = view.Now
	}
	results := make([]Result, len(m.checks))
	for i, c := range m.checks {
		results[i] = m.lookAtCheck(c, view)
	}
	if Worst(results).Outcome != Unknown {
		m.decided = results
	}
	return results
}

func (m *Monitor) lookAtCheck(c Check, view View) Result {
	subject := SubjectOf(m.workload, view.NewPods, view.Now)
	if len(subject.Pods) == 0 {
		return c.result().because(Unknown, "no new pod was seen ready")
	}
	var results []Result
	for _, part := range subject.parts(c) {
		s := m.seriesOf(c, part)
		s.collect(view.Now)
		if s.isDue(view.Now, m.soakedSince, m.interval) {
			s.start(m.measuring, view.Now, m.measurement(s, part, view))
		}
		results = append(results, s.standing(m.soakedSince))
	}
	return Worst(results)
}

func (m *Monitor) seriesOf(c Check, part Subject) *series {
	key := seriesKey{check: c.Name}
	if c.Kind == KindHTTP {
		key.pod = part.Pods[0].UID
	}
	if m.series[key] == nil {
		m.series[key] = &series{check: c}
	}
	return m.series[key]
}

// measurement also asks the old pods before a failure counts. If they fail too, the cause is not the new image.
func (m *Monitor) measurement(s *series, part Subject, view View) func(context.Context) Result {
	c, old := s.check, SubjectOf(m.workload, view.OldPods, view.Now)
	comparable := len(old.Pods) > 0 && (c.Kind == KindHTTP || c.Kind == KindMetric && c.Metric.tellsPodsApart())
	compares := comparable && s.failures() == failureLimit-1
	return func(ctx context.Context) Result {
		result := m.measurer.Measure(ctx, c, part)
		if result.Outcome == Failed && compares {
			result.FailsOnOldPods = measureOldPods(ctx, m.measurer, c, old).Outcome == Failed
		}
		return result
	}
}

// Pause ends the measurements that are under way, and waits for that. It returns results with what
// a Job or a command had come to. A later Look measures again.
func (m *Monitor) Pause(results []Result) []Result {
	m.stopMeasuring()
	results = slices.Clone(results)
	for _, s := range m.series {
		last, wasRunning := s.abandon()
		i := slices.IndexFunc(results, func(r Result) bool { return r.Name == last.Name })
		if wasRunning && i >= 0 && !s.check.Kind.Repeats() && last.Outcome == Unknown {
			results[i] = last
		}
	}
	m.measuring, m.stopMeasuring = context.WithCancel(m.lifetime)
	return results
}

// Restart forgets all results, for the pods of another template.
func (m *Monitor) Restart() {
	m.Pause(nil)
	m.series, m.soakedSince, m.decided = map[seriesKey]*series{}, time.Time{}, nil
}
