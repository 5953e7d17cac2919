package trigger

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzSinkURI(f *testing.F) {
	for _, uri := range []string{
		"http://sink.shop.svc.cluster.local.:8080/a", "http://broker-ingress.knative-eventing.svc/shop/default",
		"http://sink.shop.svc.example.com", "/relative", "http://[", "",
	} {
		f.Add(uri)
	}
	f.Fuzz(func(t *testing.T, uri string) {
		s := sink{destination: destination{URI: uri}}
		resolved, err := s.resolve("")
		if err != nil {
			return
		}
		address, err := url.Parse(resolved.URL)
		if err != nil || address.Scheme == "" || address.Host == "" {
			t.Fatalf("%q resolves to %q, which is not absolute", uri, resolved.URL)
		}
		service, inCluster := s.targetRef("")
		host := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(address.Hostname()), "."), ".cluster.local")
		if inCluster && strings.TrimSuffix(host, ".") != service.Name+"."+service.Namespace+".svc" {
			t.Errorf("%q is taken for %s in %s", uri, service, service.Namespace)
		}
		s.target.ref = service
		if broker := s.broker(); broker != nil && strings.Trim(address.Path, "/") != broker.Namespace+"/"+broker.Name {
			t.Errorf("%q is taken for %s in %s", uri, broker, broker.Namespace)
		}
	})
}
