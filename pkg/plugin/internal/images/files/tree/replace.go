package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ErrChanged means that a file is no longer what was read.
var ErrChanged = errors.New("it has changed since it was read, and is left as it is")

// Read returns at most one byte more than limit, so that a file which is too large costs no time.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// Staged is a file's new content, on disk beside it.
type Staged struct {
	path, temporary string
	before          []byte
}

// Stage does all of a replacement that is likely to fail. Call Commit or Discard afterwards.
func Stage(path string, before, after []byte) (*Staged, error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, ErrChanged
	}
	// A rename would replace it all the same.
	if info.Mode().Perm()&0o200 == 0 {
		return nil, errors.New("it is read-only")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".kubectl-deploy-*.tmp")
	if err != nil {
		return nil, fmt.Errorf("cannot write in its directory: %w", errors.Unwrap(err))
	}
	staged := &Staged{path: path, temporary: file.Name(), before: before}
	_, err = file.Write(after)
	keepOwner(file, info)
	if err := cmp.Or(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		staged.Discard()
		return nil, err
	}
	return staged, nil
}

// Commit replaces the file in one step, unless it has changed.
func (s *Staged) Commit() error {
	defer s.Discard()
	info, statErr := os.Lstat(s.path)
	if statErr != nil || !info.Mode().IsRegular() {
		return ErrChanged
	}
	if now, err := Read(s.path, int64(len(s.before))); err != nil || !bytes.Equal(now, s.before) {
		return cmp.Or(err, ErrChanged)
	}
	return os.Rename(s.temporary, s.path)
}

// Discard leaves the file as it is.
func (s *Staged) Discard() {
	_ = os.Remove(s.temporary) // After a Commit it is gone.
}
