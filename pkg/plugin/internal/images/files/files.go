// Package files reads the manifests, kustomizations and Helm values under some paths, and relates them to each other.
package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files/tree"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// File is what one file says of images.
type File struct {
	tree.Entry
	// Parsed is nil unless it has a place, or is a kustomization.
	Parsed   *manifest.File
	Mentions []manifest.Mention
	// Refused says why it could not be read, and Malformed why it is no plain YAML or JSON although it is no template.
	Refused, Malformed error

	isTemplate bool
}

// Ref names the file in a result.
func (f *File) Ref() cluster.Ref { return cluster.Ref{Kind: "File", Name: filepath.ToSlash(f.Path)} }

// Places returns those of the file, if it has any.
func (f *File) Places() []*manifest.Place {
	if f.Parsed == nil {
		return nil
	}
	return f.Parsed.Places
}

func isCandidate(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) ||
		name == "Kustomization"
}

// Read returns every file that could name an image, and notes of what it has passed over.
func Read(ctx context.Context, paths []string) (all []*File, _ []reconcile.Finding, _ error) {
	found, err := tree.Walk(paths, isCandidate)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range found.Files {
		all = append(all, &File{Entry: entry})
	}
	var known charts
	concurrent.Each(all, runtime.GOMAXPROCS(0), func(_ int, f *File) {
		if ctx.Err() == nil {
			f.read(&known)
		}
	})
	var notPlain []string
	for _, f := range all {
		switch {
		case f.isTemplate && f.Named:
			return nil, nil, fmt.Errorf("%s: %w: it is a chart's template", f.Path, manifest.ErrNotPlain)
		case f.Malformed != nil && f.Named:
			return nil, nil, fmt.Errorf("%s: %w", f.Path, f.Malformed)
		case f.isTemplate, f.Malformed != nil:
			notPlain = append(notPlain, f.Path)
		}
	}
	relate(all)
	return all, slices.Concat(
		passedOver(notPlain, "file", "not plain YAML or JSON"), passedOver(found.Links, "link", "never followed"),
	), ctx.Err()
}

func passedOver(paths []string, noun, why string) []reconcile.Finding {
	if len(paths) == 0 {
		return nil
	}
	if len(paths) > 1 {
		noun += "s"
	}
	return []reconcile.Finding{reconcile.Note(code.NotPlainYAML, cluster.Ref{},
		"passed over %d %s (%s): %s", len(paths), noun, why, reconcile.Some(paths))}
}

func (f *File) read(known *charts) {
	dir := filepath.Dir(f.Real)
	origin := manifest.Origin{Path: f.Path, Named: f.Named, InChart: known.isChart(dir)}
	content, err := tree.Read(f.Real, manifest.MaxBytes)
	f.isTemplate = known.holdsTemplates(dir)
	if f.isTemplate {
		f.Mentions = manifest.MentionsInText(content)
		return
	}
	if err != nil {
		f.Refused = err
		return
	}
	if !manifest.MayNameImage(origin, content) {
		return
	}
	if origin.InChart {
		origin.Defaults, origin.Chart = known.defaultsOf(dir, nil), known.describe(dir)
	}
	parsed, err := manifest.Parse(origin, content)
	switch {
	case errors.Is(err, manifest.ErrNotPlain):
		f.Malformed, f.Mentions = err, manifest.MentionsInText(content)
		f.isTemplate = bytes.Contains(content, []byte("{{")) && !f.Named
	case err != nil:
		f.Refused = err
	default:
		f.Mentions = parsed.Mentions
		if len(parsed.Places) > 0 || parsed.Kustomization != nil {
			parsed.DropNodes()
			f.Parsed = parsed
		}
	}
	if f.isTemplate {
		f.Malformed = nil
	}
}
