package bump

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/bump/tree"
)

// file is one file on its way through a run.
type file struct {
	tree.Entry
	content []byte
	// parsed is nil if the file is refused or passed over. notPlain says why it is the latter.
	parsed   *manifest.File
	notPlain error
	mentions []manifest.Mention
	// edited is its new content, if it is to change.
	edited []byte
	result Result
}

func isCandidate(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) ||
		name == "Kustomization"
}

func readAll(ctx context.Context, o Options) (files []*file, _ []reconcile.Finding, _ error) {
	found, err := tree.Walk(o.Paths, isCandidate)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range found.Files {
		target := cluster.Ref{Kind: "File", Name: filepath.ToSlash(entry.Path)}
		files = append(files, &file{Entry: entry, result: Result{Target: target, Previewed: o.DryRun}})
	}
	var known charts
	concurrent.Each(files, runtime.GOMAXPROCS(0), func(_ int, f *file) {
		if ctx.Err() == nil {
			f.read(&known)
		}
	})
	var notPlain []string
	for _, f := range files {
		if f.notPlain != nil && f.Named {
			return nil, nil, fmt.Errorf("%s: %w", f.Path, f.notPlain)
		}
		if f.notPlain != nil {
			notPlain = append(notPlain, f.Path)
		}
	}
	return files, slices.Concat(
		passedOver(notPlain, "file", "not plain YAML or JSON"), passedOver(found.Links, "link", "never followed"),
	), ctx.Err()
}

func passedOver(paths []string, noun, why string) []reconcile.Finding {
	if len(paths) == 0 {
		return nil
	}
	return []reconcile.Finding{reconcile.Note(code.NotPlainYAML, cluster.Ref{},
		"passed over %s (%s): %s", render.Count(len(paths), noun), why, reconcile.Some(paths))}
}

func (f *file) read(known *charts) {
	dir := filepath.Dir(f.Real)
	if known.holdsTemplates(dir) {
		f.notPlain = fmt.Errorf("%w: it is a chart's template", manifest.ErrNotPlain)
		return
	}
	origin := manifest.Origin{Path: f.Path, Named: f.Named, InChart: known.isChart(dir)}
	if origin.InChart {
		origin.Defaults = known.defaultsOf(dir, nil)
	}
	var err error
	if f.content, err = tree.Read(f.Real, manifest.MaxBytes); err == nil {
		f.parsed, err = manifest.Parse(origin, f.content)
	}
	switch {
	case errors.Is(err, manifest.ErrNotPlain):
		f.notPlain = err
	case err != nil:
		f.fail(code.FileRefused, err)
	}
	if err == nil {
		f.mentions = f.parsed.Mentions
	}
	if err != nil || len(f.parsed.Places) == 0 {
		f.parsed, f.content = nil, nil
	}
}

func (f *file) fail(about code.Code, err error) {
	f.edited = nil
	f.result.Fail(reconcile.Error(about, cluster.Ref{}, "%s: %s", f.Path, err))
}
