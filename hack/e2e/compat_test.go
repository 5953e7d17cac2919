package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var compat = flag.Bool("compat", false, "hold the plugin to each release under released/")

// TestCompat holds the plugin to what each release did and stored. released/README.md describes the files.
func TestCompat(t *testing.T) {
	if !*compat {
		t.Skip("make compat runs this")
	}
	entries, err := os.ReadDir("released")
	must(t, err)
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { checkRelease(t, filepath.Join("released", entry.Name())) })
		}
	}
}

func checkRelease(t *testing.T, dir string) {
	t.Parallel()
	must(t, checkChecksums(os.DirFS(dir)))
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) {
				t.Parallel()
				runScripts(t, fullSandbox(t), filepath.Join(dir, entry.Name()))
			})
		}
	}
	t.Run("flags", func(t *testing.T) {
		t.Parallel()
		checkFlags(t, filepath.Join(dir, "flags.txt"))
	})
}

// checkFlags looks for each line of a list that released/list-flags.sh made.
func checkFlags(t *testing.T, list string) {
	text, err := os.ReadFile(list)
	must(t, err)
	offered := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		verb, name, isFlag := strings.Cut(line, "--")
		words := strings.Fields(verb)
		if !isFlag {
			parent, last := words[:len(words)-1], words[len(words)-1]
			if !slices.Contains(completions(t, parent, ""), last) {
				t.Errorf("the verb %q is gone", line)
			}
			continue
		}
		if offered[verb] == nil {
			offered[verb] = completions(t, words, "-")
		}
		name, shorthand, _ := strings.Cut(name, " ")
		// Completion offers a shorthand right after its flag, and leaves out a hidden flag.
		index := slices.Index(offered[verb], "--"+name)
		switch {
		case index < 0 && !takesFlag(t, words, name):
			t.Errorf("the flag %q is gone", line)
		case shorthand != "" && (index < 0 || slices.Index(offered[verb], shorthand) != index+1):
			t.Errorf("the shorthand of %q is gone, or means another flag", line)
		}
	}
}

// completions returns the words that the plugin offers after a verb.
func completions(t *testing.T, verb []string, prefix string) (words []string) {
	output, err := offline(t, slices.Concat([]string{"__complete"}, verb, []string{prefix})).Output()
	must(t, err)
	for line := range strings.Lines(string(output)) {
		word, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
		words = append(words, word)
	}
	return words
}

func takesFlag(t *testing.T, verb []string, name string) bool {
	// A flag that exists may refuse the value, so the exit code does not tell.
	output, _ := offline(t, slices.Concat(verb, []string{"--" + name + "=true", "--help"})).CombinedOutput()
	return strings.Contains(string(output), "Flags:") || strings.Contains(string(output), "invalid argument")
}

// offline returns a call of the plugin that has no cluster to reach.
func offline(t *testing.T, args []string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), filepath.Join(pluginDir, "kubectl-deploy"), args...)
	command.Env = []string{"HOME=" + pluginDir}
	return command
}
