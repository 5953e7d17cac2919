package routing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// maxComparedLength bounds the time of a comparison, which grows with its square.
const maxComparedLength = 256

// slip says how two texts differ, if that is by so little that one is probably meant to be the other.
func slip(wanted, actual string) string {
	switch {
	case wanted == actual || len(wanted)+len(actual) > 2*maxComparedLength:
		return ""
	case strings.EqualFold(wanted, actual):
		return "only in case"
	case strings.TrimSpace(wanted) == strings.TrimSpace(actual):
		return "only in spaces"
	}
	// Texts such as eu and us, or v1 and v2, differ by little and on purpose.
	withoutDigits := func(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "") }
	left, right := []rune(strings.ToLower(wanted)), []rune(strings.ToLower(actual))
	distance := levenshtein.ComputeDistance(string(left), string(right))
	slices.Sort(left)
	slices.Sort(right)
	swapped := distance == 2 && slices.Equal(left, right)
	if (distance == 1 || swapped) && len(wanted) > 3 && withoutDigits(wanted) != withoutDigits(actual) {
		return "by one slip of the keyboard"
	}
	return ""
}

func (e Event) nearMiss(t term) string {
	actual, _ := e.attribute(t.attribute)
	if actual == "" {
		return e.nearName(t.attribute)
	}
	if cut := len(actual) - len(t.wanted); cut > 0 && t.dialect == prefix.dialect {
		actual = actual[:len(t.wanted)]
	} else if cut > 0 && t.dialect == suffix.dialect {
		actual = actual[cut:]
	}
	return describeSlip(t.wanted, actual)
}

func describeSlip(wanted, actual string) string {
	if how := slip(wanted, actual); how != "" {
		return fmt.Sprintf("the filter's %q and the event's %q differ %s", wanted, actual, how)
	}
	return ""
}

func (e Event) nearName(missing string) string {
	for _, name := range slices.Sorted(maps.Keys(e.attributes)) {
		if how := slip(missing, name); how != "" && e.attributes[name] != "" {
			return fmt.Sprintf("the filter's attribute %s and the event's %s differ %s", missing, name, how)
		}
	}
	return ""
}

func (e Event) nearMissIn(x expression) (found string) {
	for _, name := range x.identifiers {
		actual, _ := e.attribute(name)
		if actual == "" {
			found = cmp.Or(found, e.nearName(name))
		}
		for _, literal := range x.literals {
			found = cmp.Or(found, describeSlip(literal, actual))
		}
	}
	return found
}
