package outdated

import (
	"context"
	"fmt"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// named is an image as files name it. Each is looked up once.
type named struct {
	ref        image.Reference
	isArtifact bool
}

// InFiles looks at the images that the files under some paths name. It needs no cluster.
func InFiles(
	ctx context.Context, paths []string, answers *lookup.Answers, options Options, concurrency int,
) (outcome fleet.Outcome[Details], _ error) {
	all, findings, err := files.Read(ctx, paths)
	if err != nil {
		return outcome, err
	}
	content, results := answers.Own(), make([]Result, len(all))
	var observed concurrent.Memo[named, observation]
	concurrent.Each(all, concurrency, func(i int, f *files.File) {
		results[i] = resultOfFile(f, func(n named) observation {
			found, _ := observed.Do(n, func() (observation, error) {
				return observeNamed(ctx, n, content, answers.Access, options), nil
			})
			return found
		})
	})
	outcome.Findings, outcome.Found = findings, len(all)
	for _, result := range results {
		if len(result.Data.Containers) > 0 || len(result.Findings) > 0 {
			outcome.Results = append(outcome.Results, result)
		}
	}
	return outcome, ctx.Err()
}

func resultOfFile(f *files.File, observe func(named) observation) Result {
	result := Result{Target: f.Ref(), Outcome: reconcile.Unchanged, Message: "nothing newer was found"}
	result.Data.Containers = []Container{}
	if f.Refused != nil {
		result.Add(reconcile.Error(code.FileRefused, cluster.Ref{}, "%s: %s", f.Path, f.Refused))
	}
	for _, place := range f.Places() {
		if why := reasonToPassOver(place); why != "" {
			result.Add(
				reconcile.Note(code.UnclearPlace, cluster.Ref{}, "%s:%d is not checked: %s", f.Path, place.Line, why),
			)
			continue
		}
		o := observe(named{ref: place.Image, isArtifact: place.IsArtifact})
		o.Name, o.Line, o.Off = place.Container, place.Line, place.IsOff()
		result.Data.Containers = append(result.Data.Containers, o.Container)
		result.Add(o.findings...)
	}
	if failure, failed := reconcile.FirstError(result.Findings); failed {
		result.Fail(failure)
	}
	markBehind(&result)
	return result
}

func reasonToPassOver(place *manifest.Place) string {
	if place.Doubt == "" && !place.IsWhole() && place.Image.Tag+place.Image.Digest == "" {
		return "its tag is left to the chart"
	}
	return place.Doubt
}

// observeNamed is observe for an image that no pod runs.
func observeNamed(
	ctx context.Context, n named, content lookup.Content, access lookup.Access, options Options,
) observation {
	ref := n.ref
	o := &observer{Options: options, content: content, isArtifact: n.isArtifact, running: []string{ref.Digest}}
	o.Container = Container{Image: ref.String(), Running: ref.Digest, Tag: Unknown, ref: ref}
	if err := access.Refusal(ref); err != nil {
		o.add(reconcile.Note(code.RegistryNotAllowed, cluster.Ref{}, "not checked: %s", err))
		o.unchecked = true
		return o.observation
	}
	o.lookUp(ctx)
	return o.observation
}

// place names where a use is, in a file.
func (u use) place() string { return fmt.Sprintf("%s:%d", u.workload.Name, u.Line) }

// isBareInFile picks a tag that exists, and has no digest from which it could have moved.
func (u use) isBareInFile() bool { return u.Line > 0 && u.Running == "" && u.Tag == Unknown }
