package image

import (
	"cmp"
	"slices"
	"strings"
)

// Stream is the part of an OpenShift ImageStream that says where its tags point.
type Stream struct {
	Spec struct {
		Tags []streamSpecTag `json:"tags"`
	} `json:"spec"`
	Status struct {
		DockerImageRepository string            `json:"dockerImageRepository"`
		Tags                  []streamStatusTag `json:"tags"`
	} `json:"status"`
}

type streamSpecTag struct {
	Name       string `json:"name"`
	Generation int64  `json:"generation"`
	Reference  bool   `json:"reference"`
	From       struct {
		Kind string `json:"kind"`
	} `json:"from"`
	ReferencePolicy struct {
		Type string `json:"type"`
	} `json:"referencePolicy"`
}

type streamStatusTag struct {
	Tag   string `json:"tag"`
	Items []struct {
		DockerImageReference string `json:"dockerImageReference"`
		Image                string `json:"image"`
		Generation           int64  `json:"generation"`
	} `json:"items"`
	Conditions []struct {
		Type    string `json:"type"`
		Status  string `json:"status"`
		Reason  string `json:"reason"`
		Message string `json:"message"`
	} `json:"conditions"`
}

// StreamTag is the state of one tag of a stream.
type StreamTag struct {
	// Image is what a pod should pull. It is empty if the tag holds nothing.
	Image string
	// ImportFailure says why the last import failed. The image from before it still resolves.
	ImportFailure string
	ImportPending bool
}

// Resolve returns the current image of a tag, as OpenShift's own trigger controller would.
func (s Stream) Resolve(tag string) StreamTag {
	spec := find(s.Spec.Tags, func(t streamSpecTag) bool { return t.Name == tag })
	status := find(s.Status.Tags, func(t streamStatusTag) bool { return t.Tag == tag })
	var resolved StreamTag
	var imported int64
	if len(status.Items) > 0 {
		current := status.Items[0] // The order is the history; creation times are not.
		resolved.Image = strings.TrimSpace(current.DockerImageReference)
		imported = current.Generation
		local := s.Status.DockerImageRepository + "@" + current.Image
		if _, err := Parse(local); err == nil && spec.ReferencePolicy.Type == "Local" {
			resolved.Image = local
		}
	}
	for _, condition := range status.Conditions {
		if condition.Type == "ImportSuccess" && condition.Status == "False" {
			resolved.ImportFailure = cmp.Or(condition.Message, condition.Reason, "no reason given")
		}
	}
	// Aliases and plain references are never imported.
	imports := !spec.Reference && spec.From.Kind != "ImageStreamTag" && spec.From.Kind != "ImageStreamImage"
	resolved.ImportPending = imports && resolved.ImportFailure == "" && spec.Generation > imported
	return resolved
}

func find[T any](items []T, wanted func(T) bool) (found T) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		found = items[i]
	}
	return found
}
