package reconcile_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// oneObject stands in for an API server that holds one object, and takes only patches.
type oneObject struct {
	reconcile.Writer
	object cluster.Object
	// script says what becomes of each patch in turn. Later ones are stored.
	script  []func(store func() error) error
	patches int
}

func (s *oneObject) Refresh(context.Context, cluster.Object) (cluster.Object, error) {
	return s.object, nil
}

func (s *oneObject) Patch(
	_ context.Context, _ cluster.Object, _ string, patch []byte, options cluster.WriteOptions,
) (cluster.Object, error) {
	store := func() error {
		var guard metav1.PartialObjectMetadata
		if err := json.Unmarshal(patch, &guard); err != nil || options.DryRun {
			return err
		}
		if guard.ResourceVersion != s.object.GetResourceVersion() {
			return apierrors.NewConflict(schema.GroupResource{}, "", errors.New("it has changed"))
		}
		return s.edit(patch)
	}
	outcome := func(store func() error) error { return store() }
	if s.patches < len(s.script) {
		outcome = s.script[s.patches]
	}
	s.patches++
	err := outcome(store)
	return s.object, err
}

func (s *oneObject) edit(patch []byte) (err error) {
	generation := s.object.GetGeneration() + 1
	s.object, err = reconcile.Change{Action: reconcile.Patch, Object: s.object, Patch: patch}.Preview()
	s.object.SetGeneration(generation)
	s.object.SetResourceVersion(fmt.Sprint(generation))
	return err
}

func (s *oneObject) count() string { return s.object.GetAnnotations()["count"] }

func setCount(object cluster.Object, count int) reconcile.Change {
	return reconcile.Annotate(object, map[string]*string{"count": new(strconv.Itoa(count))})
}

// increment is a change that must not be made twice. Its data is the count that it started from.
func increment(_ context.Context, _ cluster.Reader, target cluster.Object) reconcile.Plan[int] {
	from, _ := strconv.Atoi(target.GetAnnotations()["count"])
	change := setCount(target, from+1)
	change.Once = true
	return reconcile.Plan[int]{Changes: []reconcile.Change{change}, Data: from}
}

func newServer(t *testing.T) *oneObject {
	return &oneObject{object: fixture.Object(t, `{apiVersion: v1, kind: ConfigMap,
		metadata: {name: c, uid: u, generation: 1, resourceVersion: "1", annotations: {count: "0"}}}`)}
}

func (s *oneObject) reconcile(
	ctx context.Context, dryRun reconcile.DryRun, planner reconcile.Planner[int],
) reconcile.Result[int] {
	engine := reconcile.Engine{Writer: s, NewReader: func() cluster.Reader { return nil }, DryRun: dryRun}
	return reconcile.Reconcile(ctx, engine, nil, s.object, planner)
}

func TestAWriteIsMadeOnceWhateverBecomesOfIt(t *testing.T) {
	var server *oneObject
	rival := func() error { return server.edit(setCount(server.object, 10).Patch) }
	type outcome = func(store func() error) error
	fails := func(err error) outcome { return func(func() error) error { return err } }
	for name, c := range map[string]struct {
		first   outcome
		outcome reconcile.Outcome
		count   string
		codes   []string
	}{
		"it never arrives": {fails(io.ErrUnexpectedEOF), reconcile.Changed, "1", nil},
		"it is throttled":  {fails(apierrors.NewTooManyRequests("", 0)), reconcile.Changed, "1", nil},
		"it is refused":    {fails(apierrors.NewBadRequest("no")), reconcile.Failed, "0", []string{"Invalid"}},
		"a rival is first": {
			func(store func() error) error { return errors.Join(rival(), store()) },
			reconcile.Changed, "11", nil,
		},
		"its reply is lost": {
			func(store func() error) error { return errors.Join(store(), io.ErrUnexpectedEOF) },
			reconcile.Changed, "1", []string{"ReplyLost"},
		},
		"its reply is lost, and a rival follows": {
			func(store func() error) error { return errors.Join(store(), rival(), io.ErrUnexpectedEOF) },
			reconcile.Failed, "10", []string{"OutcomeUnknown"},
		},
	} {
		server = newServer(t)
		server.script = []outcome{c.first}
		result := server.reconcile(t.Context(), reconcile.NoDryRun, increment)
		if result.Outcome != c.outcome || server.count() != c.count ||
			!slices.Equal(fixture.Codes(result.Findings), c.codes) {
			t.Errorf("%s: %s at %s with %v", name, result.Outcome, server.count(), result.Findings)
		}
	}
}

