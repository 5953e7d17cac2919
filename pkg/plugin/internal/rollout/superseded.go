package rollout

import (
	"context"
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// successor only adds to a message, so it is empty if the workload cannot be read.
func (it *item) successor(ctx context.Context) string {
	object, err := it.site.Cluster.Refresh(ctx, it.workload.Object)
	if err != nil {
		return ""
	}
	live, _ := ReadWorkload(ctx, it.site.newReader(), object)
	if len(live.Containers) == 0 {
		return ""
	}
	return describeSuccessor(it.workload, live)
}

// describeSuccessor says, after a colon, who has given a workload which other images. It is empty if none differs.
func describeSuccessor(ours, live workload.Workload) string {
	var changes []string
	author := "someone"
	for _, c := range live.Containers {
		if before, _ := ours.Container(c.Name); before.Image != c.Image {
			changes = append(changes, fmt.Sprintf("container %s the image %s", c.Name, c.Image))
			if writer, found := imageWriter(live.Holder, c); found {
				author = writer
			}
		}
	}
	if write, found := record.Of(live).LastWrite(); found {
		author = strings.Replace(fmt.Sprintf("run %s (%s by %s)", write.ID, write.Verb, write.User), " by )", ")", 1)
	}
	if len(changes) == 0 {
		return ""
	}
	return fmt.Sprintf(": %s has given %s", author, strings.Join(changes, ", and "))
}

func imageWriter(holder cluster.Object, c workload.Container) (manager string, found bool) {
	list := "containers"
	if c.Init {
		list = "initContainers"
	}
	for _, writer := range holder.TemplateWriters() {
		if writer.Owns("spec", list, c.Name, "image") {
			return writer.Manager, true
		}
	}
	return "", false
}
