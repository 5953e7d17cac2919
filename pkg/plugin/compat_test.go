package plugin

import (
	"cmp"
	"encoding"
	"encoding/json"
	"flag"
	"go/ast"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/await"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/bump"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/catalog"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/expose"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/freezing"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/history"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/outdated"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/scale"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/status"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger"
)

const releases = "../../hack/e2e/released"

var newRelease = flag.String("new-release", "", "write today's report fields and finding codes for this release")

var detailsOf = map[string]any{
	"bump":           bump.Details{},
	"expose-job":     expose.Details{},
	"freeze":         freezing.Details{},
	"history":        history.Details{},
	"outdated":       outdated.Details{},
	"promote":        rollout.Details{},
	"prune-plans":    catalog.Details{},
	"release":        rollout.Details{},
	"rollout-latest": rollout.Details{},
	"scale":          scale.Details{},
	"status":         status.Details{},
	"trigger-status": trigger.Details{},
	"undo":           rollout.Details{},
	"wait":           await.Details{},
}

func TestCompatReportFields(t *testing.T) {
	lines := jsonFields(t, "report ", reflect.TypeFor[render.Report](), nil)
	for _, verb := range newTestCommand().Commands() {
		if details, known := detailsOf[verb.Name()]; known {
			lines = append(lines, jsonFields(t, verb.Name()+" .items[].details", reflect.TypeOf(details), nil)...)
		} else if verb.Flag("exit-code") != nil {
			t.Errorf("detailsOf lacks the verb %s", verb.Name())
		}
	}
	checkReleased(t, "fields.txt", lines)
}

func TestCompatFindingCodes(t *testing.T) {
	var codes []string
	for _, block := range codeBlocks(t) {
		for _, spec := range block.Specs {
			codes = append(codes, strings.Trim(spec.(*ast.ValueSpec).Values[0].(*ast.BasicLit).Value, `"`))
		}
	}
	checkReleased(t, "codes.txt", codes)
}

// checkReleased requires that today has every line of each release's list.
func checkReleased(t *testing.T, name string, today []string) {
	t.Helper()
	slices.Sort(today)
	if *newRelease != "" {
		text := strings.Join(today, "\n") + "\n"
		if err := os.WriteFile(filepath.Join(releases, *newRelease, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	lists, _ := filepath.Glob(filepath.Join(releases, "*", name))
	if len(lists) == 0 {
		t.Fatalf("no release has %s", name)
	}
	for _, list := range lists {
		for line := range strings.Lines(readAll(t, list)) {
			line = strings.TrimSpace(line)
			if !slices.Contains(today, line) {
				t.Errorf("release %s has %q, which is gone or has changed", filepath.Base(filepath.Dir(list)), line)
			}
		}
	}
}

// jsonFields returns "PATH TYPE" for a value and for all that it holds. outer has the structs around it.
func jsonFields(t *testing.T, path string, value reflect.Type, outer []reflect.Type) []string {
	is := func(jsonType string, inner ...string) []string { return append(inner, path+" "+jsonType) }
	switch kind, zero := value.Kind(), reflect.Zero(value); {
	case kind == reflect.Pointer:
		return jsonFields(t, path, value.Elem(), outer)
	case value == reflect.TypeFor[time.Time]():
		return is("time")
	case encodesItself(value):
		t.Fatalf("%s encodes itself, so reflection cannot tell its JSON type", path)
	case kind == reflect.String:
		return is("string")
	case kind == reflect.Bool:
		return is("boolean")
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return is("number")
	case kind == reflect.Slice:
		return is("array", jsonFields(t, path+"[]", value.Elem(), outer)...)
	case kind == reflect.Map:
		return is("object", jsonFields(t, path+".*", value.Elem(), outer)...)
	case kind == reflect.Interface:
		// These are the details, which each verb lists.
		return nil
	case kind == reflect.Struct && slices.Contains(outer, value):
		return is("recursive")
	case kind == reflect.Struct && strings.HasSuffix(path, " "):
		return structFields(t, path, value, append(outer, value))
	case kind == reflect.Struct:
		return is("object", structFields(t, path, value, append(outer, value))...)
	}
	t.Fatalf("%s is a %s, whose JSON type is not known", path, value)
	return nil
}

func structFields(t *testing.T, path string, value reflect.Type, outer []reflect.Type) (lines []string) {
	for i := range value.NumField() {
		field := value.Field(i)
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}
		if slices.Contains(strings.Split(options, ","), "string") {
			field.Type = reflect.TypeFor[string]()
		}
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			lines = append(lines, structFields(t, path, field.Type, outer)...)
		case field.IsExported() && name != "-":
			lines = append(lines, jsonFields(t, path+"."+cmp.Or(name, field.Name), field.Type, outer)...)
		}
	}
	return lines
}

func encodesItself(value reflect.Type) bool {
	switch reflect.New(value).Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return true
	default:
		return false
	}
}
