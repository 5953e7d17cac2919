package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"
)

// checkChecksums compares the files that a release pins with its SHA256SUMS.
func checkChecksums(release fs.FS) error {
	var names []string
	for _, root := range []string{"flags.txt", "stored", "transcripts"} {
		err := fs.WalkDir(release, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return err
		}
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
		return fmt.Errorf("a release's files are never edited; list the change in corrections.yaml:\n%s", diff)
	}
	return nil
}

// correction replaces an expectation of a release whose result was wrong.
type correction struct {
	// File is relative to the release's directory.
	File   string `json:"file"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Reason string `json:"reason"`
}

// applyCorrections edits a copy of a release's directory as its corrections.yaml says.
func applyCorrections(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, "corrections.yaml"))
	if err != nil {
		return err
	}
	var corrections []correction
	if err := yaml.UnmarshalStrict(text, &corrections); err != nil {
		return fmt.Errorf("corrections.yaml: %w", err)
	}
	for i, c := range corrections {
		if err := c.apply(dir); err != nil {
			return fmt.Errorf("corrections.yaml: entry %d, for %s: %w", i+1, c.File, err)
		}
	}
	return nil
}

func (c correction) apply(dir string) error {
	switch {
	case strings.TrimSpace(c.Reason) == "":
		return errors.New("it has no reason")
	case c.Old == "":
		return errors.New("it has no old text")
	case !filepath.IsLocal(c.File) || filepath.Ext(c.File) != ".txtar":
		return errors.New("the file is not one of the release's transcripts")
	}
	name := filepath.Join(dir, c.File)
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if count := strings.Count(string(content), c.Old); count != 1 {
		return fmt.Errorf("its old text is there %d times, not once:\n%s", count, c.Old)
	}
	return os.WriteFile(name, []byte(strings.Replace(string(content), c.Old, c.New, 1)), 0o644)
}

func TestCorrections(t *testing.T) {
	const transcript = "run\nstdout a\nrun\nstdout b\n"
	cases := []struct{ name, entry, want, wantError string }{
		{
			name:  "several lines",
			entry: "- file: a.txtar\n  old: |\n    run\n    stdout b\n  new: |\n    ! run\n  reason: it fails\n",
			want:  "run\nstdout a\n! run\n",
		},
		{name: "none", entry: "# A comment.\n", want: transcript},
		{name: "no reason", entry: "- {file: a.txtar, old: stdout a, new: x}", wantError: "no reason"},
		{name: "no old text", entry: "- {file: a.txtar, new: x, reason: r}", wantError: "no old text"},
		{name: "absent", entry: "- {file: a.txtar, old: stdout c, reason: r}", wantError: "0 times"},
		{name: "ambiguous", entry: "- {file: a.txtar, old: run, reason: r}", wantError: "2 times"},
		{name: "not a transcript", entry: "- {file: flags.txt, old: x, reason: r}", wantError: "not one of"},
		{name: "unknown key", entry: "- {file: a.txtar, old: stdout a, now: x, reason: r}", wantError: `"now"`},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "a.txtar"), []byte(transcript), 0o644))
			must(t, os.WriteFile(filepath.Join(dir, "corrections.yaml"), []byte(c.entry), 0o644))
			err := applyCorrections(dir)
			if c.wantError != "" {
				if err == nil || !strings.Contains(err.Error(), c.wantError) {
					t.Fatalf("got %v, want an error with %q", err, c.wantError)
				}
				return
			}
			must(t, err)
			got, err := os.ReadFile(filepath.Join(dir, "a.txtar"))
			must(t, err)
			if string(got) != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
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
