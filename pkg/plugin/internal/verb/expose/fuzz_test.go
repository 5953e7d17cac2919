package expose

import (
	"path"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"
)

func FuzzParsePort(f *testing.F) {
	for _, text := range []string{"80", " 8080.0 ", "HTTP", "0", "65536", "+80", "a--b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		port, err := ParsePort(text)
		if err != nil {
			return
		}
		if port.Type == intstr.Int && (port.IntVal < 1 || port.IntVal > 65535) {
			t.Errorf("%q gave port %d", text, port.IntVal)
		}
		if again, err := ParsePort(port.String()); again != port || err != nil {
			t.Errorf("%#v reads back as %#v, %v", port, again, err)
		}
	})
}

func FuzzParseServiceType(f *testing.F) {
	for _, text := range []string{"nodeport", " Headless\n", "ExternalName", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		kind, err := ParseServiceType(text)
		if (err == nil) != slices.Contains(ServiceTypes, kind) {
			t.Errorf("%q gave %q, %v", text, kind, err)
		}
	})
}

func FuzzGateway(f *testing.F) {
	for _, text := range []string{"edge", "infra/edge", "/edge", "infra/", "a/b/c", "../edge"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || (Spec{Gateway: text}).Validate() != nil {
			return
		}
		namespace, name := splitGateway(text, "shop")
		whole := namespace + "/" + name
		twoSegments := strings.Count(whole, "/") == 1 && path.Clean("/"+whole) == "/"+whole
		if !twoSegments || whole != text && whole != "shop/"+text {
			t.Errorf("%q names %q in %q", text, name, namespace)
		}
	})
}
