package check

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestTheQueryAsSent(t *testing.T) {
	subject := Subject{
		Workload: cluster.Deployments.Ref("shop", `a"b`),
		Pods:     readyPods("a.b-1", "c"),
		Window:   90 * time.Second,
	}
	got := Metric{Query: `f(x{n="${namespace}",w="${workload}",p=~"${pods}"}[${window}], "${1}")`}.expand(subject)
	if want := `f(x{n="shop",w="a\"b",p=~"a[.]b-1|c"}[90s], "${1}")`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The replies come from a stand-in, as a real Prometheus gives most of them only by mishap.
func TestOnlyOneFiniteValueIsEvidence(t *testing.T) {
	success := func(kind, result string) string {
		return `{"status": "success", "data": {"resultType": "` + kind + `", "result": ` + result + `}}`
	}
	value := func(text string) string { return success("vector", `[{"metric": {}, "value": [1, "`+text+`"]}]`) }
	for _, c := range []struct {
		status int
		body   string
		want   Outcome
	}{
		{200, value("1"), Passed},
		{200, value("5"), Passed},
		{200, success("scalar", `[1, "3"]`), Passed},
		{200, value("5.01"), Failed},
		{200, value("0"), Failed},
		{200, value("NaN"), Unknown},
		{200, value("+Inf"), Unknown},
		{200, success("vector", "[]"), Unknown},
		{200, success("vector", `[{"metric": {}, "value": [1, "9"]}, {"metric": {}, "value": [1, "9"]}]`), Unknown},
		{200, success("vector", `[{"metric": {}, "histogram": [1, {"count": "1", "sum": "1"}]}]`), Unknown},
		{200, success("matrix", "[]"), Unknown},
		{200, `{"warnings": ["a store is down"], ` + value("9")[1:], Unknown},
		{200, value("1") + strings.Repeat(" ", maxReplyBytes), Unknown},
		{200, "<html>log in</html>", Unknown},
		{302, "", Unknown},
		{503, "no store", Unknown},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/api/v1/query" {
				t.Errorf("it asked for %s", request.URL)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		prometheus, err := ParsePrometheus(server.URL, "", "")
		bounded := Check{Kind: KindMetric, Metric: Metric{Query: "x", Min: new(1.0), Max: new(5.0)}}
		got := NewRunner(Settings{Prometheus: prometheus}, nil, "").Measure(t.Context(), bounded, Subject{})
		if got.Outcome != c.want || err != nil {
			t.Errorf("%d %.100s: got %s, %v; want %s", c.status, c.body, got, err, c.want)
		}
		server.Close()
	}
}
