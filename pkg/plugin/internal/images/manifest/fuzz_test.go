package manifest

import (
	"strings"
	"testing"
)

// Whatever a comment says, it sets no more than the policy of an image that is named in full.
func FuzzComment(f *testing.F) {
	for _, comment := range []string{"minor", " off # why", "image=other.example/db pattern:^a#b", "image=", ""} {
		f.Add(comment)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		if lineBreak.MatchString(comment) {
			return
		}
		read := func(text string) *Place {
			file, err := Parse(Origin{Path: "values.yaml"}, []byte(text))
			if err != nil {
				t.Skip("YAML does not allow every character")
			}
			if len(file.Places) != 1 || file.Places[0].Image.String() != "reg.example/app:1" {
				t.Fatalf("%q has the places %+v", text, file.Places)
			}
			return file.Places[0]
		}
		marker := "# kubectl-deploy: " + comment + "\n"
		beside, above := read("image: reg.example/app:1 "+marker), read(marker+"image: reg.example/app:1\n")
		if beside.Comment != above.Comment && len(comment) < maxMarkedLine/2 {
			t.Errorf("%q gives %q on the line, and %q above it", comment, beside.Comment, above.Comment)
		}
		plain := !strings.ContainsAny(comment, "#=") && len(comment) < maxMarkedLine/2
		if plain && beside.Comment != strings.TrimSpace(comment) {
			t.Errorf("%q was read as %q", comment, beside.Comment)
		}
	})
}
