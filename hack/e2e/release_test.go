package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"
)

// checkChecksums compares the files that a release pins with its SHA256SUMS.
func checkChecksums(release fs.FS) error {
	var names []string
	err := fs.WalkDir(release, ".", func(name string, entry fs.DirEntry, err error) error {
		// api.go has to follow the module's path, and those of its dependencies.
		if err == nil && !entry.IsDir() && name != "SHA256SUMS" && name != "api.go" {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(names)
	var found strings.Builder
	for _, name := range names {
		content, err := fs.ReadFile(release, name)
		if err != nil {
			return err
		}
		fmt.Fprintf(&found, "%x  %s\n", sha256.Sum256(content), name)
	}
	pinned, err := fs.ReadFile(release, "SHA256SUMS")
	if err != nil {
		return err
	}
	if diff := udiff.Unified("SHA256SUMS", "found", string(pinned), found.String()); diff != "" {
		return fmt.Errorf("a release's files are never edited:\n%s", diff)
	}
	return nil
}

func TestChecksumsNoticeEdits(t *testing.T) {
	edits := map[string]func(fstest.MapFS){
		"edited":  func(files fstest.MapFS) { files["transcripts/a"].Data = []byte("edited") },
		"added":   func(files fstest.MapFS) { files["stored/b"] = &fstest.MapFile{} },
		"removed": func(files fstest.MapFS) { delete(files, "transcripts/b") },
	}
	for name, edit := range edits {
		files := fstest.MapFS{}
		var sums []byte
		for _, file := range []string{"flags.txt", "stored/a", "transcripts/a", "transcripts/b"} {
			files[file] = &fstest.MapFile{}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(nil), file)
		}
		files["SHA256SUMS"] = &fstest.MapFile{Data: sums}
		must(t, checkChecksums(files))
		edit(files)
		if checkChecksums(files) == nil {
			t.Errorf("a file was %s, and the checksums still match", name)
		}
	}
}
