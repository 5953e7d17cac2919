package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

var oldDigest, newDigest = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

var digests = strings.NewReplacer(
	"$OLDHEX", oldDigest[7:], "$NEWHEX", newDigest[7:], "$OLD", oldDigest, "$NEW", newDigest)

// moveAll gives a tag, and where there is one a new digest, to each place of a repository that ends in app.
func moveAll(name, text, tag string) (string, error) {
	f, err := Parse(Origin{Path: name}, []byte(text))
	if err != nil {
		return "", err
	}
	moves := Moves{}
	for _, p := range f.Places {
		if p.Doubt == "" && strings.HasSuffix(p.Image.Repository, "app") {
			to := image.Reference{Repository: p.Image.Repository, Tag: tag}
			if p.Image.Digest != "" {
				to.Digest = newDigest
			}
			moves[p] = to
		}
	}
	for place := range f.Clashes(moves) {
		delete(moves, place)
	}
	_, content, err := f.Edit(moves)
	return string(content), err
}

var change = regexp.MustCompile(`«(.*?)→(.*?)»`)

const (
	pod      = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n    image: "
	argo     = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n"
	flux     = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n"
	entry    = "images:\n- name: app\n  newTag: «v1→v2»\n"
	chart    = "values.yaml"
	overlay  = "kustomization.yaml"
	manifest = "pod.yaml"
)

// In each case, «a→b» marks the only bytes that may change.
var cases = map[string]struct{ file, text, tag string }{
	"a blank line":      {overlay, "namespace: a\n\n" + entry, ""},
	"a first ---":       {manifest, "---\n" + pod + "app:«v1→v2»\n", ""},
	"a literal block":   {manifest, pod + "app:«v1→v2»\n    args:\n    - |\n      a\n\n      image: app:v1\n", ""},
	"a comment's place": {overlay, "resources:\n  # why\n  - a.yaml\n" + entry, ""},
	"a long value":      {chart, "note: >\n  one\n  two\n\nimage: app:«v1→v2»\n", ""},
	"an anchor":         {chart, "image:\n  repository: app\n  tag: &t «v1→v2»\nother: *t\n", ""},
	"a merge":           {chart, "app: &app\n  image: app:«v1→v2»\nsidecar:\n  <<: *app\n", ""},
	"digits":            {chart, "image: {repository: app, tag: «v1→\"123456\"»}", "123456"},
	"a leading zero":    {chart, "image: {repository: app, tag: «v1→\"0192117\"»}", "0192117"},
	"a decimal":         {overlay, "images: [{name: app, newTag: «v1→\"1.10\"»}]", "1.10"},
	"an old boolean":    {chart, "image: {repository: app, tag: «v1→\"on\"»}", "on"},
	"a date":            {chart, "image: {repository: app, tag: «v1→\"2026-01-02\"»}", "2026-01-02"},
	"a nested tag":      {chart, "image:\n  tag: «v1→v2» # kubectl-deploy: image=app\n", ""},
	"a lone tag":        {chart, "image:\n  tag: v1\n", ""},
	"another image":     {chart, "image: {repository: app, tag: «v1→v2»}\ndbImage: {repository: db, tag: v1}", ""},
	"a digest alone":    {chart, "image:\n  repository: app\n  digest: «$OLD→$NEW»\n", ""},
	"empty documents":   {chart, "image: app:«v1→v2»\n---\n# note\n---\n", ""},

	"a mark and CRLF": {chart, "\ufeffimage: 'app:«v1→v2»' # é\r\nx: 1", ""},
	"wide characters": {chart, "a: \"\u2028\"\nb: {é😀: 1, image: !!str app:«v1→v2»}", ""},
	"a folded image":  {chart, "image: >-\n  app:«v1→v2»\n", ""},
	"an empty tag":    {chart, "image:\n  repository: app\n  tag:«→ v2» # appVersion\n", ""},
	"a null tag":      {chart, "image: {repository: app, tag: «~→v2»}", ""},
	"JSON":            {"values.json", "{\n\t\"image\": {\"repository\": \"app\", \"tag\": «1→\"v2\"»}\n}", ""},
	"JSON's escapes":  {"values.json", `{"a\/": "\ud83d\ude00\\/", "image": "«r.io\/app:v1→r.io/app:v2»"}`, ""},
	"a List": {
		manifest,
		"kind: List\nitems: [{apiVersion: x, kind: X, a: {containers: [{image: 'app:«v1→v2»'}]}}]",
		"",
	},
	"a status":       {manifest, "apiVersion: x\nkind: X\nstatus: {containers: [{image: 'app:v1'}]}", ""},
	"a compose file": {"compose.yaml", "services:\n  a:\n    image: app:v1\n", ""},
	"SOPS":           {chart, "image: app:v1\nsops: {mac: x}", ""},

	"a new name":     {overlay, "images: [{name: x, newName: r.io/app, newTag: «v1@$OLD→v2@$NEW»}]", ""},
	"tag and digest": {overlay, entry + "  digest: «$OLD→$NEW»\n", ""},
	"a suffix":       {overlay, "images: [{name: app, newTag: v1, tagSuffix: -x}]", ""},
	"bare hex": {
		chart,
		"image: {registry: r.io, repository: app, tag: «v1→v2», sha: «$OLDHEX→$NEWHEX»}",
		"",
	},
	"an empty digest": {chart, "image: {repository: app, tag: «v1→v2», digest: ''}", ""},
	"ingress-nginx": {
		chart,
		"global: {image: {registry: r.io}}\nimage: {image: app, tag: «v1→v2», digest: «$OLD→$NEW»}",
		"",
	},
	"a preset digest": {chart, "image: {registry: r.io, image: app, tag: v1}", ""},
	"a second digest": {
		chart,
		"image: {registry: r.io, image: app, tag: v1, digest: $OLD, digestChroot: $OLD}",
		"",
	},
	"cert-manager": {chart, "imageRegistry: r.io\nimage: {name: app, repository: '', tag: «v1→v2»}", ""},
	"distroless":   {chart, "image: {repository: app, tag: v1, distroless: true}", ""},
	"a shared tag": {chart, "image: {repository: app, tag: &t v1}\ndbImage: {repository: db, tag: *t}", ""},

	"a HelmRelease": {manifest, flux + "  values: {image: {repository: app, tag: «v1→v2»}}", ""},
	"a targetPath": {
		manifest,
		flux + "  valuesFrom: [{targetPath: image.tag}]\n  values: {image: {repository: app, tag: v1}}",
		"",
	},
	"Argo's string": {
		manifest,
		argo + "    helm:\n      values: |\n        image:\n\n          repository: app\n          tag: «v1→v2»\n",
		"",
	},
	"a parameter": {
		manifest,
		argo + "    helm:\n      valuesObject: {image: {repository: app, tag: v0}}\n" +
			"      parameters: [{name: image.tag, value: «v1→v2»}]",
		"",
	},
	"imageDigest":                   {chart, "image: app\nimageTag: «v1→v2»\nimageDigest: «$OLD→$NEW»", ""},
	"sha256":                        {chart, "image: {repository: app, tag: «v1→v2», sha256: «$OLDHEX→$NEWHEX»}", ""},
	"an unknown key for the digest": {chart, "image: {repository: app, tag: v1, digestAmd64: '$OLD'}", ""},
	"a digest beside a whole image": {chart, "image: app:v1\ndigest: $OLD", ""},
	"a git reference":               {chart, "git: {repository: acme/app, tag: v1}", ""},
	"entries that chain": {
		"kustomization.yaml", "images:\n- {name: app, newTag: v1}\n- {name: app, newName: web}", "",
	},
	"Argo's images": {manifest, argo + "    kustomize: {images: ['x=app:«v1→v2»']}", ""},
}

