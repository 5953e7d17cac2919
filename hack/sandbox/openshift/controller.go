package openshift

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/loop"
)

type deploymentConfig struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int32                  `json:"replicas"`
		Paused   bool                   `json:"paused"`
		Triggers []trigger              `json:"triggers"`
		Template corev1.PodTemplateSpec `json:"template"`
		Strategy struct {
			RollingParams struct {
				TimeoutSeconds int64 `json:"timeoutSeconds"`
			} `json:"rollingParams"`
		} `json:"strategy"`
	} `json:"spec"`
	Status struct {
		LatestVersion int64 `json:"latestVersion"`
	} `json:"status"`
}

type trigger struct {
	Type   string `json:"type"`
	Params *struct {
		Automatic          bool                   `json:"automatic,omitempty"`
		ContainerNames     []string               `json:"containerNames"`
		From               corev1.ObjectReference `json:"from"`
		LastTriggeredImage string                 `json:"lastTriggeredImage,omitempty"`
	} `json:"imageChangeParams,omitempty"`
}

// Run plays the image trigger controller, the DeploymentConfig controller and the deployer pods until ctx ends.
func (s *StandIn) Run(ctx context.Context) {
	custom := dynamicinformer.NewDynamicSharedInformerFactory(s.dynamic, 0)
	known := custom.ForResource(configs).Informer()
	steps := loop.New(time.Second)
	steps.On(known, func(_, config metav1.Object) []cache.ObjectName {
		return []cache.ObjectName{cache.MetaObjectToName(config)}
	})
	steps.On(custom.ForResource(streams).Informer(), func(_, _ metav1.Object) (all []cache.ObjectName) {
		for _, config := range known.GetStore().List() {
			all = append(all, cache.MetaObjectToName(config.(metav1.Object)))
		}
		return all
	})
	versions := informers.NewSharedInformerFactory(s.client, 0).Core().V1().ReplicationControllers().Informer()
	steps.On(versions, func(_, version metav1.Object) []cache.ObjectName {
		if name := version.GetLabels()[configLabel]; name != "" {
			return []cache.ObjectName{{Namespace: version.GetNamespace(), Name: name}}
		}
		return nil
	})
	steps.Run(ctx, func(name cache.ObjectName) (bool, error) { return s.step(ctx, name) })
}

func (s *StandIn) step(ctx context.Context, name cache.ObjectName) (again bool, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	client := s.dynamic.Resource(configs).Namespace(name.Namespace)
	object, err := client.Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var config deploymentConfig
	malformed := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &config) != nil
	if malformed || config.DeletionTimestamp != nil {
		return false, nil
	}
	if s.fireAutomaticTriggers(ctx, &config) {
		patch, _ := json.Marshal(map[string]any{
			"metadata": map[string]any{"resourceVersion": config.ResourceVersion},
			"spec":     map[string]any{"triggers": config.Spec.Triggers, "template": config.Spec.Template},
		})
		_, err := client.Patch(ctx, name.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		return false, err
	}
	return s.deploy(ctx, config)
}

// fireAutomaticTriggers reports whether it changed config. It also reverts hand edits, as the real controller does.
func (s *StandIn) fireAutomaticTriggers(ctx context.Context, config *deploymentConfig) (changed bool) {
	for _, t := range config.Spec.Triggers {
		if t.Params == nil || !t.Params.Automatic {
			continue
		}
		image := s.currentImage(ctx, t.Params.From)
		if image == "" {
			continue
		}
		pod := config.Spec.Template.Spec
		for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
			for i, container := range containers {
				behind := container.Image != image || t.Params.LastTriggeredImage != image
				if behind && slices.Contains(t.Params.ContainerNames, container.Name) {
					containers[i].Image = image
					t.Params.LastTriggeredImage = image
					changed = true
				}
			}
		}
	}
	return changed
}

// currentImage returns the image that a stream tag points to, under the reference policy Source.
func (s *StandIn) currentImage(ctx context.Context, from corev1.ObjectReference) string {
	name, tag, _ := strings.Cut(from.Name, ":")
	object, err := s.dynamic.Resource(streams).Namespace(from.Namespace).Get(ctx, name, metav1.GetOptions{})
	var stream struct {
		Status struct {
			Tags []struct {
				Tag   string `json:"tag"`
				Items []struct {
					DockerImageReference string `json:"dockerImageReference"`
				} `json:"items"`
			} `json:"tags"`
		} `json:"status"`
	}
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &stream) != nil {
		return ""
	}
	for _, history := range stream.Status.Tags {
		if history.Tag == tag && len(history.Items) > 0 {
			return history.Items[0].DockerImageReference
		}
	}
	return ""
}

func (s *StandIn) patchStatus(
	ctx context.Context, namespace, name string, status map[string]any,
) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(map[string]any{"status": status})
	if err != nil {
		return nil, err
	}
	client := s.dynamic.Resource(configs).Namespace(namespace)
	return client.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
}
