package trigger

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing"
)

// Passage is what becomes of an event at one Trigger.
type Passage struct {
	routing.Decision
	// Path is ok, warning, broken or unknown. It is about all but the filter.
	Path string `json:"path"`
	// Reaches says that the event gets to a subscriber that is no Broker, from here or further on.
	Reaches bool `json:"reaches"`
	// Next are the Triggers of the Broker that is the subscriber, and then of the Brokers behind them.
	Next []Hop `json:"next,omitempty"`
	// Loop names the Brokers around which the event would go.
	Loop []string `json:"loop,omitempty"`
}

// Hop is a Trigger that an event gets to through another.
type Hop struct {
	// Via names the Triggers on the way, this one last.
	Via        []string `json:"via"`
	Namespace  string   `json:"namespace"`
	Broker     string   `json:"broker"`
	Subscriber string   `json:"subscriber"`
	Filter     string   `json:"filter,omitempty"`
	routing.Decision
	Path string `json:"path"`
}

// station is one Trigger on an event's way.
type station struct {
	trigger, broker cluster.Ref
	subscriber      string
	filter          string
	decision        routing.Decision
	// assumed are the made-up attributes that the filter reads.
	assumed []string
	path    string
	// faults are the errors that the Trigger's own diagnosis has.
	faults     []reconcile.Finding
	otherClass bool
	// onward is the Broker that is its subscriber, if one is.
	onward *cluster.Ref
}

// brokerStations are the Triggers of one Broker.
type brokerStations struct {
	stations []station
	err      error
}

func stationOf(o observation, event routing.Event, options Options) station {
	var sim *simulation
	if !o.otherClass() {
		sim = simulateUntilStable(o, false)
	}
	d := diagnose(o, sim, options)
	isLesser := func(f reconcile.Finding) bool { return f.Severity != reconcile.SeverityError }
	return station{
		trigger:    o.Ref(),
		broker:     o.broker.ref,
		subscriber: o.spec.Subscriber.String(),
		filter:     o.spec.String(),
		decision:   o.spec.Decide(event),
		assumed:    o.spec.Assumed(event),
		path:       pathState(d.steps),
		faults:     slices.DeleteFunc(d.allFindings(), isLesser),
		otherClass: o.otherClass(),
		onward:     o.subscriber.broker(),
	}
}

// pathState leaves out a dependency, which holds Ready but stops no event.
func pathState(steps []Step) string {
	for _, state := range []string{stateBroken, stateUnknown, stateWarning} {
		if slices.ContainsFunc(steps, func(step Step) bool {
			return step.State == state && step.Name != filterStep && step.Name != "Dependency"
		}) {
			return state
		}
	}
	return stateOK
}

func (s station) passesOn() bool {
	return s.decision.Verdict == routing.Delivered && s.path != stateBroken
}

// journey follows an event from one Trigger through any Brokers.
type journey struct {
	Passage
	brokers  map[cluster.Ref]brokerStations
	entered  sets.Set[cluster.Ref]
	findings []reconcile.Finding
}

func follow(first station, brokers map[cluster.Ref]brokerStations) (*Passage, []reconcile.Finding) {
	j := journey{Passage: Passage{Decision: first.decision, Path: first.path}, brokers: brokers}
	j.entered = sets.New[cluster.Ref]()
	j.visit([]station{first})
	return &j.Passage, j.findings
}

// visit is given the way so far, which ends in the Trigger to look at.
func (j *journey) visit(way []station) {
	at := way[len(way)-1]
	j.remark(at)
	switch {
	case at.decision.Verdict != routing.Delivered:
		return
	case at.onward == nil:
		j.Reaches = j.Reaches || !slices.ContainsFunc(way, func(s station) bool { return !s.passesOn() })
		return
	}
	if start := slices.IndexFunc(way, func(s station) bool { return s.broker == *at.onward }); start >= 0 {
		j.reportLoop(way[start:])
		return
	}
	if j.entered.Has(*at.onward) {
		return
	}
	j.entered.Insert(*at.onward)
	behind := j.brokers[*at.onward]
	if behind.err != nil {
		j.findings = append(j.findings, reconcile.NotChecked(*at.onward, "its Triggers", behind.err))
	}
	for _, next := range behind.stations {
		further := append(slices.Clip(way), next)
		hop := Hop{
			Namespace: next.trigger.Namespace, Broker: next.broker.Name, Subscriber: next.subscriber,
			Filter: next.filter, Decision: next.decision, Path: next.path,
		}
		for _, s := range further {
			hop.Via = append(hop.Via, s.trigger.Name)
		}
		j.Next = append(j.Next, hop)
		if next.decision.Verdict == routing.Delivered {
			j.findings = append(j.findings, next.faults...)
		}
		j.visit(further)
	}
}

func (j *journey) remark(at station) {
	if at.decision.NearMiss != "" {
		j.findings = append(j.findings, reconcile.Warning(code.NearMiss, at.trigger, "%s", at.decision.NearMiss))
	}
	for _, name := range at.assumed {
		j.findings = append(j.findings, reconcile.Warning(code.AttributeAssumed, at.trigger,
			"its filter reads the event's %s, which was made up, so a real event may fare otherwise", name).
			WithHint("give it with --event %s=VALUE", name))
	}
	if at.otherClass {
		j.findings = append(j.findings, reconcile.Note(code.OtherBrokerClass, at.broker,
			"verdicts are those of class %s, and this Broker's class may differ", channelBasedClass))
	}
}

func (j *journey) reportLoop(round []station) {
	j.Loop = nil
	for _, s := range append(slices.Clip(round), round[0]) {
		j.Loop = append(j.Loop, s.broker.Namespace+"/"+s.broker.Name)
	}
	j.findings = append(j.findings, reconcile.Error(code.EventLoop, round[len(round)-1].trigger,
		"it closes a loop of Brokers: %s", strings.Join(j.Loop, " -> ")).
		WithHint("narrow a filter on the way"))
}
