package plugin

import (
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// completeFromWorkloads offers the words that the namespace's workloads give, each once.
func completeFromWorkloads(env environment, wordsOf func(workload.Workload) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		words := sets.New[string]()
		for _, object := range liveObjects(command.Context(), env, cluster.Selection{DefaultTypes: rollout.Types}) {
			if w, err := workload.Read(object, object); err == nil {
				words.Insert(wordsOf(w)...)
			}
		}
		return offer(typed, "", sets.List(words)), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeContainers(env environment) cobra.CompletionFunc {
	return completeFromWorkloads(env, func(w workload.Workload) (names []string) {
		for _, c := range w.Containers {
			names = append(names, render.Escape(c.Name))
		}
		return names
	})
}

func completeRuns(env environment) cobra.CompletionFunc {
	return completeFromWorkloads(env, func(w workload.Workload) (runs []string) {
		for _, entry := range record.Of(w).Entries() {
			if entry.ID != "" {
				description := strings.TrimSuffix(entry.Verb+": "+entry.Reason, ": ")
				runs = append(runs, cobra.CompletionWithDesc(render.Escape(entry.ID), render.Escape(description)))
			}
		}
		return runs
	})
}

// completeRelease offers the repositories in use, and once there is an image, the workloads too.
func completeRelease(env environment) cobra.CompletionFunc {
	repositories := completeFromWorkloads(env, func(w workload.Workload) (names []string) {
		for _, c := range w.Containers {
			if ref, err := image.Parse(c.Image); err == nil {
				names = append(names, ref.Repository+":")
			}
		}
		return names
	})
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		images, names, _ := image.SplitArguments(args)
		if len(images) > 0 {
			if offers, directive := completeObjects(env, rollout.Types...)(command, names, typed); len(offers) > 0 {
				return offers, directive
			}
		}
		offers, directive := repositories(command, args, typed)
		return offers, directive | cobra.ShellCompDirectiveNoSpace
	}
}
