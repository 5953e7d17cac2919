package e2e

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// cleanUp runs a step that may fail once the test has ended. It must not use Fatal: after parallel subtests,
// that keeps package testing from printing the test's result, and all that shows is a bare FAIL.
func cleanUp(t *testing.T, step func() error) {
	t.Cleanup(func() {
		if err := step(); err != nil {
			t.Errorf("cleaning up: %v", err)
		}
	})
}

func TestAFailedCleanupNamesItsTest(t *testing.T) {
	const asChild = "E2E_FAIL_IN_CLEANUP"
	if os.Getenv(asChild) != "" {
		cleanUp(t, func() error { return errors.New("it is stuck") })
		t.Run("parallel", func(t *testing.T) { t.Parallel() })
		return
	}
	// Naming a plugin saves building one.
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-plugin="+os.DevNull)
	child.Env = append(os.Environ(), asChild+"=1")
	output, err := child.CombinedOutput()
	text := string(output)
	if err == nil || !strings.Contains(text, "--- FAIL: "+t.Name()) || !strings.Contains(text, "it is stuck") {
		t.Errorf("it ended with %v:\n%s", err, text)
	}
}

// It sees only the calls that are written out inside Cleanup(...).
func TestNoCleanupIsFatal(t *testing.T) {
	fatal := regexp.MustCompile(`\b([mM]ust|Fatalf?|FailNow)\(`)
	must(t, filepath.WalkDir("..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" {
			return err
		}
		source, err := os.ReadFile(name)
		must(t, err)
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, name, source, 0)
		must(t, err)
		for node := range ast.Preorder(file) {
			if call, is := node.(*ast.CallExpr); is {
				start, end := files.Position(call.Lparen), files.Position(call.Rparen)
				method, is := call.Fun.(*ast.SelectorExpr)
				if is && method.Sel.Name == "Cleanup" && fatal.Match(source[start.Offset:end.Offset]) {
					t.Errorf("%s: a fatal cleanup can hide its test's result; use Error, as cleanUp does", start)
				}
			}
		}
		return nil
	}))
}
