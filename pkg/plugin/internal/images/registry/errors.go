package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

// Error is a failed look-up. It never quotes a reply's body, which could echo credentials.
type Error struct {
	Code          code.Code
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// limitError is a limit of ours that a registry went past.
type limitError string

func (e limitError) Error() string { return string(e) }

func classify(err error, ref image.Reference, host string) *Error {
	var refused limitError
	var reply *transport.Error
	var noReply *url.Error
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &refused):
		return &Error{Code: code.RegistryReplyRefused, Message: fmt.Sprintf("refusing %s: %s", ref, refused)}
	case errors.As(err, &certificate):
		return unreachable(host, certificate.Err.Error(), "pass its certificate authority with --registry-ca")
	case errors.As(err, &reply):
		return classifyStatus(reply.StatusCode, ref, host)
	case errors.Is(err, context.DeadlineExceeded):
		return unreachable(host, "it did not answer in time", "allow it longer with --registry-timeout")
	case errors.Is(err, http.ErrSchemeMismatch):
		return unreachable(host, "it speaks plain HTTP", "if you trust the network, pass --insecure-registry "+host)
	case errors.As(err, &noReply):
		return unreachable(host, noReply.Err.Error(), "")
	default:
		// go-containerregistry has no type for these errors, so their text is cut where
		// it could start to quote the reply: at the first line break or colon.
		cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), "\n", ":"), ":")
		failure := &Error{
			Code:    code.RegistryReplyRefused,
			Message: fmt.Sprintf("registry %s gave an unusable answer for %s: %s", host, ref, cause),
		}
		if strings.HasPrefix(cause, "invalid realm") {
			failure.Hint = "if its token service is at another private address, pass both hosts to --insecure-registry"
		}
		return failure
	}
}

func classifyStatus(status int, ref image.Reference, host string) *Error {
	switch {
	case status == http.StatusNotFound && ref.Tag == "" && ref.Digest == "":
		return &Error{Code: code.UnknownTag, Message: fmt.Sprintf("unknown repository %s", ref)}
	case status == http.StatusNotFound:
		return &Error{Code: code.UnknownTag, Message: fmt.Sprintf("unknown tag: the registry has no %s", ref)}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return &Error{
			Code:    code.RegistryDenied,
			Message: fmt.Sprintf("access to %s was denied", ref.Repository),
			Hint:    "check the name and the pull secrets, or log in to " + host,
		}
	case status == http.StatusTooManyRequests:
		return &Error{
			Code:    code.RegistryRateLimited,
			Message: fmt.Sprintf("rate-limited by registry %s", host),
			Hint:    "try again later, or log in for a higher limit",
		}
	case status < http.StatusInternalServerError:
		return &Error{
			Code:    code.RegistryUnreachable,
			Message: fmt.Sprintf("registry %s answered %d %s for %s", host, status, http.StatusText(status), ref),
		}
	default:
		return unreachable(host, fmt.Sprintf("it answered %d %s", status, http.StatusText(status)), "")
	}
}

func unreachable(host, cause, hint string) *Error {
	return &Error{
		Code:    code.RegistryUnreachable,
		Message: fmt.Sprintf("registry %s is unreachable: %s", host, cause),
		Hint:    hint,
	}
}

// afterTrying adds to a denial the credentials that were tried.
func (e *Error) afterTrying(sources []string) *Error {
	if e.Code == code.RegistryDenied {
		e.Message += "; tried " + strings.Join(sources, ", ")
	}
	return e
}
