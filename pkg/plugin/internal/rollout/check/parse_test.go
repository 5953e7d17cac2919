package check

import (
	"net/url"
	"path"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"
)

const allKinds = `version: 1
checks:
- name: cart
  workloads: [deploy/web]
  http: {port: 8080, path: /cart, status: 204, body: ok}
- name: errors
  metric:
    query: errors{pod=~"${pods}"}
    max: 0.05
- name: smoke
  job: {from: cronjob/smoke}
- name: browser
  command: [./e2e.sh, 010]
`

func TestOrdinaryVariationsReadAlike(t *testing.T) {
	want := []Check{
		{Name: "cart", Kind: KindHTTP, Workloads: []string{"deploy/web"}, HTTP: HTTP{
			Port: intstr.FromInt32(8080), Path: "/cart", Statuses: []int{204}, Body: "ok",
		}},
		{Name: "errors", Kind: KindMetric, Metric: Metric{Query: `errors{pod=~"${pods}"}`, Max: new(0.05)}},
		{Name: "smoke", Kind: KindJob, CronJob: "smoke"},
		{Name: "browser", Kind: KindCommand, Command: []string{"./e2e.sh", "010"}},
	}
	for name, text := range map[string]string{
		"clean":      allKinds,
		"Windows":    "\ufeff" + strings.ReplaceAll(allKinds, "\n", "\r\n"),
		"no version": "---\n" + strings.TrimPrefix(allKinds, "version: 1\n"),
		"quoted":     strings.NewReplacer("8080", `"8080"`, "0.05", "'5e-2'", "http:", "HTTP:").Replace(allKinds),
	} {
		if got, err := ParseFile(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	one := func(fields string) string { return "checks:\n- {name: a, " + fields + "}" }
	for text, want := range map[string]string{
		"":                                          "it lists no checks",
		"version: 2\nlater: key":                    "line 1, version: this release of the plugin reads only version 1",
		"check: []":                                 `line 1: unknown key "check"; the nearest known one is "checks"`,
		"checks: [{http: {port: 80}}]":              "line 1, checks[0]: it has no name",
		one(""):                                     "line 2, checks[0]: it needs exactly one of",
		one("http: {port: 80}, command: [a]"):       "line 2, checks[0]: it needs exactly one of",
		one("http: {path: /}"):                      "line 2, checks[0].http: it has no port",
		one("http: {port: 65536}"):                  `checks[0].http.port: "65536" is neither a port`,
		one("http: {port: 0}"):                      `"0" is neither a port`,
		one("http: {port: 80, path: cart}"):         `"cart" is not a path`,
		one("http: {port: 80, path: 'http://a/'}"):  "is not a path",
		one("http: {port: 80, path: /a/%2e%2E/b}"):  "could lead away from the pod",
		one("http: {port: 80, status: 2xx}"):        "is not a status code",
		one("http: {port: 80, host: example.com}"):  `unknown key "host"`,
		one("metric: {query: up}"):                  "checks[0].metric: it needs a bound",
		one("metric: {query: up, max: }"):           "checks[0].metric.max: it has no value",
		one("metric: {query: up, max: 5%}"):         `"5%" is not a number`,
		one("metric: {query: up, max: NaN}"):        "is not a number",
		one("metric: {query: up, min: 2, max: 1}"):  "its min is above its max",
		one("metric: {query: 'a${pod}', max: 1}"):   `"${pod}" is none of`,
		one("job: {from: other/cronjob/x}"):         "is not of the form cronjob/NAME",
		one("command: ./e2e.sh --fast"):             "no shell is used",
		one("workloads: [], command: [a]"):          "it names no workload",
		one("command: a") + "\n- {name: a, job: a}": "checks[1].job: expected keys and values",
		one("command: a}\n- {name: a, command: b"):  "line 3, checks[1]: another check is named a too",
	} {
		if _, err := ParseFile(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzAWorkloadsChecksStayWithItsPods(f *testing.F) {
	f.Add(allKinds)
	f.Add("checks: [{name: a, http: {port: 80, path: '/a/..%2f..?x=/../'}}]")
	f.Add("checks: [{name: a, http: {port: web, path: '//a?b=/../..'}}]")
	f.Fuzz(func(t *testing.T, text string) {
		checks, err := parse(strings.NewReader(text), fromWorkload)
		for _, c := range checks {
			address, parseErr := url.Parse("https://server/pod/proxy" + c.HTTP.Path)
			stays := parseErr == nil && address.Host == "server" &&
				strings.HasPrefix(path.Clean(address.Path), "/pod/proxy")
			if err == nil && (c.Kind == KindCommand || !stays) {
				t.Errorf("%q gives %+v", text, c)
			}
		}
	})
}
