package trigger

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// source is the part of a cluster.Reader that observing uses.
type source interface {
	Serves(ctx context.Context, t cluster.Type) (bool, error)
	Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (cluster.Object, error)
	GetAlone(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (cluster.Object, error)
	List(ctx context.Context, query cluster.Query) ([]cluster.Object, error)
}

// observer reads what a Trigger depends on. What Triggers share is read and decoded only once.
type observer struct {
	source
	brokers       concurrent.Memo[cluster.Ref, *broker]
	subscriptions *subscriptionIndexes
	stations      concurrent.Memo[cluster.Ref, brokerStations]
}

func newObserver(reads source) *observer {
	return &observer{source: reads, subscriptions: &subscriptionIndexes{}}
}

// lookup is the outcome of looking for one object. With no object and no error, it is known to be missing.
type lookup struct {
	cluster.Object
	ref    cluster.Ref
	status duckStatus
	// notServed says that the cluster has no such kind.
	notServed bool
	// err says why it is not known whether the object exists.
	err error
}

func (l lookup) missing() bool { return !l.Exists() && l.err == nil }

func (l lookup) ready() condition { return l.status.Conditions.get(ready) }

// typeOf guesses the resource from the kind, as the controller does.
func typeOf(ref cluster.Ref) cluster.Type {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	return cluster.Type{Resource: resource, Kind: ref.Kind}
}

func (r *observer) find(ctx context.Context, ref cluster.Ref) lookup {
	found := lookup{ref: ref}
	kind := typeOf(ref)
	served := isPathSegment(ref.Kind) &&
		isPathSegment(kind.Resource.Version) &&
		isPathSegment(cmp.Or(kind.Resource.Group, "core"))
	if served {
		served, found.err = r.Serves(ctx, kind)
	}
	found.notServed = !served && found.err == nil
	if !served || !isPathSegment(ref.Name) || !isPathSegment(ref.Namespace) {
		return found
	}
	get := r.Get
	if neverListed(kind) {
		get = r.GetAlone
	}
	found.Object, found.err = get(ctx, kind.Resource, ref.Namespace, ref.Name)
	if apierrors.IsNotFound(found.err) {
		found.err = nil
	} else if found.err == nil && kind.Resource.Group != "" {
		found.status, found.err = cluster.Decode[duckStatus](found.Object, "status")
		if found.err != nil {
			found.Object = cluster.Object{}
		}
	}
	return found
}

// neverListed picks the kinds that are too private or too large to read in bulk.
func neverListed(kind cluster.Type) bool {
	return kind == cluster.Secrets || kind == cluster.ConfigMaps
}

// isPathSegment reports whether text from a reference can be part of a request's path. What cannot names nothing.
func isPathSegment(text string) bool {
	return text != "" && len(rest.IsValidPathSegmentName(text)) == 0
}

// findSimilar returns what a missing object may have been mistaken for: the objects
// called name in any namespace, or with no name, all those of its kind that can be seen.
func (r *observer) findSimilar(ctx context.Context, kind cluster.Type, namespace, name string) []cluster.Object {
	if served, _ := r.Serves(ctx, kind); !served || neverListed(kind) {
		return nil
	}
	objects, err := r.List(ctx, cluster.Query{Resource: kind.Resource, Name: name})
	if err != nil && namespace != "" {
		// The error is dropped, as the objects only feed a hint.
		objects, _ = r.List(ctx, cluster.Query{Resource: kind.Resource, Namespace: namespace, Name: name})
	}
	return objects
}

// subscriptionIndex holds a namespace's Subscriptions by the name of the Trigger that they appear to serve.
type subscriptionIndex struct {
	byName    map[string]cluster.Object
	byTrigger map[string][]cluster.Object
	uids      sets.Set[types.UID]
	err       error
}

// subscriptionIndexes are kept by namespace.
type subscriptionIndexes = concurrent.Memo[string, subscriptionIndex]

func (r *observer) subscriptionsIn(ctx context.Context, namespace string) subscriptionIndex {
	index, _ := r.subscriptions.Do(namespace, func() (subscriptionIndex, error) {
		all, err := r.List(ctx, cluster.Query{Resource: subscriptions.Resource, Namespace: namespace})
		index := subscriptionIndex{
			byName:    map[string]cluster.Object{},
			byTrigger: map[string][]cluster.Object{},
			uids:      sets.New[types.UID](),
			err:       err,
		}
		for _, subscription := range all {
			name := subscription.GetLabels()[triggerLabel]
			if owner := metav1.GetControllerOfNoCopy(subscription); isTrigger(owner) {
				name = owner.Name
			}
			index.byName[subscription.GetName()] = subscription
			index.byTrigger[name] = append(index.byTrigger[name], subscription)
			index.uids.Insert(subscription.GetUID())
		}
		return index, nil
	})
	return index
}

func isTrigger(owner *metav1.OwnerReference) bool {
	return owner != nil &&
		schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == Triggers.GroupKind()
}
