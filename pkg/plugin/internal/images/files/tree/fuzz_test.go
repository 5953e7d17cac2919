package tree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The last rule of an ignore file wins, whatever the others are, and none hides a file that is named.
func FuzzIgnoreFile(f *testing.F) {
	for _, rules := range []string{"*.yaml", "\ufeff# why\r\n/app.yaml  \r\n", "**/\n!\n/\n[\n\\", "**/**/a*"} {
		f.Add(rules)
	}
	dir := f.TempDir()
	file := filepath.Join(dir, "app.yaml")
	f.Fuzz(func(t *testing.T, rules string) {
		finds := func(rules string, paths ...string) bool {
			err := errors.Join(os.WriteFile(file, nil, 0o600),
				os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(rules), 0o600))
			found, walkErr := Walk(paths, func(name string) bool { return name == "app.yaml" })
			if err != nil || walkErr != nil {
				t.Fatal(err, walkErr)
			}
			return len(found.Files) == 1
		}
		if finds(rules+"\napp.yaml", dir) || !finds(rules+"\n!app.yaml", dir) {
			t.Errorf("%q overrides a later rule", rules)
		}
		if !finds(rules, dir, file) {
			t.Errorf("%q hides a file that is named", rules)
		}
		if !finds("#"+strings.ReplaceAll(rules, "\n", "\n#"), dir) {
			t.Errorf("%q counts although it is commented out", rules)
		}
	})
}
