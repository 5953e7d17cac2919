package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Selected is what a verb is to work on.
type Selected struct {
	// Phases holds the targets of each of the verb's phases.
	Phases [][]cluster.Target
	// Found are the objects before the verb narrowed them.
	Found []cluster.Target
	// Findings are about the selection as a whole.
	Findings []reconcile.Finding
}

// Targets returns the targets of all phases.
func (s Selected) Targets() []cluster.Target { return slices.Concat(s.Phases...) }

// MissingAddOnError means that the cluster does not have what a verb is for.
type MissingAddOnError struct{ Name string }

func (e MissingAddOnError) Error() string { return "this cluster does not have " + e.Name }

// NothingToDoError means that a cluster has none of what the user asked to change.
type NothingToDoError struct{ error }

// NothingToDo returns a NothingToDoError.
func NothingToDo(format string, args ...any) error {
	return NothingToDoError{fmt.Errorf(format, args...)}
}

// CheckAddOn returns a MissingAddOnError if the cluster lacks the verb's add-on.
func (s Selector) CheckAddOn(ctx context.Context, client *cluster.Client) error {
	if s.AddOn == nil {
		return nil
	}
	served, err := client.Serves(ctx, s.AddOn.Type)
	if !served && err == nil {
		return MissingAddOnError{s.AddOn.Name}
	}
	return err
}

// Select reads a verb's targets, and checks that the run makes sense.
func (s Selector) Select(ctx context.Context, client *cluster.Client) (Selected, error) {
	if err := s.CheckAddOn(ctx, client); err != nil {
		return Selected{}, err
	}
	selected, err := s.Find(ctx, client)
	if err != nil {
		return Selected{}, err
	}
	if len(selected.Targets()) == 0 {
		selected.Findings = append(selected.Findings, CheckNamespace(ctx, client, s.Phases[0].Selection)...)
	}
	return selected, s.check(selected)
}

// Find only reads a verb's targets. The kinds of an add-on that the cluster lacks have none.
func (s Selector) Find(ctx context.Context, client *cluster.Client) (Selected, error) {
	first := s.Phases[0].Selection
	if s.Prefetch != nil && !first.AllNamespaces && !first.HasFiles() {
		go s.Prefetch(ctx, client.NewReader(nil), client.Namespace)
	}
	var selected Selected
	for _, phase := range s.Phases {
		found, err := client.Select(ctx, phase.Selection)
		if err != nil {
			return Selected{}, err
		}
		if len(found.PassedOver) > 0 {
			selected.Findings = append(selected.Findings, reconcile.Note(code.OtherKinds, cluster.Ref{},
				"passed over the other kinds in the files: %s", cluster.Kinds(found.PassedOver)))
		}
		exclusions, err := client.ExclusionsOf(ctx, phase.Selection)
		if err != nil {
			return Selected{}, err
		}
		targets, told := exclude(found.Targets, exclusions)
		selected.Findings = append(selected.Findings, told...)
		selected.Found = append(selected.Found, targets...)
		if phase.Narrow != nil {
			targets = phase.Narrow(ctx, client.NewReader(cluster.NewScope(targets, nil)), targets, selected.Targets())
		}
		selected.Phases = append(selected.Phases, targets)
	}
	if s.Remark != nil {
		selected.Findings = append(selected.Findings, s.Remark(ctx, client)...)
	}
	return selected, nil
}

// exclude says what it has left out, and warns of a name that matches nothing, as that may be misspelt.
func exclude(found []cluster.Target, exclusions cluster.Exclusions) (_ []cluster.Target, told []reconcile.Finding) {
	for _, stub := range exclusions {
		matches := func(target cluster.Target) bool { return cluster.Exclusions{stub}.Has(target.Object) }
		if slices.ContainsFunc(found, matches) {
			told = append(told, reconcile.Note(code.Excluded, cluster.Ref{}, "%s is left out", stub.Ref()))
		} else {
			told = append(told, reconcile.Warning(code.Excluded, cluster.Ref{},
				"%s is to be left out, but is not among the selected", stub.Ref()))
		}
	}
	return slices.DeleteFunc(found, func(target cluster.Target) bool { return exclusions.Has(target.Object) }), told
}

func (s Selector) check(selected Selected) error {
	if s.Check == nil {
		return nil
	}
	err := s.Check(selected.Targets())
	if i := slices.IndexFunc(selected.Findings, IsNoSuchNamespace); err != nil && i >= 0 {
		return fmt.Errorf("%w: %s", err, selected.Findings[i].Message)
	}
	return err
}

// CheckNamespace explains a list that found nothing, if that is because its namespace does not exist.
func CheckNamespace(ctx context.Context, client *cluster.Client, selection cluster.Selection) []reconcile.Finding {
	if !selection.Lists() || selection.AllNamespaces || !client.NamespaceMissing(ctx) {
		return nil
	}
	return []reconcile.Finding{
		reconcile.Warning(code.NoSuchNamespace, cluster.Ref{}, "namespace %q does not exist", client.Namespace),
	}
}

// IsNoSuchNamespace picks the finding of CheckNamespace.
func IsNoSuchNamespace(finding reconcile.Finding) bool { return finding.Code == code.NoSuchNamespace }

// IsAbsence picks a finding about the selection which says that something that the user has named does not exist.
func IsAbsence(finding reconcile.Finding) bool {
	return IsNoSuchNamespace(finding) || finding.Code == code.NotFound
}
