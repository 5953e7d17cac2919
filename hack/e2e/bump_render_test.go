package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// renderCase is a tree of files, with the commands that render it. $APP and $OLD are filled in.
type renderCase struct {
	files   map[string]string
	renders [][]string
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomChart(random *rand.Rand) renderCase {
	key, prefix := pick(random, "digest", "sha"), pick(random, "", "sha256:")
	filled := map[string]string{"": "sha256:$OLD", "sha256:": "$OLD"}[prefix]
	held := pick(random, `""`, `""`, filled)
	image := fmt.Sprintf(`{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}`+
		`{{ if .Values.image.%[1]s }}@%[2]s{{ .Values.image.%[1]s }}{{ end }}`, key, prefix)
	return renderCase{
		files: map[string]string{
			"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0, appVersion: 1.4.0}\n",
			"values.yaml": fmt.Sprintf("image:\n  repository: $APP\n  tag: %s\n  %s: %s\n",
				pick(random, "1.4.0", `""`), key, held),
			"values-prod.yaml": pick(random, "{}", "image: {tag: 0.9.0}", "image: {tag: 0.9.0, "+key+`: ""}`) + "\n",
			"templates/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n" +
				"  - name: app\n    image: " + image + "\n",
		},
		renders: [][]string{{"helm", "template", "."}, {"helm", "template", ".", "-f", "values-prod.yaml"}},
	}
}

func randomKustomization(random *rand.Rand) renderCase {
	entry := pick(random, "newTag: 0.9.0", "newTag: 1.4.0, digest: 'sha256:$OLD'", "digest: 'sha256:$OLD'")
	return renderCase{
		files: map[string]string{
			"base/kustomization.yaml": "resources: [pod.yaml]\n",
			"base/pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: web}, " +
				"spec: {containers: [{name: app, image: '$APP:1.4.0'}]}}\n",
			"prod/kustomization.yaml": "resources: [../base]\nimages: [{name: '$APP', " + entry + "}]\n",
		},
		renders: [][]string{{"kubectl", "kustomize", "base"}, {"kubectl", "kustomize", "prod"}},
	}
}

// TestBumpChangesOnlyWhatItReports renders seeded trees with the real Helm and kustomize, before and after.
func TestBumpChangesOnlyWhatItReports(t *testing.T) {
	t.Parallel()
	const cases = 16
	w, seed := faultWorkspace(t, fullSandbox(t)), faultSeed()
	t.Logf("repeat these cases with -fault-seed=%s", seed)
	var old string
	for _, tag := range []string{"1.5.2", "0.9.0", "1.4.0"} {
		image, err := registry.NewImage(tag)
		must(t, err)
		old, err = w.registry.Push("app:"+tag, image)
		must(t, err)
	}
	variables := strings.NewReplacer("$APP", w.registry.Host+"/app", "$OLD", strings.TrimPrefix(old, "sha256:"))
	random, changed := randomFor(t, seed), 0
	for i := range cases {
		c, dir := randomChart(random), t.TempDir()
		if i%4 == 0 {
			c = randomKustomization(random)
		}
		for name, text := range c.files {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(variables.Replace(text)), 0o644))
		}
		pin := pick(random, "--pin", "--pin", "--pin=false")
		before, reported, after := c.render(t, w, dir), bumpedImages(t, w, dir, pin), c.render(t, w, dir)
		if len(before) != len(after) {
			t.Fatalf("%s %v: the renders differ in length", pin, c.files)
		}
		for line := range before {
			_, image, _ := strings.Cut(after[line], "image: ")
			if before[line] == after[line] {
				continue
			}
			if changed++; !slices.Contains(reported, image) {
				t.Errorf("%s %v:\n%s became\n%s, but it reported %v", pin, c.files, before[line], after[line], reported)
			}
		}
	}
	if changed == 0 {
		t.Error("no render has changed")
	}
}

func (c renderCase) render(t *testing.T, w *workspace, dir string) (lines []string) {
	for _, words := range c.renders {
		command := exec.Command(filepath.Join(w.box.Bin(), words[0]), words[1:]...)
		command.Dir, command.Env = dir, w.environment()
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", c.files, err, output)
		}
		lines = append(lines, strings.Split(string(output), "\n")...)
	}
	return lines
}

func bumpedImages(t *testing.T, w *workspace, dir, flag string) (images []string) {
	output, err := w.plugin("bump", dir, "--track=minor", flag, "-o=report").Output()
	must(t, err)
	var report struct {
		Items []struct {
			Details struct{ Images []struct{ Latest string } }
		}
	}
	must(t, json.Unmarshal(output, &report))
	for _, item := range report.Items {
		for _, image := range item.Details.Images {
			images = append(images, image.Latest)
		}
	}
	return images
}
