package timeline

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
)

const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// compare returns what sets after apart from before, the most telling first.
func compare(before, after corev1.PodTemplateSpec) []Difference {
	before = *before.DeepCopy()
	differences := slices.Concat(
		followRenames(&before.Spec, &after.Spec),
		compareContainers("initContainers", before.Spec.InitContainers, after.Spec.InitContainers),
		compareContainers("containers", before.Spec.Containers, after.Spec.Containers),
		compareMetadata(Annotation, before.Annotations, after.Annotations),
		compareMetadata(Label, before.Labels, after.Labels),
	)
	for _, name := range changedFields(before.Spec, after.Spec, "initContainers", "containers", "serviceAccount") {
		differences = append(differences, changedField("", "spec", name))
	}
	slices.SortStableFunc(differences, func(a, b Difference) int {
		return slices.Index(mostTellingFirst, a.Kind) - slices.Index(mostTellingFirst, b.Kind)
	})
	return differences
}

func compareMetadata(kind Kind, before, after map[string]string) (differences []Difference) {
	for key, action := range changedKeys(before, after) {
		d := Difference{Kind: kind, Action: action, Name: key, path: []string{"metadata", string(kind) + "s", key}}
		if key == restartAnnotation && action != Removed {
			d.Kind, d.Action, d.Name = Restart, Changed, ""
		}
		differences = append(differences, d)
	}
	return differences
}

func compareContainers(list string, before, after []corev1.Container) (differences []Difference) {
	name := func(c corev1.Container) string { return c.Name }
	earlier, later := byName(before, name), byName(after, name)
	for container, action := range changedKeys(earlier, later) {
		path := []string{"spec", list, container}
		if action == Changed {
			differences = append(differences, compareContainer(path, earlier[container], later[container])...)
			continue
		}
		differences = append(differences, Difference{Kind: Container, Action: action, Container: container, path: path})
	}
	if len(differences) == 0 && !equality.Semantic.DeepEqual(before, after) {
		return []Difference{changedField("", "spec", list)} // Only their order differs.
	}
	return differences
}

func compareContainer(path []string, before, after corev1.Container) (differences []Difference) {
	add := func(d Difference, field ...string) {
		d.Container, d.path = after.Name, slices.Concat(path, field)
		differences = append(differences, d)
	}
	if before.Image != after.Image {
		add(Difference{Kind: Image, Action: Changed, From: before.Image, To: after.Image}, "image")
	}
	name := func(variable corev1.EnvVar) string { return variable.Name }
	for variable, action := range changedKeys(byName(before.Env, name), byName(after.Env, name)) {
		add(Difference{Kind: Variable, Action: action, Name: variable}, "env", variable, valueField(after, variable))
	}
	earlier, later := quantities(before.Resources), quantities(after.Resources)
	for key, action := range changedKeys(earlier, later) {
		bound, resourceName, _ := strings.Cut(key, ".")
		d := Difference{Kind: Resource, Action: action, Name: key, From: text(earlier[key]), To: text(later[key])}
		add(d, "resources", bound, resourceName)
	}
	told := []string{"image", "env", "resources"}
	if len(differences) == 0 {
		told = nil // Only the order of its variables may differ, or a claim among its resources.
	}
	for _, field := range changedFields(before, after, told...) {
		differences = append(differences, changedField(after.Name, slices.Concat(path, []string{field})...))
	}
	return differences
}

func changedField(container string, path ...string) Difference {
	return Difference{Kind: Field, Action: Changed, Container: container, Name: path[len(path)-1], path: path}
}

// valueField matters because the manager that made a variable keeps its name when another changes its value.
func valueField(container corev1.Container, variable string) string {
	refers := func(v corev1.EnvVar) bool { return v.Name == variable && v.ValueFrom != nil }
	if slices.ContainsFunc(container.Env, refers) {
		return "valueFrom"
	}
	return "value"
}

// quantities are keyed as in limits.memory.
func quantities(resources corev1.ResourceRequirements) map[string]*resource.Quantity {
	all := map[string]*resource.Quantity{}
	for name, quantity := range resources.Limits {
		all["limits."+string(name)] = &quantity
	}
	for name, quantity := range resources.Requests {
		all["requests."+string(name)] = &quantity
	}
	return all
}

func text(quantity *resource.Quantity) string {
	if quantity == nil {
		return ""
	}
	return quantity.String()
}

func byName[T any](items []T, name func(T) string) map[string]T {
	named := make(map[string]T, len(items))
	for _, item := range items {
		named[name(item)] = item
	}
	return named
}

// changedKeys yields, in their order, the keys whose values differ.
func changedKeys[V any](before, after map[string]V) iter.Seq2[string, Action] {
	return func(yield func(string, Action) bool) {
		keys := sets.New(slices.Collect(maps.Keys(before))...).Insert(slices.Collect(maps.Keys(after))...)
		for _, key := range sets.List(keys) {
			earlier, had := before[key]
			later, has := after[key]
			action := Changed
			switch {
			case !had:
				action = Added
			case !has:
				action = Removed
			case equality.Semantic.DeepEqual(earlier, later):
				continue
			}
			if !yield(key, action) {
				return
			}
		}
	}
}

// changedFields returns the API's names for the fields in which two structs differ.
func changedFields[T any](before, after T, except ...string) (names []string) {
	earlier, later := reflect.ValueOf(before), reflect.ValueOf(after)
	for i := range earlier.NumField() {
		name, _, _ := strings.Cut(earlier.Type().Field(i).Tag.Get("json"), ",")
		same := equality.Semantic.DeepEqual(earlier.Field(i).Interface(), later.Field(i).Interface())
		if !same && !slices.Contains(except, name) {
			names = append(names, name)
		}
	}
	return names
}
