package cluster

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// IsName reports whether text can be the name of a workload.
func IsName(text string) bool { return len(validation.IsDNS1123Subdomain(text)) == 0 }

// NameWithSuffix joins the two with a dash, and cuts the name so that the whole fits in a label, as a Job's must.
func NameWithSuffix(name, suffix string) string {
	room := validation.LabelValueMaxLength - len(suffix) - 1
	return strings.TrimRight(name[:min(len(name), room)], "-.") + "-" + suffix
}
