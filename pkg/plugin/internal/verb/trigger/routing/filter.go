// Package routing decides, as Knative's channel-based Broker does, whether a Trigger's filter lets an event through.
package routing

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Spec is the part of a Trigger's spec that filters.
type Spec struct {
	Filter struct {
		Attributes map[string]string `json:"attributes"`
	} `json:"filter"`
	// Filters, unless it is empty, takes the place of Filter.
	Filters []Filter `json:"filters"`
}

// Filter is one entry of a Trigger's filters.
type Filter struct {
	All    []Filter          `json:"all"`
	Any    []Filter          `json:"any"`
	Not    *Filter           `json:"not"`
	Exact  map[string]string `json:"exact"`
	Prefix map[string]string `json:"prefix"`
	Suffix map[string]string `json:"suffix"`
	CESQL  string            `json:"cesql"`
}

// relation is how a dialect compares an attribute with a value.
type relation struct {
	dialect, words, infinitive string
	holds                      func(actual, wanted string) bool
}

var (
	exact  = relation{"exact", "is", "to be", func(actual, wanted string) bool { return actual == wanted }}
	prefix = relation{"prefix", "starts with", "to start with", strings.HasPrefix}
	suffix = relation{"suffix", "ends with", "to end with", strings.HasSuffix}
	// legacy is that of spec.filter, in which an empty value asks for any other.
	legacy = relation{"filter", "is", "to be", func(actual, wanted string) bool {
		return actual != "" && (wanted == "" || actual == wanted)
	}}
)

// term compares one attribute.
type term struct {
	relation
	attribute, wanted string
}

func termsOf(r relation, values map[string]string) (terms []term) {
	for _, attribute := range slices.Sorted(maps.Keys(values)) {
		terms = append(terms, term{r, attribute, values[attribute]})
	}
	return terms
}

func (t term) String() string {
	if t.dialect == legacy.dialect && t.wanted == "" {
		return t.attribute + " is set"
	}
	return fmt.Sprintf("%s %s %q", t.attribute, t.words, t.wanted)
}

// demand is String as it reads after the word wants.
func (t term) demand() string {
	return strings.Replace(t.String(), " "+t.words+" ", " "+t.infinitive+" ", 1)
}

// terms returns those of the first dialect that has any, as Knative reads one dialect of an entry.
func (f Filter) terms() []term {
	switch {
	case len(f.Exact) > 0:
		return termsOf(exact, f.Exact)
	case len(f.Prefix) > 0:
		return termsOf(prefix, f.Prefix)
	default:
		return termsOf(suffix, f.Suffix)
	}
}

// String describes the filter that is in force. It is empty if there is none.
func (s Spec) String() string {
	if len(s.Filters) == 0 {
		return join(termsOf(legacy, s.Filter.Attributes), " and ")
	}
	return join(s.Filters, " and ")
}

func (f Filter) String() string {
	switch terms := f.terms(); {
	case len(terms) > 0:
		return join(terms, " and ")
	case len(f.All) > 0:
		return join(f.All, " and ")
	case len(f.Any) > 0:
		return "(" + join(f.Any, " or ") + ")"
	case f.Not != nil:
		return "not (" + f.Not.String() + ")"
	case f.CESQL != "":
		return "(" + f.CESQL + ")"
	default:
		return ""
	}
}

func join[T fmt.Stringer](parts []T, separator string) string {
	var texts []string
	for _, part := range parts {
		if text := part.String(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, separator)
}
