package record

import (
	"reflect"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

func FuzzChangeCause(f *testing.F) {
	f.Add("app from app:1 to app:2; db to db:1", "reg.example/app:1", "app:2")
	f.Add("rolled back app from app:2 to v0", "", "v0")
	f.Add("app to v0;  to ; from from from to to", "to", "from")
	f.Fuzz(func(t *testing.T, text, from, to string) {
		w := deployment(t, "app")
		w.Annotate(changeCause, firstReleaseCause+text)
		for _, move := range Of(w).UnrecordedMoves() {
			if move.Container != "app" || move.To != "v0" {
				t.Errorf("%q gave %+v, which the template does not hold", text, move)
			}
		}
		_, fromErr := image.Parse(from)
		if _, err := image.Parse(to); err != nil || from != "" && fromErr != nil {
			return
		}
		described := image.Move{Container: "app", From: from, To: to}.String()
		SetChangeCause(w.Object, "rollout-latest", described+"; "+described)
		want := Move{Container: "app", From: from, To: to}
		if got := Of(w).movesInChangeCause(); !reflect.DeepEqual(got, []Move{want, want}) {
			t.Errorf("%q reads back as %+v", described, got)
		}
	})
}

// Whatever the labels and annotations held, a write leaves them saying what it did.
func FuzzMarks(f *testing.F) {
	f.Add("bad", fingerprint("bad"), fingerprint("bad")+pinSuffix, "0123456789abcdef")
	f.Add("", none, none, "")
	f.Fuzz(func(t *testing.T, annotation, rejected, shipped, lastWrite string) {
		w := deployment(t, "app")
		w.Annotate(rejectedPrefix+"app", annotation)
		w.Label(rejectedPrefix+"app", rejected)
		w.Label(shippedPrefix+"app", shipped)
		w.Label(lastWriteLabel, lastWrite)
		w = written(t, Of(w), moveOf("a", "app", "bad"))
		if m := Of(w); m.IsRejected("app", "bad") || m.WasUndone("app", "bad") || m.Incomplete() {
			t.Errorf("after a release the labels are %v", w.GetLabels())
		}
		undo := moveOf("u", "app", "v0")
		undo.Moves[0].Undoes, undo.Moves[0].Rejected = "a", true
		w = written(t, Of(w), undo)
		if m := Of(w); !m.IsRejected("app", "bad") || m.IsRejected("app", "v0") {
			t.Errorf("after an undo the labels are %v", w.GetLabels())
		}
	})
}
