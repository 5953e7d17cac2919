package image

import (
	"cmp"
	"slices"
)

// Platform is what an image is built for, and what a node is.
type Platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
}

func (p Platform) String() string { return p.OS + "/" + p.Architecture }

// wider holds the architectures whose nodes also take the images of a 32-bit one, and other spellings.
var wider = map[string]string{"386": "amd64", "arm": "arm64", "x86_64": "amd64", "aarch64": "arm64"}

// NodeArchitectures returns the architectures of the nodes that can run any of the platforms, by operating system.
func NodeArchitectures(platforms []Platform) map[string][]string {
	bySystem := map[string][]string{}
	for _, p := range platforms {
		bySystem[p.OS] = append(bySystem[p.OS], p.Architecture, cmp.Or(wider[p.Architecture], p.Architecture))
	}
	for system, architectures := range bySystem {
		bySystem[system] = slices.Compact(slices.Sorted(slices.Values(architectures)))
	}
	return bySystem
}
