package timeline

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// source is one place where a pod names a ConfigMap or a Secret.
type source struct {
	kind Kind
	name *string
	path []string
}

// followRenames returns the ConfigMaps and Secrets that only one of two pods uses. Where one has taken another's
// place, as when kustomize hashes its name, before gets the new name, so that what refers to it does not differ.
func followRenames(before, after *corev1.PodSpec) (differences []Difference) {
	earlier, later := sourcesOf(before), sourcesOf(after)
	gone := onlyIn(earlier, later)
	for _, added := range onlyIn(later, earlier) {
		d := Difference{Kind: added.kind, Action: Added, To: *added.name, path: added.path}
		if i := slices.IndexFunc(gone, added.replaces); i >= 0 {
			d.Action, d.From = Changed, *gone[i].name
			gone = slices.Delete(gone, i, i+1)
			rename(earlier, d)
		}
		differences = append(differences, d)
	}
	for _, removed := range gone {
		d := Difference{Kind: removed.kind, Action: Removed, From: *removed.name, path: removed.path}
		differences = append(differences, d)
	}
	return differences
}

func rename(sources []source, d Difference) {
	for _, s := range sources {
		if s.kind == d.Kind && *s.name == d.From {
			*s.name = d.To
		}
	}
}

func (s source) same(other source) bool { return s.kind == other.kind && *s.name == *other.name }

// replaces goes by the names but for a suffix, or by the place where that holds only one.
func (s source) replaces(earlier source) bool {
	stem := func(name string) string { return name[:strings.LastIndex(name, "-")+1] }
	sameStem := stem(*s.name) != "" && stem(*s.name) == stem(*earlier.name)
	isList := slices.Contains(s.path, "envFrom") || slices.Contains(s.path, "projected")
	return s.kind == earlier.kind && (sameStem || !isList && slices.Equal(s.path, earlier.path))
}

// onlyIn returns the first use of each ConfigMap or Secret that the others lack.
func onlyIn(sources, others []source) (only []source) {
	for _, s := range sources {
		if !slices.ContainsFunc(others, s.same) && !slices.ContainsFunc(only, s.same) {
			only = append(only, s)
		}
	}
	return only
}

func sourcesOf(spec *corev1.PodSpec) (sources []source) {
	for _, volume := range spec.Volumes {
		sources = append(sources, volumeSources(volume)...)
	}
	for _, container := range spec.InitContainers {
		sources = append(sources, containerSources("initContainers", container)...)
	}
	for _, container := range spec.Containers {
		sources = append(sources, containerSources("containers", container)...)
	}
	return sources
}

func volumeSources(volume corev1.Volume) (sources []source) {
	add := func(kind Kind, name *string, field ...string) {
		sources = append(sources, source{kind, name, slices.Concat([]string{"spec", "volumes", volume.Name}, field)})
	}
	switch {
	case volume.ConfigMap != nil:
		add(ConfigMap, &volume.ConfigMap.Name, "configMap", "name")
	case volume.Secret != nil:
		add(Secret, &volume.Secret.SecretName, "secret", "secretName")
	case volume.Projected != nil:
		for _, projected := range volume.Projected.Sources {
			if projected.ConfigMap != nil {
				add(ConfigMap, &projected.ConfigMap.Name, "projected", "sources")
			}
			if projected.Secret != nil {
				add(Secret, &projected.Secret.Name, "projected", "sources")
			}
		}
	}
	return sources
}

func containerSources(list string, container corev1.Container) (sources []source) {
	add := func(kind Kind, name *string, field ...string) {
		sources = append(sources, source{kind, name, slices.Concat([]string{"spec", list, container.Name}, field)})
	}
	for _, from := range container.EnvFrom {
		if from.ConfigMapRef != nil {
			add(ConfigMap, &from.ConfigMapRef.Name, "envFrom")
		}
		if from.SecretRef != nil {
			add(Secret, &from.SecretRef.Name, "envFrom")
		}
	}
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.ConfigMapKeyRef != nil:
			add(ConfigMap, &from.ConfigMapKeyRef.Name, "env", variable.Name, "valueFrom", "configMapKeyRef")
		case from.SecretKeyRef != nil:
			add(Secret, &from.SecretKeyRef.Name, "env", variable.Name, "valueFrom", "secretKeyRef")
		}
	}
	return sources
}
