// Package latest resolves the newest image of each container, from a registry or an OpenShift image stream.
package latest

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	access lookup.Access

	Containers rollout.ContainerNames
	// Track, if set, overrides the containers' policies.
	Track          *image.Policy
	Pin            bool
	AllowDowngrade bool
	// Force rolls out even if no image moved. Again does so without looking anything up.
	Force, Again bool
	// HoldUndone leaves a container alone whose last rollout someone has undone, until there is a newer image.
	HoldUndone bool
	// Settled has a tag name one image for the whole run, even if it moves meanwhile.
	Settled bool
}

// Verb returns the verb that ships the newest images to the selected workloads.
func Verb(selection cluster.Selection, answers *lookup.Answers, options Options) rollout.Verb {
	options.access = answers.Access
	verb := rollout.NewVerb(selection, resolver{answers: answers, options: options}.resolve)
	verb.Check = options.Containers.Check
	return verb
}
