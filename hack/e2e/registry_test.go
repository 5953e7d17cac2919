package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// push VARIABLE IMAGE [OPTION[=VALUE]]... pushes a new image. registry.ImageOptions lists the options.
// $VARIABLE becomes its digest, and $VARIABLE_SHORT the digest as tables show it.
func push(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	w.pushes++
	image, err := registry.NewImage(fmt.Sprint("build ", w.pushes), args[2:]...)
	ts.Check(err)
	host, name, _ := strings.Cut(args[1], "/")
	digest, err := w.registries[host].Push(name, image)
	ts.Check(err)
	ts.Setenv(args[0], digest)
	ts.Setenv(args[0]+"_SHORT", strings.TrimPrefix(digest, "sha256:")[:12])
}

// registry start VARIABLE [tls|token|referrers|login=USER:PASSWORD|page=N]... starts another; a TLS one writes ca.pem.
// registry load DIR REPOSITORY pushes an OCI layout.
// registry refuse TEXT answers 500 to the requests whose path holds it.
// registry copy FROM TO copies an image, which keeps its digest.
// registry delete REPOSITORY@DIGEST removes an image from $REGISTRY.
// registry reset forgets the requests to $REGISTRY.
// registry requests N PATTERN counts them, and registry await N TEXT waits for that many.
// registry stall stops it answering.
func registryCommand(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	switch args[0] {
	case "start":
		options := registryOptions(ts, args[2:])
		started := w.box.NewRegistry(options)
		w.registries[started.Host] = started
		ts.Setenv(args[1], started.Host)
		if options.TLS {
			ts.Check(os.WriteFile(ts.MkAbs("ca.pem"), started.CertificatePEM(), 0o644))
		}
	case "copy":
		from, _, _ := strings.Cut(args[1], "/")
		to, _, _ := strings.Cut(args[2], "/")
		ts.Check(w.registries[from].Copy(args[1], w.registries[to], args[2]))
	case "delete":
		ts.Check(w.registry.Delete(args[1]))
	case "load":
		host, _, _ := strings.Cut(args[2], "/")
		ts.Check(w.registries[host].Load(args[1], args[2]))
	case "refuse":
		w.registry.Intercept(func(reply http.ResponseWriter, request *http.Request) bool {
			refused := strings.Contains(request.URL.Path, args[1])
			if refused {
				reply.WriteHeader(http.StatusInternalServerError)
			}
			return refused
		})
	case "reset":
		w.registry.Reset()
	case "stall":
		w.registry.Intercept(func(_ http.ResponseWriter, request *http.Request) bool {
			<-request.Context().Done()
			return true
		})
	case "await":
		await(ts, func() error {
			if got := strings.Count(strings.Join(w.registry.Requests(), "\n"), args[2]); got < number(ts, args[1]) {
				return fmt.Errorf("only %d requests hold %q", got, args[2])
			}
			return nil
		})
	case "requests":
		checkCount(ts, w.registry.Requests(), args[1], args[2])
	default:
		ts.Fatalf("unknown registry command %q", args[0])
	}
}

func registryOptions(ts *testscript.TestScript, words []string) (options registry.Options) {
	for _, option := range words {
		name, value, _ := strings.Cut(option, "=")
		switch name {
		case "tls":
			options.TLS = true
		case "token":
			options.Token = true
		case "referrers":
			options.Referrers = true
		case "login":
			options.Username, options.Password, _ = strings.Cut(value, ":")
		case "page":
			options.PageSize = number(ts, value)
		default:
			ts.Fatalf("unknown option %q", option)
		}
	}
	return options
}
