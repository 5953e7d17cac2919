package tree

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

func segments(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// patternsOf returns what one directory tells git to ignore.
func patternsOf(dir string) (patterns []gitignore.Pattern) {
	for _, name := range []string{".git/info/exclude", ".gitignore"} {
		file := filepath.Join(dir, name)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := os.ReadFile(file) // Git too goes on without one that it cannot read.
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
			line = strings.TrimRight(line, "\r\n")
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, segments(dir)))
			}
		}
	}
	return patterns
}

// inheritedPatterns returns those of the directories above dir, up to the top of its repository if it is in one.
// If they ignore dir itself, there are none, as the user has asked for it all the same.
func inheritedPatterns(dir string) (patterns []gitignore.Pattern) {
	for above := dir; ; {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			break
		}
		if above == filepath.Dir(above) {
			return nil
		}
		above = filepath.Dir(above)
		patterns = append(patternsOf(above), patterns...)
	}
	if gitignore.NewMatcher(patterns).Match(segments(dir), true) {
		return nil
	}
	return patterns
}
