package image

import "testing"

func TestIsLower(t *testing.T) {
	for tags, want := range map[[2]string]bool{
		{"1.9.0", "1.10.0"}: true, {"1.10.0", "1.9.0"}: false, {"1.2.0", "1.2.0"}: false,
		{"2.0.0-rc.1", "2.0.0"}: true, {"811", "812"}: true, {"99", "100"}: true,
		{"1.0-alpine", "2.0"}: false, {"1234567", "7654321"}: false, {"latest", "1.0"}: false, {"", "1.0"}: false,
	} {
		if got := IsLower(tags[0], tags[1]); got != want {
			t.Errorf("%q: got %t", tags, got)
		}
	}
}
