package trigger

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const recordings = "../../../../../hack/recorded/knative"

// snapshot answers reads from recorded objects.
type snapshot struct {
	objects []cluster.Object
	// forbidden is a resource that may not be read.
	forbidden string
}

func (snapshot) Serves(_ context.Context, t cluster.Type) (bool, error) {
	return t.Resource.Group != "absent.example.com", nil
}

func (s snapshot) List(_ context.Context, query cluster.Query) ([]cluster.Object, error) {
	if query.Resource.Resource == s.forbidden {
		return nil, apierrors.NewForbidden(query.Resource.GroupResource(), query.Name, os.ErrPermission)
	}
	return slices.DeleteFunc(slices.Clone(s.objects), func(o cluster.Object) bool {
		matches := o.Resource == query.Resource &&
			(query.Namespace == "" || o.GetNamespace() == query.Namespace) &&
			(query.Name == "" || o.GetName() == query.Name) &&
			(query.Labels == nil || query.Labels.Matches(labels.Set(o.GetLabels())))
		return !matches
	}), nil
}

func (s snapshot) Get(
	ctx context.Context, resource schema.GroupVersionResource, namespace, name string,
) (cluster.Object, error) {
	found, err := s.List(ctx, cluster.Query{Resource: resource, Namespace: namespace, Name: name})
	if len(found) > 0 {
		return found[0], nil
	}
	if err == nil {
		err = apierrors.NewNotFound(resource.GroupResource(), name)
	}
	return cluster.Object{}, err
}

func (s snapshot) GetAlone(
	ctx context.Context, resource schema.GroupVersionResource, namespace, name string,
) (cluster.Object, error) {
	return s.Get(ctx, resource, namespace, name)
}

func (s snapshot) first(kind string) cluster.Object {
	return s.objects[slices.IndexFunc(s.objects, func(o cluster.Object) bool { return o.GetKind() == kind })]
}

var planned = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func (s snapshot) plan(t fixture.T, options Options) Plan {
	options.Now = func() time.Time { return planned }
	o, err := newObserver(s).observe(context.Background(), s.first("Trigger"), options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	o.confirmed = true
	return plan(o, options)
}

func load(t fixture.T, name string) (before, after []cluster.Object) {
	text, err := os.ReadFile(filepath.Join(recordings, name+".yaml"))
	var recording struct{ Before, After []*unstructured.Unstructured }
	if err != nil || yaml.Unmarshal(text, &recording) != nil {
		t.Fatalf("cannot read the recording %s: %v", name, err)
	}
	for _, object := range recording.Before {
		before = append(before, fixture.Adopt(object))
	}
	for _, object := range recording.After {
		after = append(after, fixture.Adopt(object))
	}
	return before, after
}

func isWritten(object cluster.Object) bool {
	return object.Is(Triggers) || object.Is(subscriptions) || object.Is(cluster.ServiceAccounts)
}

// comparableText leaves out what the server assigns. A transition time that is not among kept reads as new.
func comparableText(t *testing.T, objects []cluster.Object, kept conditions) string {
	var texts []string
	for _, object := range objects {
		if !isWritten(object) {
			continue
		}
		object = object.Copy()
		for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "generation"} {
			object.Set(nil, "metadata", field)
		}
		status, _ := cluster.Decode[triggerStatus](object, "status")
		if object.Is(Triggers) && len(status.Conditions) > 0 {
			for i, c := range status.Conditions {
				if c.LastTransitionTime != kept.get(c.Type).LastTransitionTime {
					status.Conditions[i].LastTransitionTime = "new"
				}
			}
			object.Set(status.Conditions, "status", "conditions")
		}
		text, err := yaml.Marshal(object.Object)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return strings.Join(texts, "---\n")
}

func TestPlansMatchTheRecordedController(t *testing.T) {
	files, err := os.ReadDir(recordings)
	if err != nil || len(files) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			before, after := load(t, strings.TrimSuffix(file.Name(), ".yaml"))
			stored, _ := cluster.Decode[triggerStatus](snapshot{objects: before}.first("Trigger"), "status")
			fixed := fixture.Apply(t, before, snapshot{objects: before}.plan(t, Options{Fix: true}).Changes)
			got := comparableText(t, fixed, stored.Conditions)
			want := comparableText(t, after, stored.Conditions)
			if got != want {
				t.Error(udiff.Unified("recorded", "planned", want, got))
			}
			settled := snapshot{objects: append(slices.DeleteFunc(before, isWritten), after...)}
			for _, change := range settled.plan(t, Options{Fix: true}).Changes {
				t.Errorf("a second plan would %s %s: %s", change.Action, change.Object.Ref(), change.Patch)
			}
		})
	}
}
