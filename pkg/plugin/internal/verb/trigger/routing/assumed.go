package routing

import "slices"

// Assumed returns the attributes that the filter reads, but that were made up for the event.
func (s Spec) Assumed(event Event) []string {
	return slices.DeleteFunc(slices.Clone(event.assumed), func(name string) bool {
		if len(s.Filters) == 0 {
			return s.Filter.Attributes[name] == ""
		}
		return !anyReads(s.Filters, name)
	})
}

func anyReads(filters []Filter, attribute string) bool {
	return slices.ContainsFunc(filters, func(f Filter) bool {
		return slices.ContainsFunc(f.terms(), func(t term) bool { return t.attribute == attribute }) ||
			anyReads(f.All, attribute) || anyReads(f.Any, attribute) ||
			f.Not != nil && anyReads([]Filter{*f.Not}, attribute) ||
			f.CESQL != "" && slices.Contains(compile(f.CESQL).identifiers, attribute)
	})
}
