package catalog

import "slices"

// holders returns the instances that need a plan or class, in the order that they were listed.
func (x *index) holders(e entry) (holders []Holder) {
	scope := scopeOf(e.Metadata.Namespace)
	class := x.classes[e.className()]
	candidates := slices.Concat(
		x.byIdentifier[e.Metadata.Name],
		x.byIdentifier[e.Spec.ExternalID],
		x.namedWithin(e, class),
	)
	slices.Sort(candidates)
	replaced := slices.Contains(x.activePlans(e.className()), e.Spec.ExternalName)
	for _, i := range slices.Compact(candidates) {
		r := x.instances[i].referencesIn(scope)
		through := r.holdsClass(e)
		if !e.isClass() {
			through = r.holdsPlan(e, r.inClass(e.className(), class), replaced)
		}
		if len(through) > 0 {
			holders = append(holders, Holder{
				Namespace:   r.Namespace,
				Name:        r.Name,
				Through:     through,
				Terminating: r.DeletionTimestamp != "",
			})
		}
	}
	return holders
}

// namedWithin returns the instances that may hold e by its external name. A plan's external name
// is unique only within its class, so the class's instances are returned if they are fewer.
func (x *index) namedWithin(e, class entry) []int {
	byName := x.byIdentifier[e.Spec.ExternalName]
	byClass := slices.Concat(
		x.byIdentifier[class.Metadata.Name],
		x.byIdentifier[class.Spec.ExternalID],
		x.byIdentifier[class.Spec.ExternalName],
	)
	if !e.isClass() && class.Metadata.Name != "" && len(byClass) < len(byName) {
		return byClass
	}
	return byName
}

// same reports whether a and b are equal and set.
func same(a, b string) bool { return a != "" && a == b }

func (n identity) asksFor(e entry) bool {
	return same(n.name, e.Metadata.Name) || same(n.externalID, e.Spec.ExternalID)
}

func (r references) holdsClass(class entry) (through []string) {
	if same(r.class.ref, class.Metadata.Name) {
		through = append(through, "reference")
	}
	if r.class.asksFor(class) || same(r.class.externalName, class.Spec.ExternalName) {
		through = append(through, "spec")
	}
	return through
}

// inClass reports whether the instance may belong to the class called name.
// If that class is gone, an unresolved instance cannot be ruled out.
func (r references) inClass(name string, class entry) bool {
	if class.Metadata.Name == "" {
		return same(r.class.ref, name) || same(r.class.name, name) || r.class.ref == "" && r.class.name == ""
	}
	return len(r.holdsClass(class)) > 0
}

// holdsPlan lists the ways in which the instance needs a plan. replaced says that an active plan has
// its external name: a request by that name is then for the new plan, and the old one only blocks it.
func (r references) holdsPlan(plan entry, inClass, replaced bool) (through []string) {
	named := func(n identity) bool { return inClass && same(n.externalName, plan.Spec.ExternalName) }
	if same(r.plan.ref, plan.Metadata.Name) {
		through = append(through, "reference")
	}
	if r.plan.asksFor(plan) || named(r.plan) && !replaced {
		through = append(through, "spec")
	}
	if r.external.asksFor(plan) || r.external.externalID == "" && named(r.external) {
		through = append(through, "externalProperties")
	}
	if r.inProgress.asksFor(plan) || r.inProgress.externalID == "" && named(r.inProgress) {
		through = append(through, "inProgressProperties")
	}
	return through
}
