package reconcile

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
)

func drawFields(random *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for _, key := range []string{"a", "b", "c"} {
		switch kind := random.IntN(5); {
		case kind == 1:
			fields[key] = []string{"x", "y"}[random.IntN(2)]
		case kind == 2 && depth > 0:
			fields[key] = []any{drawFields(random, depth-1)}
		case kind > 2 && depth > 0:
			fields[key] = drawFields(random, depth-1)
		}
	}
	return fields
}

func TestDifferenceIsAPatchThatTheLibraryAndMergeBothApply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		before, after := drawFields(random, 3), drawFields(random, 3)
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
	}
}
