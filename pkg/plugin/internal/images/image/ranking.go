package image

import (
	"iter"
	"slices"
)

// Ranking is a policy together with what it chooses from, for when its first choice will not do.
type Ranking struct {
	Policy         Policy
	Current        string
	Tags           []string
	AllowDowngrade bool
}

// Best yields the tags that the policy would choose, each if those before it did not exist. The last is Current.
func (r Ranking) Best() iter.Seq[string] {
	return func(yield func(string) bool) {
		tags := slices.Clone(r.Tags)
		for {
			choice, err := r.Policy.Choose(r.Current, tags, r.AllowDowngrade)
			if err != nil || !yield(choice.Tag) || choice.Tag == r.Current {
				return
			}
			tags = slices.DeleteFunc(tags, func(tag string) bool { return tag == choice.Tag })
		}
	}
}

// Admits reports whether a tag still exists, and the ranking Covers it.
func (r Ranking) Admits(tag string) bool {
	return tag == r.Current || slices.Contains(r.Tags, tag) && r.Covers(tag)
}

// Covers reports whether a tag is the current one, or one that the policy would move to.
func (r Ranking) Covers(tag string) bool {
	choice, err := r.Policy.Choose(r.Current, []string{tag}, r.AllowDowngrade)
	return tag == r.Current || err == nil && choice.Tag == tag
}
