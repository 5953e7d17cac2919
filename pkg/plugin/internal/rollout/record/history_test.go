package record

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

func deployment(t fixture.T, containers ...string) workload.Workload {
	for i, name := range containers {
		containers[i] = fmt.Sprintf("{name: %s, image: 'v0'}", name)
	}
	return read(t, fixture.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: u},
		spec: {template: {spec: {containers: [%s]}}}}`, strings.Join(containers, ", "))))
}

func read(t fixture.T, object cluster.Object) workload.Workload {
	w, err := workload.Read(object, object)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

// written returns a workload after a write, whose moves need only say where they go.
func written(t fixture.T, m Memory, write Write) workload.Workload {
	holder := m.workload.Copy()
	for i, move := range write.Moves {
		container, _ := m.workload.Container(move.Container)
		write.Moves[i].From = container.Image
		if err := workload.SetImage(holder, container, move.To); err != nil {
			t.Fatalf("%v", err)
		}
	}
	if _, err := m.Store(holder, write); err != nil {
		t.Fatalf("%v", err)
	}
	return read(t, holder)
}

func moveOf(id, container, to string) Write {
	return Write{Run: Run{ID: id}, Moves: []Move{{Container: container, To: to}}}
}

func TestTheHistoryHoldsTenRunsAndEachContainersLastMove(t *testing.T) {
	w := written(t, Of(deployment(t, "app", "db")), moveOf("first", "db", "v1"))
	w = written(t, Of(w), moveOf("second", "db", "v2"))
	for i := range 2 * maxRuns {
		id := fmt.Sprint(i)
		w = written(t, Of(w), moveOf(id, "app", "bad"+id))
		rollback := moveOf(id, "app", "v0")
		rollback.Rollback, rollback.Moves[0].Undoes = true, id
		w = written(t, Of(w), rollback)
	}
	entries := Of(w).Entries()
	if len(entries) != maxRuns+1 || entries[0].ID != "19" || entries[maxRuns].ID != "second" {
		t.Errorf("kept %+v", entries)
	}
}

func TestTheHistoryStaysWithinItsRoom(t *testing.T) {
	for others, limit := range map[int]int{0: maxHistoryBytes, 240 << 10: 16 << 10} {
		w := deployment(t, "app")
		w.Annotate("other", strings.Repeat("x", others))
		for i := range maxRuns {
			write := moveOf(fmt.Sprint(i), "app", fmt.Sprint("v", i))
			write.Reason = Shorten(strings.Repeat("<", 2*MaxTextBytes))
			write.User = write.Reason
			w = written(t, Of(w), write)
		}
		size, entries := len(w.GetAnnotations()[historyAnnotation]), Of(w).Entries()
		if size > limit || size < limit/2 || entries[0].ID != "9" {
			t.Errorf("beside %d bytes, it has %d bytes and %d runs", others, size, len(entries))
		}
	}
}

func TestShortenKeepsCharactersWhole(t *testing.T) {
	got := Shorten(strings.Repeat("é", MaxTextBytes))
	if len(got) > MaxTextBytes || !utf8.ValidString(got) || !strings.HasSuffix(got, "é...") {
		t.Errorf("got %q", got)
	}
}

func TestADamagedHistoryIsReplaced(t *testing.T) {
	for stored, damaged := range map[string]bool{
		"": true, "{": true, "[]": true, `{"version": 2}`: true, `{"version": 1, "runs": [{"time": 1}]}`: true,
		"\ufeff" + `{"version": 1, "runs": null}`: false, `{"version": 1, "runs": [{}], "later": 1}`: false,
	} {
		w := deployment(t, "app")
		w.Annotate(historyAnnotation, stored)
		_, inDoubt := Of(w).Doubt()
		after := Of(written(t, Of(w), moveOf("a", "app", "v1")))
		if inDoubt != damaged || after.Err != nil || len(after.Entries()) != 1 {
			t.Errorf("%q: in doubt %t, and then %v with %+v", stored, inDoubt, after.Err, after.Entries())
		}
	}
}

func FuzzHistory(f *testing.F) {
	f.Add(`{"version": 1, "runs": [{"id": "a", "time": "2026-03-02T21:04:06+24:00"}]}`)
	f.Add(`{"version": 1, "runs": [{"id": "a", "rollback": true, "moves": [{"container": "app", "undoes": "a"}]}, {}]}`)
	f.Fuzz(func(t *testing.T, stored string) {
		w := deployment(t, "app")
		w.Annotate(historyAnnotation, stored)
		for _, entry := range Of(w).Entries() {
			entry.TakesBack()
		}
		entry, found := Of(written(t, Of(w), moveOf("a new run", "app", "v1"))).Entry("a new run")
		if !found || entry.Moves[0].State != Current {
			t.Errorf("the new run is %+v", entry)
		}
	})
}

// Each step is "ID IMAGE", with "undoes ID" or "rolls-back ID" after it, or "by-hand IMAGE".
func TestWhatBecameOfEachRun(t *testing.T) {
	for steps, want := range map[string]string{
		"a v1, b v2":                               "b current, a replaced",
		"a v1, b v2, c v1":                         "c current, b replaced, a replaced",
		"a v1, b v2, b v1 rolls-back b":            "b rolledBack, a current",
		"a v1, b v0 rolls-back a":                  "b current, a rolledBack",
		"a v1, b v2, u v1 undoes b, w v0 undoes a": "w current, u replaced, b undone, a undone",
		"a v1, u v0 undoes a, r v1 undoes u":       "r current, u undone, a current",
		"a v1, u v0 undoes a, u v1 rolls-back u":   "u rolledBack, a current",
		"a v1, u v0 undoes a, by-hand v1":          "u undone, a current",
		"a v1, u v0 undoes a, b v1":                "b current, u replaced, a undone",
		"a v1, by-hand v9":                         "a replaced",
		"a app:1, b app:2, by-hand app:1":          "b undone, a current",
	} {
		w := deployment(t, "app")
		for step := range strings.SplitSeq(steps, ", ") {
			words := append(strings.Fields(step), "", "")
			write := moveOf(words[0], "app", words[1])
			write.Rollback, write.Moves[0].Undoes = words[2] == "rolls-back", words[3]
			if words[0] == "by-hand" {
				w.Containers[0].Image = words[1]
			} else {
				w = written(t, Of(w), write)
			}
		}
		var got []string
		for _, entry := range Of(w).Entries() {
			got = append(got, fmt.Sprint(entry.ID, " ", entry.Moves[0].State))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %v", steps, got)
		}
	}
}

func TestEntriesKeepTheirOrderWhateverTheClocksSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := deployment(t, "app")
		for i, seconds := range rapid.SliceOfN(rapid.Int64Range(0, 3), 2, maxRuns).Draw(t, "clocks") {
			write := moveOf(fmt.Sprint(i), "app", fmt.Sprint("v", i))
			write.Time = time.Unix(seconds, 0)
			w = written(t, Of(w), write)
		}
		entries := Of(w).Entries()
		for i, earlier := range entries[1:] {
			if !entries[i].SortTime.After(earlier.SortTime) {
				t.Fatalf("run %s does not follow %s", entries[i].ID, earlier.ID)
			}
		}
	})
}

func TestARejectionOutlastsLaterMovesUntilTheImageIsShippedAgain(t *testing.T) {
	w := written(t, Of(deployment(t, "app")), moveOf("a", "app", "bad"))
	undo := moveOf("u", "app", "v0")
	undo.Moves[0].Undoes, undo.Moves[0].Rejected = "a", true
	w = written(t, Of(w), undo)
	lifted := w.Copy()
	lifted.RemoveAnnotation(rejectedPrefix + "app")
	later := written(t, Of(w), moveOf("b", "app", "v2"))
	forced := written(t, Of(later), moveOf("c", "app", "bad"))
	for name, c := range map[string]struct {
		w        workload.Workload
		rejected bool
	}{
		"at once":          {w, true},
		"lifted by hand":   {read(t, lifted), false},
		"after a move":     {later, true},
		"after being used": {written(t, Of(forced), moveOf("d", "app", "v3")), false},
	} {
		if Of(c.w).IsRejected("app", "bad") != c.rejected {
			t.Errorf("%s: want %t", name, c.rejected)
		}
	}
}
