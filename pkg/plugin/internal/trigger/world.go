package trigger

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/once"
)

// source is the part of a cluster.Reader that observing uses.
type source interface {
	Serves(ctx context.Context, t cluster.Type) (bool, error)
	Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (cluster.Object, error)
	GetAlone(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (cluster.Object, error)
	List(ctx context.Context, query cluster.Query) ([]cluster.Object, error)
}

// world decodes what many Triggers share only once.
type world struct {
	source
	brokers       once.Map[cluster.Ref, *broker]
	subscriptions once.Map[string, subscriptionIndex]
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

func (w *world) find(ctx context.Context, ref cluster.Ref) lookup {
	found, kind := lookup{ref: ref}, typeOf(ref)
	served := addressable(ref.Kind) && addressable(kind.Resource.Version) && addressable(cmp.Or(kind.Resource.Group, "core"))
	if served {
		served, found.err = w.Serves(ctx, kind)
	}
	if found.notServed = !served && found.err == nil; !served || !addressable(ref.Name) || !addressable(ref.Namespace) {
		return found
	}
	get := w.Get
	if neverListed(kind) {
		get = w.GetAlone
	}
	if found.Object, found.err = get(ctx, kind.Resource, ref.Namespace, ref.Name); apierrors.IsNotFound(found.err) {
		found.err = nil
	} else if found.err == nil && kind.Resource.Group != "" {
		if found.status, found.err = cluster.Decode[duckStatus](found.Object, "status"); found.err != nil {
			found.Object = cluster.Object{}
		}
	}
	return found
}

// neverListed picks the kinds that are too private or too large to read in bulk.
func neverListed(kind cluster.Type) bool { return kind == cluster.Secrets || kind == configMaps }

// addressable reports whether text from a reference can be part of a request's path. What cannot names nothing.
func addressable(text string) bool { return text != "" && len(rest.IsValidPathSegmentName(text)) == 0 }

// broker is a Broker with everything that follows from it.
type broker struct {
	lookup
	delivery *delivery
	// system is Knative's namespace and domain the cluster's. Only the Broker's address tells a client either.
	system, domain string
	features       features
	channel        lookup
	// strays counts the channel's entries whose Subscription is gone.
	strays int
	// neighbours are other Brokers, read only if this one is missing.
	neighbours []cluster.Object
	// controller is the Deployment that should serve the Broker, read only if nothing has.
	controller lookup
}

func (b *broker) class() string {
	if !b.Exists() {
		return ""
	}
	return b.GetAnnotations()[classAnnotation]
}

func (b *broker) channelRef() (reference, bool) {
	annotations := b.status.Annotations
	ref := reference{APIVersion: annotations["knative.dev/channelAPIVersion"], Kind: annotations["knative.dev/channelKind"], Name: annotations["knative.dev/channelName"]}
	return ref, ref.APIVersion != "" && ref.Kind != "" && ref.Name != ""
}

// features are the flags that shape a Subscription. If settings could not be read, they are guessed from the Broker's address.
type features struct {
	tls, oidc, crossNamespace bool
	settings, authority       lookup
	caCerts                   *string
}

const usualSystem = "knative-eventing"

func (w *world) broker(ctx context.Context, ref cluster.Ref) *broker {
	found, _ := w.brokers.Do(ref, func() (*broker, error) {
		b := &broker{lookup: w.find(ctx, ref), system: usualSystem}
		if b.missing() {
			b.neighbours = w.namesakes(ctx, Brokers, ref.Namespace, "")
		}
		if b.Exists() {
			w.describeBroker(ctx, b)
		}
		if b.class() == channelBasedClass || !b.Exists() {
			b.features = w.features(ctx, b)
		}
		return b, nil
	})
	return found
}

func (w *world) describeBroker(ctx context.Context, b *broker) {
	spec, err := cluster.Decode[triggerSpec](b.Object, "spec") // A Broker's delivery is spelt as a Trigger's.
	if err != nil {
		b.Object, b.err = cluster.Object{}, err
		return
	}
	b.delivery = spec.Delivery
	b.delivery.deadLetterSink().defaultNamespace(b.ref.Namespace)
	if b.status.Address != nil {
		if address, err := url.Parse(b.status.Address.URL); err == nil {
			if parts := strings.SplitN(address.Hostname(), ".", 4); len(parts) == 4 && parts[2] == "svc" {
				b.system, b.domain = parts[1], parts[3]
			}
		}
	}
	if b.class() != channelBasedClass {
		return
	}
	if b.ready().Type == "" {
		b.controller = w.find(ctx, cluster.Deployments.Ref(b.system, "mt-broker-controller"))
	}
	if ref, named := b.channelRef(); named {
		ref.Namespace = b.ref.Namespace
		b.channel = w.find(ctx, ref.ref())
		b.strays = w.countStrays(ctx, b.channel)
	}
}

func (w *world) countStrays(ctx context.Context, channel lookup) (strays int) {
	if !channel.Exists() {
		return 0
	}
	spec, _ := cluster.Decode[channelSpec](channel.Object, "spec")
	index := w.subscriptionsIn(ctx, channel.GetNamespace())
	for _, entry := range spec.Subscribers {
		if index.err == nil && !index.uids.Has(entry.UID) {
			strays++
		}
	}
	return strays
}

func (w *world) features(ctx context.Context, b *broker) features {
	f := features{settings: w.find(ctx, configMaps.Ref(b.system, "config-features"))}
	if f.settings.Exists() {
		data, _ := cluster.Decode[map[string]string](f.settings.Object, "data")
		is := func(flag, value string) bool { return strings.EqualFold(strings.TrimSpace(data[flag]), value) }
		f.tls = is("transport-encryption", "permissive") || is("transport-encryption", "strict")
		f.oidc, f.crossNamespace = is("authentication-oidc", "enabled"), is("cross-namespace-event-links", "enabled")
	}
	if address := b.status.Address; f.settings.err != nil && address != nil {
		f.tls, f.oidc = strings.HasPrefix(address.URL, "https:") || len(b.status.Addresses) > 1, address.Audience != nil
	}
	if f.tls {
		f.authority = w.find(ctx, cluster.Secrets.Ref(b.system, "mt-broker-filter-server-tls"))
	}
	if f.authority.Exists() {
		secret, _ := cluster.Decode[corev1.Secret](f.authority.Object)
		if certs, present := secret.Data["ca.crt"]; present {
			f.caCerts = new(string(certs))
		}
	}
	return f
}

// namesakes returns what a missing object may have been mistaken for: the objects
// called name in any namespace, or with no name, all those of its kind that can be seen.
func (w *world) namesakes(ctx context.Context, kind cluster.Type, namespace, name string) []cluster.Object {
	if served, _ := w.Serves(ctx, kind); !served || neverListed(kind) {
		return nil
	}
	objects, err := w.List(ctx, cluster.Query{Resource: kind.Resource, Name: name})
	if err != nil && namespace != "" {
		objects, _ = w.List(ctx, cluster.Query{Resource: kind.Resource, Namespace: namespace, Name: name}) // They only feed a hint.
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

func (w *world) subscriptionsIn(ctx context.Context, namespace string) subscriptionIndex {
	index, _ := w.subscriptions.Do(namespace, func() (subscriptionIndex, error) {
		all, err := w.List(ctx, cluster.Query{Resource: subscriptions.Resource, Namespace: namespace})
		index := subscriptionIndex{byName: map[string]cluster.Object{}, byTrigger: map[string][]cluster.Object{}, uids: sets.New[types.UID](), err: err}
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
	return owner != nil && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == Triggers.GroupKind()
}
