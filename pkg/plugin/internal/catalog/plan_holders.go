package catalog

import "slices"

// holders returns the instances that need a plan or class, in the order that they were listed.
func (s *shelf) holders(e entry) (holders []Holder) {
	scope, class := scopeOf(e.Metadata.Namespace), s.classes[e.className()]
	candidates := slices.Concat(s.mentions[e.Metadata.Name], s.mentions[e.Spec.ExternalID], s.namedWithin(e, class))
	slices.Sort(candidates)
	replaced := slices.Contains(s.activePlans(e.className()), e.Spec.ExternalName)
	for _, i := range slices.Compact(candidates) {
		c := s.instances[i].claimOn(scope)
		through := c.holdsClass(e)
		if !e.isClass() {
			through = c.holdsPlan(e, c.inClass(e.className(), class), replaced)
		}
		if len(through) > 0 {
			holders = append(holders, Holder{Namespace: c.Namespace, Name: c.Name, Through: through, Terminating: c.DeletionTimestamp != ""})
		}
	}
	return holders
}

// namedWithin returns candidates for holding e by its external name. That counts only
// within a class, so the class's own instances serve where they are fewer.
func (s *shelf) namedWithin(e, class entry) []int {
	byName := s.mentions[e.Spec.ExternalName]
	byClass := slices.Concat(s.mentions[class.Metadata.Name], s.mentions[class.Spec.ExternalID], s.mentions[class.Spec.ExternalName])
	if !e.isClass() && class.Metadata.Name != "" && len(byClass) < len(byName) {
		return byClass
	}
	return byName
}

// same never takes two unused fields for a match.
func same(a, b string) bool { return a != "" && a == b }

func (n naming) asksFor(e entry) bool {
	return same(n.name, e.Metadata.Name) || same(n.externalID, e.Spec.ExternalID)
}

func (c claim) holdsClass(class entry) (through []string) {
	if same(c.class.ref, class.Metadata.Name) {
		through = append(through, "reference")
	}
	if c.class.asksFor(class) || same(c.class.externalName, class.Spec.ExternalName) {
		through = append(through, "spec")
	}
	return through
}

// inClass reports whether the instance may belong to the class called name.
// If that class is gone, an unresolved instance cannot be ruled out.
func (c claim) inClass(name string, class entry) bool {
	if class.Metadata.Name == "" {
		return same(c.class.ref, name) || same(c.class.name, name) || c.class.ref == "" && c.class.name == ""
	}
	return len(c.holdsClass(class)) > 0
}

// holdsPlan lists the ways in which the instance needs a plan. replaced says that an active plan has
// its external name: a request by that name is then for the new plan, and the old one only blocks it.
func (c claim) holdsPlan(plan entry, inClass, replaced bool) (through []string) {
	named := func(n naming) bool { return inClass && same(n.externalName, plan.Spec.ExternalName) }
	if same(c.plan.ref, plan.Metadata.Name) {
		through = append(through, "reference")
	}
	if c.plan.asksFor(plan) || named(c.plan) && !replaced {
		through = append(through, "spec")
	}
	if c.external.asksFor(plan) || c.external.externalID == "" && named(c.external) {
		through = append(through, "externalProperties")
	}
	if c.inProgress.asksFor(plan) || c.inProgress.externalID == "" && named(c.inProgress) {
		through = append(through, "inProgressProperties")
	}
	return through
}
