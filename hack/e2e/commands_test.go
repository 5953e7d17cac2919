package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// waitTimeout bounds every wait for the cluster. Nothing asserts how long a step takes.
const waitTimeout = 90 * time.Second

var commands = map[string]func(*testscript.TestScript, bool, []string){
	"kubectl":            kubectl,
	"exits":              exits,
	"apply":              apply,
	"flux-reconcile":     fluxReconcile,
	"context":            addContext,
	"in":                 inContexts,
	"runs":               runs,
	"load":               load,
	"capture":            capture,
	"expand":             expand,
	"expect":             expect,
	"eventually":         eventually,
	"settle":             settle,
	"grant":              grant,
	"push":               push,
	"registry":           registryCommand,
	"start":              start,
	"ends":               ends,
	"terminate":          terminate,
	"logged":             logged,
	"fetch":              fetch,
	"shipped-roles":      shippedRoles,
	"restart-api-server": restartAPIServer,
	"prometheus":         startPrometheus,
	"proxy":              proxyCommand,
	"reported":           reported,
	"interrupted":        interrupted,
	"fingerprint":        fingerprint,
	"replay":             replayWrite,
	"keeps-history":      keepsHistory,
}

func workspaceOf(ts *testscript.TestScript) *workspace { return ts.Value(workspaceKey{}).(*workspace) }

// kubectl ARGS... runs the real kubectl. Negated, it must exit 1.
func kubectl(ts *testscript.TestScript, negated bool, args []string) {
	code := "0"
	if negated {
		code = "1"
	}
	exits(ts, false, append([]string{code, "kubectl"}, args...))
}

func mustKubectl(ts *testscript.TestScript, args ...string) {
	exits(ts, false, append([]string{"0", "kubectl"}, args...))
}

// exits CODE COMMAND... runs a command that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

var variable = regexp.MustCompile(`\$[A-Z][A-Z0-9_]*`)

// expand FROM TO copies a file, filling in its $VARIABLES.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	text := variable.ReplaceAllStringFunc(ts.ReadFile(args[0]), func(name string) string { return ts.Getenv(name[1:]) })
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o644))
}

// apply FILE [FLAGS...] applies a file with its $VARIABLES filled in.
func apply(ts *testscript.TestScript, _ bool, args []string) {
	expand(ts, false, []string{args[0], "applied.yaml"})
	mustKubectl(ts, append([]string{"apply", "--validate=false", "-f", "applied.yaml"}, args[1:]...)...)
}

// load FILE is apply for objects whose status, which no controller here would write, is in the file too.
func load(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	expand(ts, false, []string{args[0], "loaded.yaml"})
	ts.Check(w.box.Load(context.Background(), w.namespace, ts.ReadFile("loaded.yaml")))
}

// capture VARIABLE [PATTERN] keeps the last command's output, or the pattern's group in it.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) > 1 {
		groups := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(text)
		if groups == nil {
			ts.Fatalf("no match for %q in stdout", args[1])
		}
		text = groups[1]
	}
	ts.Setenv(args[0], text)
}

// expect OBJECT JSONPATH VALUE checks a field of a live object now.
func expect(ts *testscript.TestScript, _ bool, args []string) { ts.Check(fieldIs(ts, args)) }

// eventually OBJECT JSONPATH VALUE waits for a controller to bring a field to a value.
func eventually(ts *testscript.TestScript, _ bool, args []string) {
	await(ts, func() error { return fieldIs(ts, args) })
}

func fieldIs(ts *testscript.TestScript, args []string) error {
	get := slices.Concat([]string{"get"}, strings.Fields(args[0]), []string{"-o", "jsonpath=" + args[1]})
	if err := ts.Exec("kubectl", get...); err != nil {
		return err
	}
	if got := ts.ReadFile("stdout"); got != args[2] {
		return fmt.Errorf("%s of %s is %q, want %q", args[1], args[0], got, args[2])
	}
	return nil
}

func await(ts *testscript.TestScript, check func() error) { ts.Check(poll(check)) }

// poll repeats check until it passes, and returns its last error if it never does.
func poll(check func() error) error {
	err := check()
	for deadline := time.Now().Add(waitTimeout); err != nil && time.Now().Before(deadline); err = check() {
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

// settle WORKLOAD... waits for rollouts to finish, as kubectl judges it.
func settle(ts *testscript.TestScript, _ bool, args []string) {
	for _, workload := range args {
		mustKubectl(ts, "rollout", "status", workload, "--timeout="+waitTimeout.String())
	}
}

// grant USER VERBS RESOURCE[.GROUP][/SUBRESOURCE]... gives a user rights in the test's namespace, for use with --as.
func grant(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	verbs := strings.Split(args[1], ",")
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{GenerateName: "grant-"}}
	var last authorizationv1.ResourceAttributes
	for _, text := range args[2:] {
		name, subresource, _ := strings.Cut(text, "/")
		resource := schema.ParseGroupResource(name)
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			Verbs:     verbs,
			APIGroups: []string{resource.Group},
			Resources: []string{strings.TrimSuffix(resource.Resource+"/"+subresource, "/")},
		})
		last = authorizationv1.ResourceAttributes{
			Namespace:   w.namespace,
			Verb:        verbs[0],
			Group:       resource.Group,
			Resource:    resource.Resource,
			Subresource: subresource,
		}
	}
	ctx := context.Background()
	client := w.box.Client
	role, err := client.RbacV1().Roles(w.namespace).Create(ctx, role, metav1.CreateOptions{})
	ts.Check(err)
	_, err = client.RbacV1().RoleBindings(w.namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: args[0]}},
	}, metav1.CreateOptions{})
	ts.Check(err)
	await(ts, func() error {
		review, err := client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: args[0], ResourceAttributes: &last},
		}, metav1.CreateOptions{})
		if err == nil && !review.Status.Allowed {
			return errors.New("the role has not taken effect")
		}
		return err
	})
}

// checkCount compares the number of lines that match pattern with want, which is N or <N.
func checkCount(ts *testscript.TestScript, lines []string, want, pattern string) {
	matcher := regexp.MustCompile(pattern)
	count := 0
	for _, line := range lines {
		if matcher.MatchString(line) {
			count++
		}
	}
	limit, isLimit := strings.CutPrefix(want, "<")
	if isLimit && count >= number(ts, limit) || !isLimit && count != number(ts, want) {
		ts.Fatalf("%d requests match %q, want %s, among:\n%s", count, pattern, want, strings.Join(lines, "\n"))
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}
