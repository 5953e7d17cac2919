package expose

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Names are part of what a release stores: changing how they are made would replace every object.

const maxLabelLength = 63

func serviceName(stem, suffix string) string {
	return validName(stem, suffix, validation.IsDNS1035Label)
}

func dnsLabel(stem, suffix string) string {
	return validName(stem, suffix, validation.IsDNS1123Label)
}

func objectName(stem, suffix string) string {
	return validName(stem, suffix, validation.IsDNS1123Subdomain)
}

// validName returns stem and suffix joined, if that is a valid name. Otherwise it mends and cuts
// the stem, and adds a hash of the whole so that names which differed still do.
func validName(stem, suffix string, problems func(string) []string) string {
	if len(problems(stem+suffix)) == 0 {
		return stem + suffix
	}
	tail := fmt.Sprintf("-%.4x%s", sha256.Sum256([]byte(stem+suffix)), suffix)
	head := strings.ReplaceAll(stem, ".", "-")
	if head == "" || head[0] < 'a' {
		head = "x" + head
	}
	return strings.TrimRight(head[:min(len(head), maxLabelLength-len(tail))], "-") + tail
}
