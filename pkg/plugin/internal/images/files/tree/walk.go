// Package tree finds the files under some paths, and replaces them safely.
package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Entry is one regular file.
type Entry struct {
	// Path is as the user would type it, and Real is absolute, with no link in it.
	Path, Real string
	// Named says that it was given itself, and not found in a directory.
	Named bool
}

// Found is what lies under some paths.
type Found struct {
	Files []Entry
	// Links are not followed. Whatever they lead to within the paths is among the Files by its own name.
	Links []string
}

// Walk returns each file once. In directories it takes those that wanted picks, and leaves out what git ignores.
func Walk(paths []string, wanted func(name string) bool) (Found, error) {
	w := walker{wanted: wanted, positions: map[string]int{}}
	for _, path := range paths {
		if err := w.start(path); err != nil {
			return Found{}, err
		}
	}
	return w.Found, nil
}

type walker struct {
	Found
	wanted    func(name string) bool
	positions map[string]int
}

func (w *walker) start(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	target, err := filepath.Abs(path)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	switch entry := (Entry{Path: filepath.Clean(path), Real: target, Named: true}); {
	case err != nil:
		return err
	case info.IsDir():
		return w.descend(entry, inheritedPatterns(target))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a directory", path)
	default:
		w.add(entry)
		return nil
	}
}

func (w *walker) add(entry Entry) {
	if i, known := w.positions[entry.Real]; known {
		w.Files[i].Named = w.Files[i].Named || entry.Named
		return
	}
	w.positions[entry.Real] = len(w.Files)
	w.Files = append(w.Files, entry)
}

func (w *walker) descend(dir Entry, inherited []gitignore.Pattern) error {
	children, err := os.ReadDir(dir.Real)
	if err != nil {
		return fmt.Errorf("%s: %w", dir.Path, errors.Unwrap(err))
	}
	patterns := slices.Concat(inherited, patternsOf(dir.Real))
	ignored := gitignore.NewMatcher(patterns)
	for _, child := range children {
		name := child.Name()
		entry := Entry{Path: filepath.Join(dir.Path, name), Real: filepath.Join(dir.Real, name)}
		switch {
		case name == ".git" || ignored.Match(segments(entry.Real), child.IsDir()):
		case child.IsDir():
			if err := w.descend(entry, patterns); err != nil {
				return err
			}
		case child.Type()&fs.ModeSymlink != 0:
			w.Links = append(w.Links, entry.Path)
		case child.Type().IsRegular() && w.wanted(name):
			w.add(entry)
		}
	}
	return nil
}
