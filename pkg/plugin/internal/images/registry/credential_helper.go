package registry

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/docker/docker-credential-helpers/client"
	"github.com/docker/docker-credential-helpers/credentials"
	"github.com/google/go-containerregistry/pkg/authn"
)

// credentialHelper is the program docker-credential-NAME, and the server to ask it about.
type credentialHelper struct{ name, server string }

// get runs the helper, and kills it after timeout. The login is empty if the helper has none.
func (h credentialHelper) get(ctx context.Context, timeout time.Duration) (authn.AuthConfig, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	login, err := client.Get(func(args ...string) client.Program {
		command := exec.CommandContext(ctx, "docker-credential-"+h.name, args...)
		command.Stderr = os.Stderr
		command.WaitDelay = time.Second // A child of the helper may keep its output open.
		return helperProgram{command}
	}, h.server)
	switch {
	case credentials.IsErrCredentialsNotFound(err):
		return authn.AuthConfig{}, nil
	case err != nil:
		return authn.AuthConfig{}, cmp.Or(ctx.Err(), err)
	case login.Username == "<token>":
		return authn.AuthConfig{IdentityToken: login.Secret}, nil
	default:
		return authn.AuthConfig{Username: login.Username, Password: login.Secret}, nil
	}
}

type helperProgram struct{ command *exec.Cmd }

func (p helperProgram) Input(in io.Reader) { p.command.Stdin = in }

func (p helperProgram) Output() ([]byte, error) {
	output, err := p.command.Output()
	if errors.Is(err, exec.ErrWaitDelay) {
		return output, nil // The helper itself succeeded.
	}
	return output, err
}
