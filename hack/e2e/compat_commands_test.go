package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

// reported JSONPATH VALUE checks a field of the report that the last command printed.
func reported(ts *testscript.TestScript, _ bool, args []string) {
	var report any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	path := jsonpath.New("report").AllowMissingKeys(true)
	ts.Check(path.Parse(args[0]))
	var got strings.Builder
	ts.Check(path.Execute(&got, report))
	if got.String() != args[1] {
		ts.Fatalf("%s of the report is %q, want %q", args[0], got.String(), args[1])
	}
}

// interrupted VERB ARGS... sends SIGINT while the cluster keeps the plugin waiting. It must exit 130.
func interrupted(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	w.proxy.Reset()
	defer w.proxy.Reset()
	w.proxy.Inject(proxy.Rule{Match: regexp.MustCompile("."), Times: -1, Fault: proxy.Hang})
	var output bytes.Buffer
	command := w.plugin(args...)
	command.Stdout, command.Stderr = &output, &output
	ts.Check(command.Start())
	defer time.AfterFunc(waitTimeout, func() { _ = command.Process.Kill() }).Stop()
	// If no request comes, the exit code and the output say why.
	for deadline := time.Now().Add(waitTimeout); w.proxy.Fired() == 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	_ = command.Process.Signal(syscall.SIGINT)
	_ = command.Wait()
	if code := command.ProcessState.ExitCode(); code != 130 {
		ts.Fatalf("exit code %d, want 130:\n%s", code, &output)
	}
}

// fingerprint VARIABLE DIGITS [TEXT] keeps the start of the SHA-256 of a text, or of the last command's output.
func fingerprint(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile("stdout")
	if len(args) > 2 {
		text = args[2]
	}
	ts.Setenv(args[0], fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:number(ts, args[1])])
}

// replay OBJECT FILE patches an object under the plugin's field manager, with the file's $VARIABLES filled in.
func replayWrite(ts *testscript.TestScript, _ bool, args []string) {
	expand(ts, false, []string{args[1], "replayed.yaml"})
	patch := []string{"patch", "--field-manager=kubectl-deploy", "--patch-file=replayed.yaml"}
	mustKubectl(ts, slices.Concat(patch, strings.Fields(args[0]))...)
}

// keeps-history OBJECT FILE checks that an object's history has grown, and still has every field of each entry in a
// file for replay. An entry may have gained fields.
func keepsHistory(ts *testscript.TestScript, _ bool, args []string) {
	expand(ts, false, []string{args[1], "replayed.yaml"})
	older := historyIn(ts, ts.ReadFile("replayed.yaml"))
	mustKubectl(ts, "get", args[0], "-o", "json")
	live := historyIn(ts, ts.ReadFile("stdout"))
	if len(live) <= len(older) || !holds(live[len(live)-len(older):], older) {
		ts.Fatalf("the history is\n%v\nand should have newer entries ahead of\n%v", live, older)
	}
}

func historyIn(ts *testscript.TestScript, manifest string) []any {
	var object metav1.PartialObjectMetadata
	ts.Check(yaml.Unmarshal([]byte(manifest), &object))
	var history struct{ Runs []any }
	ts.Check(json.Unmarshal([]byte(object.Annotations["kubectl-deploy/history"]), &history))
	return history.Runs
}

// holds reports whether two decoded JSON values are equal, apart from fields that only got has.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := got.([]any)
		return slices.EqualFunc(list, want, holds)
	default:
		return got == want
	}
}