func TestOnlyTheValuesChange(t *testing.T) {
	for name, c := range cases {
		text := digests.Replace(c.text)
		got, err := moveAll(c.file, change.ReplaceAllString(text, "$1"), cmp.Or(c.tag, "v2"))
		if want := change.ReplaceAllString(text, "$2"); got != want || err != nil {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, want)
		}
	}
}

func TestJSONObjectsThatFollowEachOther(t *testing.T) {
	const object = `{"apiVersion": "v1", "kind": "Pod",` + "\n" +
		`"spec": {"containers": [{"image": "app:%s"}]}}` + "\n"
	got, err := moveAll("pods.json", fmt.Sprintf(object+object, "v1", "v0"), "v2")
	if want := fmt.Sprintf(object+object, "v2", "v2"); got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]error{
		bomb:                             errTooAliased,
		"&a [*a]":                        errTooAliased,
		strings.Repeat("[", 1_000_000):   errTooDeep,
		strings.Repeat("- ", 500) + "x":  errTooDeep,
		strings.Repeat("#", MaxBytes+1):  ErrTooLarge,
		"image: {{ .Values.image }}":     ErrNotPlain,
		"{{- if .x }}\na: 1\n{{- end }}": ErrNotPlain,
	} {
		if _, err := Parse(Origin{Path: chart}, []byte(text)); !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, want %v", text, err, want)
		}
	}
}

// The cases are put together with comments, line ends and encodings that must all come through.
func TestAnyFileKeepsItsOtherBytes(t *testing.T) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		if cases[name].file == chart && cases[name].tag == "" && !strings.Contains(cases[name].text, "\ufeff") {
			names = append(names, name)
		}
	}
	filler := rapid.SampledFrom([]string{
		"", "\n", "# image: app:v1 é😀\n", "x: 'app:v1'  \n\n", "y: |+\n  app:v1\n\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 5).Draw(t, "documents") {
			text += "\n---\n" + filler.Draw(t, "filler") + digests.Replace(cases[name].text)
		}
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		encoder := rapid.SampledFrom([]encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		}).Draw(t, "encoding")
		before, _ := encoder.NewEncoder().String(change.ReplaceAllString(text, "$1"))
		want, _ := encoder.NewEncoder().String(change.ReplaceAllString(text, "$2"))
		if got, err := moveAll(chart, before, "v2"); got != want || err != nil {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}

// Whatever the file, an edit touches only lines that get a new value, and a second one touches none.
func FuzzEdit(f *testing.F) {
	for _, c := range cases {
		f.Add(c.file, change.ReplaceAllString(digests.Replace(c.text), "$1"))
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		const tag = "moved-here"
		once, err := moveAll(name, text, tag)
		if err != nil {
			return
		}
		before, after := strings.SplitAfter(text, "\n"), strings.SplitAfter(once, "\n")
		if len(before) != len(after) {
			t.Fatalf("%q became %q", text, once)
		}
		for i, line := range after {
			plain := strings.ReplaceAll(line, "\x00", "") // It may be UTF-16.
			if line != before[i] && !strings.Contains(plain, tag) && !strings.Contains(plain, newDigest[7:]) {
				t.Fatalf("the line %q became %q", before[i], line)
			}
		}
		if twice, err := moveAll(name, once, tag); twice != once || err != nil {
			t.Fatalf("%q became %q, and then %q, %v", text, once, twice, err)
		}
	})
}
