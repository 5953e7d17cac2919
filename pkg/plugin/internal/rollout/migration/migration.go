// Package migration runs a Job from a suspended CronJob's template before a rollout, at most once for each digest.
package migration

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/task"
)

const (
	// jobLabel marks a migration's Job, and holds the name of its CronJob.
	jobLabel = "kubectl-deploy/migration"
	// containersAnnotation lists the containers of that Job whose exit codes decide, with commas between them.
	containersAnnotation = "kubectl-deploy/migrating-containers"
	// keyLength is how many digits of a digest tell one migration from another.
	keyLength = 12
)

// Migration is one run of a CronJob's template. It is plain data.
type Migration struct {
	CronJob cluster.Ref
	// Images maps the containers that get a new image to that.
	Images map[string]string
}

// Key is the start of the images' digest, or of a hash of several.
func (m Migration) Key() string {
	var digests []string
	for _, name := range m.Images {
		digests = append(digests, image.DigestOf(name))
	}
	digests = slices.Compact(slices.Sorted(slices.Values(digests)))
	if _, digits, _ := strings.Cut(digests[0], ":"); len(digests) == 1 {
		return digits[:keyLength]
	}
	sum := sha256.Sum256([]byte(strings.Join(digests, " ")))
	return hex.EncodeToString(sum[:])[:keyLength]
}

// Job names it by its key, so that two runs cannot both create it.
func (m Migration) Job() cluster.Ref { return jobOf(m.CronJob, m.Key()) }

func jobOf(cronJob cluster.Ref, key string) cluster.Ref {
	return cluster.Jobs.Ref(cronJob.Namespace, cluster.NameWithSuffix(cronJob.Name, key))
}

// For returns the migration for the images that are being shipped. It has no Images if the CronJob uses none of them.
func For(cronJob workload.Workload, shipped []string) (Migration, error) {
	m := Migration{CronJob: cronJob.Ref(), Images: map[string]string{}}
	if suspended, _ := cluster.Decode[bool](cronJob.Object, "spec", "suspend"); !suspended {
		return m, errors.New("it is not suspended, so it would also run on its schedule")
	}
	for _, container := range cronJob.Containers {
		own, _ := image.Parse(container.Image)
		for _, name := range shipped {
			next, _ := image.Parse(name)
			earlier, chosen := m.Images[container.Name]
			switch {
			case !next.SameRepository(own):
			case next.Digest == "":
				return m, fmt.Errorf("%s has no digest, by which to tell whether it has run", name)
			case chosen && !image.Same(earlier, name):
				return m, fmt.Errorf("its container %s could get either %s or %s", container.Name, earlier, name)
			default:
				next.Repository = own.Repository
				m.Images[container.Name] = next.String()
			}
		}
	}
	return m, nil
}

// newJob is suspended, and has no lifetime: it must not run before it is on record, nor go before its end is.
func (m Migration) newJob(cronJob cluster.Object) (cluster.Object, error) {
	job := task.FromCronJob(cronJob, m.Key())
	job.Label(jobLabel, m.CronJob.Name)
	job.Set(true, "spec", "suspend")
	job.Set(nil, "spec", "ttlSecondsAfterFinished")
	deciding := map[string]bool{}
	for _, container := range workload.ContainersOfJob(job) {
		name, moves := m.Images[container.Name]
		if !moves {
			continue
		}
		if err := workload.SetImage(job, container, name); err != nil {
			return cluster.Object{}, err
		}
		// An init container only prepares the work, as when it copies the scripts for another to run.
		if container.Init {
			container.Name = task.MainContainer(job)
		}
		deciding[container.Name] = true
	}
	if len(deciding) == 0 {
		return cluster.Object{}, errors.New("its containers have changed since this run began")
	}
	job.Annotate(containersAnnotation, strings.Join(slices.Sorted(maps.Keys(deciding)), ","))
	return job, nil
}

func decidingContainers(job cluster.Object) []string {
	return strings.Split(job.GetAnnotations()[containersAnnotation], ",")
}
