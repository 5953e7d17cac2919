package cluster

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// few is how many targets, or namespaces, are still served by a request each.
	few = 8
	// maxSelectorLength keeps a URL within the 8 KB that common proxies allow, once it is escaped.
	maxSelectorLength = 4000
)

// Scope decides which requests answer a run's queries. Many queries share one request,
// and what is kept of its reply follows the targets, not the size of the cluster.
// A nil Scope gives each query a request of its own.
type Scope struct {
	targets, namespaces int
	// named are the resources that are expected to be asked for by name.
	named sets.Set[Resource]
	// groups are worked out on first use, as many runs make none of the queries.
	groups func() map[groupKey]*queryGroup
}

// NewScope returns the scope of a run, in which each target is expected to be asked for by name.
// related, which may be nil, returns the label queries that will be made for a target.
func NewScope(targets []Target, related func(target Object) []Query) *Scope {
	namespaces, named := sets.New[string](), sets.New[Resource]()
	for _, target := range targets {
		namespaces.Insert(target.GetNamespace())
		named.Insert(target.Resource)
	}
	s := &Scope{targets: len(targets), namespaces: namespaces.Len(), named: named}
	s.groups = sync.OnceValue(func() map[groupKey]*queryGroup {
		var expected []Query
		for _, target := range targets {
			expected = append(expected, target.Query())
			if related != nil && target.Err == nil {
				expected = append(expected, related(target.Object)...)
			}
		}
		return groupQueries(expected)
	})
	return s
}

// ScopeOf returns the scope of a run that makes exactly these queries.
func ScopeOf(queries []Query) *Scope {
	groups, named := groupQueries(queries), sets.New[Resource]()
	for _, query := range queries {
		named.Insert(query.Resource)
	}
	return &Scope{named: named, groups: func() map[groupKey]*queryGroup { return groups }}
}

// listRequest is one list or watch.
type listRequest struct {
	Query
	// group, if set, holds the queries that the request answers. Other objects are dropped as they arrive.
	group *queryGroup
}

type requestKey struct {
	QueryKey
	group *queryGroup
}

func (r listRequest) key() requestKey { return requestKey{r.Key(), r.group} }

func (r listRequest) keepsAll() bool { return r.group == nil }

func (r listRequest) keeps(object Object) bool {
	return r.keepsAll() ||
		r.group.members.Has(r.group.member(object.GetNamespace(), object.GetName(), object.GetLabels()))
}

// requests returns the requests that can answer query, widest first, as a user may not be allowed the wide ones.
// The last is query itself.
func (s *Scope) requests(query Query) []listRequest {
	if s == nil {
		return []listRequest{{Query: query}}
	}
	var namespaces []string
	if s.namespaces > few && query.Namespace != "" {
		namespaces = append(namespaces, "")
	}
	var requests []listRequest
	for _, namespace := range append(namespaces, query.Namespace) {
		wider := namespace != query.Namespace || s.targets > few && (query.Name != "" || query.Labels != nil)
		group := s.groupOf(query, namespace)
		switch {
		case group != nil && group.worthSharing():
			requests = append(requests, listRequest{Query: group.query(), group: group})
		case group == nil && wider && !isNumerous(query.Resource):
			requests = append(requests, listRequest{Query: query.within(namespace)})
		}
	}
	return append(requests, listRequest{Query: query})
}

// isNumerous picks the resources that can outnumber a selection by thousands, and so are never read whole.
func isNumerous(resource Resource) bool {
	return resource == Pods.Resource || resource == ReplicaSets.Resource ||
		resource == ControllerRevisions.Resource || resource == Nodes.Resource
}

// groupOf returns the group that answers query within a namespace, or nil if the query was not expected.
func (s *Scope) groupOf(query Query, namespace string) *queryGroup {
	if query.Labels == nil && !s.named.Has(query.Resource) {
		return nil
	}
	exact := query.exactLabels()
	group := s.groups()[groupKeyOf(query, exact, namespace)]
	if group == nil || !group.members.Has(group.member(query.Namespace, query.Name, exact)) {
		return nil
	}
	return group
}

// queryGroup holds queries of one shape: each for a name, or each for values of the same labels.
type queryGroup struct {
	// labelKeys is empty in a group of names.
	labelKeys []string
	members   sets.Set[string]
	values    map[string]sets.Set[string]
	// query is what the server is asked. It may match more than the members do.
	query func() Query
}

type groupKey struct {
	QueryKey
	labelKeys string
}

func groupKeyOf(query Query, exact labels.Set, namespace string) groupKey {
	return groupKey{query.within(namespace).Key(), strings.Join(slices.Sorted(maps.Keys(exact)), ",")}
}

// groupQueries puts each query in a group for its namespace, and in one for all namespaces.
func groupQueries(queries []Query) map[groupKey]*queryGroup {
	groups := map[groupKey]*queryGroup{}
	for _, query := range queries {
		exact := query.exactLabels()
		if len(exact) == 0 && query.Name == "" {
			continue
		}
		for _, namespace := range []string{query.Namespace, ""} {
			key := groupKeyOf(query, exact, namespace)
			if groups[key] == nil {
				groups[key] = newQueryGroup(query.within(namespace), slices.Sorted(maps.Keys(exact)))
			}
			groups[key].add(query, exact)
		}
	}
	return groups
}

func newQueryGroup(whole Query, labelKeys []string) *queryGroup {
	g := &queryGroup{labelKeys: labelKeys, members: sets.New[string](), values: map[string]sets.Set[string]{}}
	for _, key := range labelKeys {
		g.values[key] = sets.New[string]()
	}
	g.query = sync.OnceValue(func() Query {
		whole.Labels = g.selector()
		return whole
	})
	return g
}

func (g *queryGroup) add(query Query, exact labels.Set) {
	g.members.Insert(g.member(query.Namespace, query.Name, exact))
	for key, value := range exact {
		g.values[key].Insert(value)
	}
}

// member returns what tells one member from another, for a query or for an object.
func (g *queryGroup) member(namespace, name string, set labels.Set) string {
	if len(g.labelKeys) == 0 {
		return namespace + "/" + name
	}
	member := namespace
	for _, key := range g.labelKeys {
		member += "/" + set[key]
	}
	return member
}

// worthSharing allows for the cost of a group of names: no selector can say them, so the whole resource is listed.
func (g *queryGroup) worthSharing() bool {
	if len(g.labelKeys) == 0 {
		return g.members.Len() > few
	}
	return g.members.Len() > 1
}

// selector asks for "key in (values)", or only for the key where the values would make too long a URL.
func (g *queryGroup) selector() labels.Selector {
	selector := labels.NewSelector()
	for _, key := range g.labelKeys {
		requirement, err := labels.NewRequirement(key, selection.In, sets.List(g.values[key]))
		if err != nil || len(selector.String())+len(requirement.String()) > maxSelectorLength {
			requirement, err = labels.NewRequirement(key, selection.Exists, nil)
		}
		if err == nil {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}
