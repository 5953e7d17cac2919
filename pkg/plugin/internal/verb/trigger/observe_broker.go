package trigger

import (
	"context"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// broker is a Broker with everything that follows from it.
type broker struct {
	lookup
	delivery *delivery
	// system is Knative's namespace and domain the cluster's. Only the Broker's address tells a client either.
	system, domain string
	features       features
	channel        lookup
	// staleSubscribers counts the channel's entries whose Subscription is gone.
	staleSubscribers int
	// otherBrokers feed a hint, and are read only if this one is missing.
	otherBrokers []cluster.Object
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
	ref := reference{
		APIVersion: annotations["knative.dev/channelAPIVersion"],
		Kind:       annotations["knative.dev/channelKind"],
		Name:       annotations["knative.dev/channelName"],
	}
	return ref, ref.APIVersion != "" && ref.Kind != "" && ref.Name != ""
}

// features are the flags that shape a Subscription.
// If settings could not be read, they are guessed from the Broker's address.
type features struct {
	tls, oidc, crossNamespace bool
	settings, caSecret        lookup
	caCerts                   *string
}

const defaultSystemNamespace = "knative-eventing"

func (r *observer) broker(ctx context.Context, ref cluster.Ref) *broker {
	found, _ := r.brokers.Do(ref, func() (*broker, error) {
		b := &broker{lookup: r.find(ctx, ref), system: defaultSystemNamespace}
		if b.missing() {
			b.otherBrokers = r.findSimilar(ctx, Brokers, ref.Namespace, "")
		}
		if b.Exists() {
			r.describeBroker(ctx, b)
		}
		if b.class() == channelBasedClass || !b.Exists() {
			b.features = r.features(ctx, b)
		}
		return b, nil
	})
	return found
}

func (r *observer) describeBroker(ctx context.Context, b *broker) {
	spec, err := cluster.Decode[triggerSpec](b.Object, "spec") // A Broker's delivery is spelt as a Trigger's.
	if err != nil {
		b.Object = cluster.Object{}
		b.err = err
		return
	}
	b.delivery = spec.Delivery
	b.delivery.deadLetterSink().defaultNamespace(b.ref.Namespace)
	if b.status.Address != nil {
		if address, err := url.Parse(b.status.Address.URL); err == nil {
			if parts := strings.SplitN(address.Hostname(), ".", 4); len(parts) == 4 && parts[2] == "svc" {
				b.system = parts[1]
				b.domain = parts[3]
			}
		}
	}
	if b.class() != channelBasedClass {
		return
	}
	if b.ready().Type == "" {
		b.controller = r.find(ctx, cluster.Deployments.Ref(b.system, "mt-broker-controller"))
	}
	if ref, named := b.channelRef(); named {
		ref.Namespace = b.ref.Namespace
		b.channel = r.find(ctx, ref.ref())
		b.staleSubscribers = r.countStaleSubscribers(ctx, b.channel)
	}
}

func (r *observer) countStaleSubscribers(ctx context.Context, channel lookup) (staleSubscribers int) {
	if !channel.Exists() {
		return 0
	}
	spec, _ := cluster.Decode[channelSpec](channel.Object, "spec")
	index := r.subscriptionsIn(ctx, channel.GetNamespace())
	for _, entry := range spec.Subscribers {
		if index.err == nil && !index.uids.Has(entry.UID) {
			staleSubscribers++
		}
	}
	return staleSubscribers
}

func (r *observer) features(ctx context.Context, b *broker) features {
	f := features{settings: r.find(ctx, cluster.ConfigMaps.Ref(b.system, "config-features"))}
	if f.settings.Exists() {
		data, _ := cluster.Decode[map[string]string](f.settings.Object, "data")
		is := func(flag, value string) bool { return strings.EqualFold(strings.TrimSpace(data[flag]), value) }
		f.tls = is("transport-encryption", "permissive") || is("transport-encryption", "strict")
		f.oidc = is("authentication-oidc", "enabled")
		f.crossNamespace = is("cross-namespace-event-links", "enabled")
	}
	if address := b.status.Address; f.settings.err != nil && address != nil {
		f.tls = strings.HasPrefix(address.URL, "https:") || len(b.status.Addresses) > 1
		f.oidc = address.Audience != nil
	}
	if f.tls {
		f.caSecret = r.find(ctx, cluster.Secrets.Ref(b.system, "mt-broker-filter-server-tls"))
	}
	if f.caSecret.Exists() {
		secret, _ := cluster.Decode[corev1.Secret](f.caSecret.Object)
		if certs, present := secret.Data["ca.crt"]; present {
			f.caCerts = new(string(certs))
		}
	}
	return f
}
