package tree

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileThatChangesMeanwhileIsLeft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.yaml")
	if err := os.WriteFile(path, []byte("read"), 0o600); err != nil {
		t.Fatal(err)
	}
	staged, err := Stage(path, []byte("read"), []byte("ours"))
	if err = cmp.Or(err, os.WriteFile(path, []byte("read, and added to"), 0o600)); err != nil {
		t.Fatal(err)
	}
	err = staged.Commit()
	now, _ := os.ReadFile(path)
	left, _ := os.ReadDir(dir)
	if !errors.Is(err, ErrChanged) || string(now) != "read, and added to" || len(left) != 1 {
		t.Errorf("got %v, the content %q and %d files", err, now, len(left))
	}
}
