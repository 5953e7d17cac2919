package undo

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/resolution"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

var (
	all   = cluster.Selection{All: true}
	named = cluster.Selection{Args: []string{"deploy/web"}}
)

func after(t *testing.T, name string, writes ...string) workload.Workload {
	w := fakecluster.Workload(t, cluster.Deployments, name, "app=app:0@0", "db=db:0@0")
	return fakecluster.After(t, w, writes...)
}

// undo returns the resolution of each workload that it looks at, by name.
func undo(
	t *testing.T, selection cluster.Selection, run string, targets ...cluster.Target,
) (map[string]rollout.Resolution, error) {
	options := Options{Choice: ChoiceOf(run, selection), Run: run}
	verb := Verb(selection, lookup.NewAnswers(nil, lookup.Access{None: true}), options)
	reads := fakecluster.Reader()
	targets = verb.Phases[0].Narrow(t.Context(), reads, targets, nil)
	if err := verb.Check(targets); err != nil {
		return nil, err
	}
	resolutions := map[string]rollout.Resolution{}
	for _, target := range targets {
		r := verb.Source(t.Context(), reads, fakecluster.Reread(t, target.Object))
		if len(r.Containers) > 0 {
			last := len(r.Findings) - 1
			if r.Findings[last].Code != code.WhatServes {
				t.Errorf("%s: it does not say what serves", target.Ref())
			}
			r.Findings = r.Findings[:last]
		}
		resolutions[target.GetName()] = r
	}
	return resolutions, nil
}

func TestWhatIsTakenBack(t *testing.T) {
	const back = "app to app:0@0, rejects app, note TakingBack"
	for name, c := range map[string]struct{ writes, run, want string }{
		"the last change":       {"a app=app:1@1, b db=db:1@1", "", "db to db:0@0, rejects db, note TakingBack"},
		"an earlier run":        {"a app=app:1@1, b db=db:1@1", "a", back},
		"a tag, the same bytes": {"a app=app:1@0", "", "app to app:0@0, note TakingBack"},
		"changed by a later run": {
			"a app=app:1@1 db=db:1@1, b db=db:2@2", "a",
			"app to app:0@0, db: changed since, rejects app, note TakingBack, error ChangedSince",
		},
		"changed by hand": {"a app=app:1@1, by-hand app=app:9@9", "", "app: changed since, error ChangedSince"},
		"once the later run is undone": {
			"a app=app:1@1, b app=app:2@2, c app=app:1@1 undoes b", "a", back,
		},
		"a repeat goes no further back": {
			"a app=app:1@1, b app=app:2@2, c app=app:1@1 undoes b", "", "app: undone, note AlreadyTakenBack",
		},
		"an undo by its own ID": {
			"a app=app:1@1, b app=app:0@0 undoes a", "b", "app to app:1@1, rejects app, note TakingBack",
		},
		"a run that was rolled back": {"a app=app:1@1, a app=app:0@0 rolls-back a", "", "app: rolled back"},
	} {
		w := after(t, "web", strings.Split(c.writes, ", ")...)
		resolutions, err := undo(t, named, c.run, cluster.Target{Object: w.Object})
		if got := resolution.Describe(resolutions["web"]); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

// Trimming keeps the rollback, as the container's last move. Taken for the run itself, it would restore the bad image.
func TestARunThatWasRolledBackStaysSoOnceItsWriteIsTrimmed(t *testing.T) {
	w := after(t, "web", "bad app=app:1@1", "bad app=app:0@0 rolls-back bad")
	for i := 1; i <= 10; i++ {
		w = fakecluster.After(t, w, fmt.Sprintf("later%d db=db:%d@2", i, i))
	}
	if writes := strings.Count(w.GetAnnotations()["kubectl-deploy/history"], `"id":"bad"`); writes != 1 {
		t.Fatalf("the record has %d writes of the run, want only its rollback", writes)
	}
	resolutions, err := undo(t, all, "bad", cluster.Target{Object: w.Object})
	r := resolutions["web"]
	if err != nil || r.HasMoves() || resolution.Describe(r) != "app: rolled back" {
		t.Fatalf("got %q, %v", resolution.Describe(r), err)
	}
	result := rollout.Result{Outcome: reconcile.Unchanged}
	result.Data.Containers, result.Data.Step.Reversal = r.Containers, r.Reversal
	if row := moves.FromToView.Rows(result, false)[0]; row[len(row)-1].Text != "already rolled back" {
		t.Errorf("the table says %v", row)
	}
}

func TestTheLastRunInTheNamespace(t *testing.T) {
	const back = "app to app:0@0, rejects app, note TakingBack"
	for name, c := range map[string]struct{ web, api, wantWeb, wantAPI string }{
		"only the newest":            {"a app=app:2@2", "b app=app:1@1", "", back},
		"on every workload":          {"a app=app:1@1", "a app=app:1@1", back, back},
		"an undo that was cut short": {"a app=app:1@1, b app=app:0@0 undoes a", "a app=app:1@1", "app: undone", back},
		"the same image from another run": {
			"a app=app:1@1", "b app=app:1@1", "skipped: not in that run, warning NoSuchRun", back,
		},
	} {
		web, api := after(t, "web", strings.Split(c.web, ", ")...), after(t, "api", c.api)
		got, err := undo(t, all, "", cluster.Target{Object: web.Object}, cluster.Target{Object: api.Object})
		gotWeb, gotAPI := resolution.Describe(got["web"]), resolution.Describe(got["api"])
		if gotWeb != c.wantWeb || gotAPI != c.wantAPI || err != nil {
			t.Errorf("%s: got %q and %q, %v; want %q and %q", name, gotWeb, gotAPI, err, c.wantWeb, c.wantAPI)
		}
	}
}

func TestRefusals(t *testing.T) {
	const unsure = "cannot tell which run was the last"
	web := cluster.Target{Object: after(t, "web", "a app=app:1@1").Object}
	rewound := after(t, "api", "b app=app:1@1")
	rewound.RemoveAnnotation("kubectl-deploy/history")
	unread := cluster.Target{Object: cluster.Deployments.Stub("shop", "api"), Err: errors.New("no answer")}
	for name, c := range map[string]struct {
		other     cluster.Target
		run, want string
	}{
		"a workload that cannot be read": {unread, "", unsure},
		"one that lost its newest runs":  {cluster.Target{Object: rewound.Object}, "", unsure},
		"an unknown run":                 {web, "z", `no selected workload has a record of run "z"`},
	} {
		if _, err := undo(t, all, c.run, web, c.other); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestTheRunThatGoesFurtherBack(t *testing.T) {
	for _, c := range []struct{ writes, undone, left, want string }{
		{"a app=app:1@1, b app=app:2@2", "b", "app:1@1", "a"},
		{"a app=app:1@1, b app=app:2@2, b app=app:1@1 rolls-back b", "b", "app:1@1", "a"},
		{"a app=app:1@1, b app=app:2@2, c app=app:1@1 undoes b, d app=app:3@3", "d", "app:1@1", "a"},
		{"a app=app:1@1", "a", "app:0@0", ""},
		{"a db=db:1@1, b app=app:1@1", "b", "app:0@0", ""},
	} {
		memory := record.Of(after(t, "web", strings.Split(c.writes, ", ")...))
		undone, _ := memory.Entry(c.undone)
		left := map[string]string{"app": fakeregistry.Long(c.left)}
		if got, _ := runThatShipped(left, memory, undone); got != c.want {
			t.Errorf("%s: got %q, want %q", c.writes, got, c.want)
		}
	}
}
