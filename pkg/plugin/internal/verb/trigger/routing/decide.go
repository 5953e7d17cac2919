package routing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Verdict is a filter's decision, as reports spell it.
type Verdict string

// The verdicts. Unknown is for where Knative itself has no one answer.
const (
	Delivered Verdict = "delivered"
	Dropped   Verdict = "dropped"
	Unknown   Verdict = "unknown"
)

// Decision is a Verdict with its grounds.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Clause is the part of the filter that decides. If it compares one attribute, Wanted and Actual are the values.
	Clause    string `json:"clause,omitempty"`
	Attribute string `json:"attribute,omitempty"`
	Wanted    string `json:"wanted,omitempty"`
	Actual    string `json:"actual,omitempty"`
	// NearMiss tells of a slip in spelling or case that may be why the event is dropped.
	NearMiss string `json:"nearMiss,omitempty"`
}

// results is the set of those that Knative may come to. It reorders all and any by what has matched before.
type results uint8

const (
	pass results = 1 << iota
	fail
	// noFilter is that of an entry with nothing in it. It delivers, and not leaves it as it is.
	noFilter
	noAnswer
)

type outcome struct {
	results
	Decision
}

var unfiltered = outcome{noFilter, Decision{Reason: "nothing filters it"}}

// Decide says whether the event gets through.
func (s Spec) Decide(event Event) Decision {
	o := event.list(s.Filters, fail)
	if len(s.Filters) == 0 {
		o = event.compare(termsOf(legacy, s.Filter.Attributes))
	}
	switch {
	case o.results == fail:
		o.Verdict = Dropped
	case o.results&(fail|noAnswer) == 0:
		o.Verdict, o.NearMiss = Delivered, ""
	case o.results&noAnswer == 0:
		o.Decision = Decision{Verdict: Unknown, Clause: o.Clause,
			Reason: "an entry with no filter in it makes the result depend on earlier events"}
	default:
		o.Verdict = Unknown
	}
	return o.Decision
}

func (e Event) evaluate(f Filter) outcome {
	switch terms := f.terms(); {
	case len(terms) > 0:
		return e.compare(terms)
	case len(f.All) > 0:
		return e.list(f.All, fail)
	case len(f.Any) > 0:
		return e.list(f.Any, pass)
	case f.Not != nil:
		return e.negate(*f.Not)
	default:
		return e.query(f.CESQL)
	}
}

func (e Event) compare(terms []term) outcome {
	if len(terms) == 0 {
		return unfiltered
	}
	var decision Decision
	for _, t := range terms {
		actual, present := e.attribute(t.attribute)
		decision = Decision{Clause: t.String(), Attribute: t.attribute, Wanted: t.wanted, Actual: actual}
		if present && t.holds(actual, t.wanted) {
			continue
		}
		decision.Reason = fmt.Sprintf("wants %s, but %s", t.demand(), e.describe(t.attribute))
		decision.NearMiss = e.nearMiss(t)
		return outcome{fail, decision}
	}
	if len(terms) > 1 {
		decision = Decision{Clause: join(terms, " and ")}
	}
	decision.Reason = decision.Clause
	return outcome{pass, decision}
}

// list is all if it stops at a fail, and any if it stops at a pass. Otherwise the last entry has the last word.
func (e Event) list(entries []Filter, stop results) outcome {
	var seen []outcome
	var possible results
	for _, entry := range entries {
		if entry.dropped() != "" {
			continue
		}
		o := e.evaluate(entry)
		if o.results == stop || o.results&noAnswer != 0 {
			return o
		}
		seen, possible = append(seen, o), possible|o.results
	}
	if len(seen) == 0 {
		return unfiltered
	}
	last := seen[len(seen)-1]
	// Only an entry that stops the list is moved forward, so an empty one stays last.
	if last.results == noFilter {
		decision := Decision{Reason: "its last entry is empty, which lets the event through"}
		return outcome{noFilter | possible&stop, decision}
	}
	if len(seen) > 1 {
		last.Decision = together(seen, stop)
	}
	return outcome{possible, last.Decision}
}

// together gives the grounds of a list that no one entry has decided.
func together(outcomes []outcome, stop results) (all Decision) {
	var clauses, reasons []string
	for _, o := range outcomes {
		if o.Clause != "" {
			clauses, reasons = append(clauses, o.Clause), append(reasons, o.Reason)
		}
		all.NearMiss = cmp.Or(all.NearMiss, o.NearMiss)
	}
	all.Clause, all.Reason = strings.Join(clauses, " and "), strings.Join(reasons, "; ")
	if stop == pass {
		all.Clause = strings.Join(clauses, " or ")
	}
	return all
}

func (e Event) negate(inner Filter) outcome {
	if inner.dropped() != "" {
		return unfiltered
	}
	o := e.evaluate(inner)
	o.NearMiss, o.Clause = "", "not ("+inner.String()+")"
	switch o.results & (pass | fail) {
	case pass:
		o.results ^= pass | fail
		o.Reason = "it excludes events where " + o.Reason
	case fail:
		o.results ^= pass | fail
		o.Reason = o.Clause
	}
	return o
}

// dropped says why Knative leaves an entry out, if it does.
func (f Filter) dropped() string {
	terms := f.terms()
	if i := slices.IndexFunc(terms, func(t term) bool { return t.attribute == "" }); i >= 0 {
		return fmt.Sprintf("its %s filter names no attribute", terms[i].dialect)
	}
	if i := slices.IndexFunc(terms, func(t term) bool { return t.wanted == "" }); i >= 0 {
		return fmt.Sprintf("its %s filter on %s has no value", terms[i].dialect, terms[i].attribute)
	}
	switch {
	case len(terms)+len(f.All)+len(f.Any) > 0 || f.Not != nil:
		return ""
	case f.CESQL == "":
		return "an entry of its filters is empty"
	case errors.Is(compile(f.CESQL).err, errSyntax):
		return fmt.Sprintf("its expression %.80q cannot be parsed", f.CESQL)
	default:
		return ""
	}
}
