package openshift

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	configLabel         = "openshift.io/deployment-config.name"
	phaseAnnotation     = "openshift.io/deployment.phase"
	cancelledAnnotation = "openshift.io/deployment.cancelled"
	templateAnnotation  = "sandbox.kubectl-deploy/template"
)

// deploy keeps one ReplicationController per version, and reports whether the newest is still rolling out.
func (s *StandIn) deploy(ctx context.Context, config deploymentConfig) (rolling bool, err error) {
	client := s.client.CoreV1().ReplicationControllers(config.Namespace)
	list, err := client.List(ctx, metav1.ListOptions{LabelSelector: configLabel + "=" + config.Name})
	if err != nil {
		return false, err
	}
	versions := list.Items
	slices.SortFunc(versions, func(a, b corev1.ReplicationController) int {
		return cmp.Or(cmp.Compare(len(b.Name), len(a.Name)), strings.Compare(b.Name, a.Name))
	})
	hasLatest := len(versions) > 0 && versions[0].Name == config.versionName()
	blank := slices.ContainsFunc(config.Spec.Template.Spec.Containers, func(c corev1.Container) bool {
		return strings.TrimSpace(c.Image) == ""
	})
	switch {
	case config.Spec.Paused || blank:
	case config.Status.LatestVersion == 0 && config.startsByItself(), hasLatest && config.differsFrom(versions[0]):
		status := map[string]any{"latestVersion": config.Status.LatestVersion + 1}
		_, err = s.patchStatus(ctx, config.Namespace, config.Name, status)
		return false, err
	case config.Status.LatestVersion > 0 && !hasLatest:
		_, err = client.Create(ctx, config.newVersion(), metav1.CreateOptions{})
		return false, err
	}
	var replicas, ready int32
	serving := false
	for _, version := range versions {
		before := version.DeepCopy()
		config.advance(&version)
		phase := version.Annotations[phaseAnnotation]
		*version.Spec.Replicas = 0
		if phase == "Running" || phase == "Complete" && !serving {
			*version.Spec.Replicas = config.Spec.Replicas
		}
		rolling = rolling || phase == "Running"
		serving = serving || phase == "Complete"
		replicas += version.Status.Replicas
		ready += version.Status.ReadyReplicas
		if !equality.Semantic.DeepEqual(before, &version) {
			if _, err := client.Update(ctx, &version, metav1.UpdateOptions{}); err != nil {
				return false, err
			}
		}
	}
	status := map[string]any{"observedGeneration": config.Generation, "replicas": replicas, "readyReplicas": ready}
	_, err = s.patchStatus(ctx, config.Namespace, config.Name, status)
	return rolling, err
}

func (c deploymentConfig) versionName() string {
	return fmt.Sprintf("%s-%d", c.Name, c.Status.LatestVersion)
}

func (c deploymentConfig) startsByItself() bool {
	unresolved := func(t trigger) bool { return t.Params != nil && t.Params.LastTriggeredImage == "" }
	return len(c.Spec.Triggers) > 0 && !slices.ContainsFunc(c.Spec.Triggers, unresolved)
}

// differsFrom reports whether a trigger starts a version after latest.
// Any image trigger, even a manual one, fires on an edited image, so a careless client gets two rollouts.
func (c deploymentConfig) differsFrom(latest corev1.ReplicationController) bool {
	sameImage := func(a, b corev1.Container) bool { return a.Image == b.Image }
	return slices.ContainsFunc(c.Spec.Triggers, func(t trigger) bool {
		if t.Params != nil {
			return !slices.EqualFunc(c.Spec.Template.Spec.Containers, latest.Spec.Template.Spec.Containers, sameImage)
		}
		return latest.Annotations[templateAnnotation] != c.encodedTemplate()
	})
}

func (c deploymentConfig) encodedTemplate() string {
	encoded, _ := json.Marshal(c.Spec.Template)
	return string(encoded)
}

func (c deploymentConfig) newVersion() *corev1.ReplicationController {
	template := c.Spec.Template.DeepCopy()
	own := labels.Set{"deployment": c.versionName(), "deploymentconfig": c.Name}
	template.Labels = labels.Merge(template.Labels, own)
	owner := metav1.NewControllerRef(&c, configs.GroupVersion().WithKind("DeploymentConfig"))
	return &corev1.ReplicationController{
		ObjectMeta: metav1.ObjectMeta{
			Name:   c.versionName(),
			Labels: map[string]string{configLabel: c.Name},
			Annotations: map[string]string{
				configLabel: c.Name, phaseAnnotation: "Running", templateAnnotation: c.encodedTemplate(),
				"openshift.io/deployment-config.latest-version": strconv.FormatInt(c.Status.LatestVersion, 10),
			},
			OwnerReferences: []metav1.OwnerReference{*owner},
		},
		Spec: corev1.ReplicationControllerSpec{
			Replicas: &c.Spec.Replicas,
			Selector: template.Labels,
			Template: template,
		},
	}
}

// advance ends a running version, as its deployer pod would.
func (c deploymentConfig) advance(version *corev1.ReplicationController) {
	timeout := time.Duration(cmp.Or(c.Spec.Strategy.RollingParams.TimeoutSeconds, 600)) * time.Second
	switch {
	case version.Annotations[phaseAnnotation] != "Running":
	case version.Name != c.versionName():
		version.Annotations[phaseAnnotation] = "Failed"
		version.Annotations[cancelledAnnotation] = "true"
	case version.Status.ReadyReplicas >= c.Spec.Replicas:
		version.Annotations[phaseAnnotation] = "Complete"
	case time.Since(version.CreationTimestamp.Time) > timeout:
		version.Annotations[phaseAnnotation] = "Failed"
	}
}
