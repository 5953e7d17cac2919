package trigger

import (
	"crypto/md5"
	"fmt"
	"strings"
	"unicode"
)

const (
	maxNameLength = 63
	hashLength    = 32
	// headLength is what a hash leaves of a name.
	headLength = maxNameLength - hashLength
)

// childName is Knative's name for an object that belongs to another. The controller
// finds the object by it, so it has to agree to the byte, MD5 and all.
func childName(prefix, suffix string) string {
	if len(prefix)+len(suffix) <= maxNameLength {
		return prefix + suffix
	}
	if len(suffix) < headLength {
		return fmt.Sprintf("%s%x%s", prefix[:headLength-len(suffix)], md5.Sum([]byte(prefix)), suffix)
	}
	name := fmt.Sprintf("%.*s%x%s", headLength, prefix, md5.Sum([]byte(prefix+suffix)), suffix)
	return strings.TrimRightFunc(name[:maxNameLength], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func subscriptionName(broker, trigger, uid string) string {
	return childName(broker+"-"+trigger+"-", uid)
}

func accountName(trigger string) string {
	return strings.ToLower(childName(trigger, "-oidc-eventing.knative.dev-Trigger"))
}