func TestDryRunsStoreNothing(t *testing.T) {
	for dryRun, patches := range map[reconcile.DryRun]int{reconcile.ClientDryRun: 0, reconcile.ServerDryRun: 1} {
		server := newServer(t)
		result := server.reconcile(t.Context(), dryRun, increment)
		if result.Outcome != reconcile.Planned || server.count() != "0" || server.patches != patches {
			t.Errorf("mode %d: %s at %s after %d patches", dryRun, result.Outcome, server.count(), server.patches)
		}
	}
}

func TestWhichPlanDescribesAHalfDoneJob(t *testing.T) {
	for supersedes, want := range map[bool]int{false: 0, true: 10} {
		server := newServer(t)
		server.script = []func(func() error) error{
			func(store func() error) error { return store() },
			func(store func() error) error {
				return errors.Join(server.edit(setCount(server.object, 10).Patch), store())
			},
		}
		twoWrites := func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[int] {
			p := increment(ctx, reads, target)
			p.Changes = slices.Insert(p.Changes, 0, reconcile.Annotate(target, map[string]*string{"begun": new("yes")}))
			p.Supersedes = supersedes
			return p
		}
		result := server.reconcile(t.Context(), reconcile.NoDryRun, twoWrites)
		if result.Data != want || server.count() != "11" {
			t.Errorf("superseding %t: reported from %d, and ended at %s", supersedes, result.Data, server.count())
		}
	}
}

func TestAnInterruptFinishesAPlanAndStartsNone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	server := newServer(t)
	server.script = append(server.script, func(store func() error) error {
		interrupt()
		return store()
	})
	twoWrites := func(_ context.Context, _ cluster.Reader, target cluster.Object) reconcile.Plan[int] {
		return reconcile.Plan[int]{Changes: []reconcile.Change{setCount(target, 1), setCount(target, 2)}}
	}
	result := server.reconcile(ctx, reconcile.NoDryRun, twoWrites)
	if result.Outcome != reconcile.Changed || server.count() != "2" {
		t.Errorf("under way: %s at %s", result.Outcome, server.count())
	}
	result = server.reconcile(ctx, reconcile.NoDryRun, increment)
	if result.Outcome != reconcile.Skipped || server.count() != "2" {
		t.Errorf("not started: %s at %s", result.Outcome, server.count())
	}
}

func TestALostReplyToRemovingTheLastAnnotation(t *testing.T) {
	server := newServer(t)
	server.script = append(server.script, func(store func() error) error {
		err := store()
		server.object.SetAnnotations(nil)
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
	remove := func(_ context.Context, _ cluster.Reader, target cluster.Object) (p reconcile.Plan[int]) {
		if len(target.GetAnnotations()) > 0 {
			p.Changes = []reconcile.Change{reconcile.Annotate(target, map[string]*string{"count": nil})}
		}
		return p
	}
	if result := server.reconcile(t.Context(), reconcile.NoDryRun, remove); len(result.Applied) != 1 {
		t.Errorf("%s with %d changes", result.Outcome, len(result.Applied))
	}
}

func TestFindingsAreRewordedOnlyForChangesThatWereMade(t *testing.T) {
	planned, done := reconcile.Finding{Message: "will count"}, reconcile.Finding{Message: "counted"}
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[int] {
		p := increment(ctx, reads, target)
		p.Add(planned)
		p.Reworded = []reconcile.Rewording{{Planned: planned, Done: done}}
		return p
	}
	refusing := newServer(t)
	refusing.script = append(refusing.script, func(func() error) error { return apierrors.NewBadRequest("no") })
	made := newServer(t).reconcile(t.Context(), reconcile.NoDryRun, planner)
	previewed := newServer(t).reconcile(t.Context(), reconcile.ClientDryRun, planner)
	refused := refusing.reconcile(t.Context(), reconcile.NoDryRun, planner)
	if made.Findings[0] != done || previewed.Findings[0] != planned || refused.Findings[0] != planned {
		t.Errorf("made %v, previewed %v, refused %v", made.Findings, previewed.Findings, refused.Findings)
	}
}
