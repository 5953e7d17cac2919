package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// moveWarnings tell of what a move forwards may not be meant to do.
func moveWarnings(step Step, w workload.Workload) (findings []reconcile.Finding) {
	if step.Reversal != nil {
		return nil
	}
	for _, move := range step.Moves(step.Target) {
		from, _ := image.Parse(move.From)
		to, _ := image.Parse(move.To)
		if image.IsLower(to.Tag, from.Tag) {
			findings = append(findings, reconcile.Warning(code.Downgrade, w.Ref(),
				"container %s goes down from %s to %s", move.Container, from.Tag, to.Tag))
		}
		if places := placesThatName(w, from, to); len(places) > 0 {
			findings = append(findings, reconcile.Warning(code.OldImageNamed, w.Ref(),
				"the old image of container %s stays in %s", move.Container, reconcile.Some(places)))
		}
	}
	return findings
}

// placesThatName finds the old image in variables and arguments, from which an operator starts further pods.
func placesThatName(w workload.Workload, old, next image.Reference) (places []string) {
	isOld := func(word string) bool {
		ref, err := image.Parse(word)
		switch {
		case err != nil || !ref.SameRepository(old):
			return false
		case ref.Digest != "":
			return ref.Digest == old.Digest && ref.Digest != next.Digest
		default:
			return ref.Tag != "" && ref.Tag == old.Tag && ref.Tag != next.Tag
		}
	}
	namesOld := func(text string) bool {
		isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n=,;\"'", r) }
		return strings.Contains(text, ":") && slices.ContainsFunc(strings.FieldsFunc(text, isSeparator), isOld)
	}
	for _, c := range slices.Concat(w.Template.Spec.InitContainers, w.Template.Spec.Containers) {
		for _, variable := range c.Env {
			if namesOld(variable.Value) {
				places = append(places, fmt.Sprintf("variable %s of %s", variable.Name, c.Name))
			}
		}
		if slices.ContainsFunc(slices.Concat(c.Command, c.Args), namesOld) {
			places = append(places, "an argument of "+c.Name)
		}
	}
	return places
}
