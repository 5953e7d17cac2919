// Package rollout resolves the newest image of each container, from a registry or an OpenShift image stream.
package rollout

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
)

// trackPrefix, with a container's name, holds its policy. It stays readable in every release.
const trackPrefix = "track.kubectl-deploy/"

// Options is what the user asked for.
type Options struct {
	// mirrors are those of the registry client.
	mirrors image.Mirrors

	// Containers, if any, are the only ones to look at.
	Containers []string
	// Track, if set, overrides the containers' policies.
	Track          *image.Policy
	Pin            bool
	AllowDowngrade bool
	// Force rolls out even if no image moved. Again does so without looking anything up.
	Force, Again bool
	// HoldUndone leaves a container alone whose last rollout someone has undone, until there is a newer image.
	HoldUndone bool
	// AllowedRegistries, if any, are globs for the only hosts to ask. NoRegistry asks none.
	AllowedRegistries []string
	NoRegistry        bool
}

// Verb returns the verb that ships the newest images to the selected workloads.
func Verb(selection cluster.Selection, answers *Answers, options Options, shipping ship.Options) run.Verb[ship.Data] {
	options.mirrors = answers.mirrors
	source := resolver{answers: answers, options: options}
	shipping.Registry = source.registries
	verb := ship.Verb(selection, source.resolve, shipping)
	verb.Check = func(targets []cluster.Target) error { return checkContainers(options.Containers, targets) }
	verb.Forget = answers.Forget
	return verb
}
