package reconcile

import (
	"encoding/json"
	"reflect"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"pgregory.net/rapid"
)

func drawFields(t *rapid.T, depth int) map[string]any {
	fields := map[string]any{}
	for _, key := range []string{"a", "b", "c"} {
		switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
		case kind == 1:
			fields[key] = rapid.SampledFrom([]string{"x", "y"}).Draw(t, "value")
		case kind == 2 && depth > 0:
			fields[key] = []any{drawFields(t, depth-1)}
		case kind > 2 && depth > 0:
			fields[key] = drawFields(t, depth-1)
		}
	}
	return fields
}

func TestDifferenceIsAPatchThatTheLibraryAndMergeBothApply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawFields(t, 3), drawFields(t, 3)
		patch := difference(before, after)
		var byLibrary map[string]any
		document, err := jsonpatch.MergePatch(FieldPatch(before), FieldPatch(patch))
		if err != nil || json.Unmarshal(document, &byLibrary) != nil || !reflect.DeepEqual(byLibrary, after) {
			t.Fatalf("the library makes %s (%v) of %v and %v, want %v", document, err, before, patch, after)
		}
		merge(before, patch)
		if !reflect.DeepEqual(before, after) {
			t.Fatalf("merge gives %v, want %v", before, after)
		}
		if again := difference(before, after); len(again) > 0 {
			t.Fatalf("equal fields differ by %v", again)
		}
	})
}
