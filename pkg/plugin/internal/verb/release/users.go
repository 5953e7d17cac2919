package release

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// users finds the workloads that run the images' repositories, and refuses an image that none runs.
type users struct {
	Options
	found []cluster.Target
	// repositories maps the full name of each one in use to a container's spelling of it.
	repositories map[string]string
}

func (u *users) narrow(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	u.found, u.repositories = found, map[string]string{}
	using := rollout.Keep(ctx, reads, found, func(w workload.Workload) (uses bool) {
		for _, c := range w.Containers {
			if ref, err := image.Parse(c.Image); err == nil && u.Containers.Selects(c.Name) {
				u.repositories[ref.FullName()] = ref.Repository
				_, released := u.Images.From(ref)
				uses = uses || released
			}
		}
		return uses
	})
	if u.Named {
		return found
	}
	return using
}

func (u *users) check([]cluster.Target) error {
	if err := u.Containers.Check(u.found); err != nil {
		return err
	}
	var problems []string
	for _, ref := range u.Images {
		if _, used := u.repositories[ref.FullName()]; !used {
			problems = append(problems, "no selected container uses "+ref.Repository+u.explain(ref))
		}
	}
	message := strings.Join(problems, "\n")
	switch unread := rollout.Unread(u.found); {
	case len(problems) == 0:
		return nil
	case unread != nil && len(u.repositories) == 0:
		return unread
	case unread != nil:
		return fmt.Errorf("%s\nnot everything could be read: %s", message, cluster.Explain(unread))
	case len(problems) == len(u.Images):
		return run.NothingToDo("%s", message)
	default:
		return errors.New(message)
	}
}

// explain names a user of ref's repository that cannot be written to, or else the nearest repository in use.
func (u *users) explain(ref image.Reference) string {
	for _, target := range u.found {
		w, _ := workload.Read(target.Object, target.Object)
		if target.Is(cluster.Jobs) {
			w.Containers = workload.ContainersOfJob(target.Object)
		}
		switch owner, controlled := target.Controller(); {
		case len(Options{Order: u.Order, Images: image.Given{ref}}.matches(w)) == 0:
		case controlled:
			return fmt.Sprintf(", except in %s, which is controlled by %s", target.Ref(), owner)
		case target.Is(cluster.Jobs):
			return fmt.Sprintf(", except in %s, and a Job's template cannot be changed: "+
				"create the Job again with the new image", target.Ref())
		}
	}
	if len(u.repositories) == 0 {
		return ""
	}
	return "; the nearest in use is " + u.repositories[ref.Nearest(slices.Collect(maps.Keys(u.repositories)))]
}
