package reconcile

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Severity says how much a finding matters.
type Severity string

// The severities, as reports spell them.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Finding is something the user should know about an object. Its Code is stable; its words are not.
type Finding struct {
	Severity Severity    `json:"severity"`
	Code     code.Code   `json:"code"`
	Object   cluster.Ref `json:"object"`
	Message  string      `json:"message"`
	Hint     string      `json:"hint,omitempty"`
	// Context is set in a run that spans several.
	Context string `json:"context,omitempty"`

	// contextFlag is set if the hint ends in a command. It is how that program is told a context.
	contextFlag string
}

// Error returns a finding of something that is broken.
func Error(about code.Code, object cluster.Ref, format string, args ...any) Finding {
	return Finding{Severity: SeverityError, Code: about, Object: object, Message: fmt.Sprintf(format, args...)}
}

// Warning returns a finding of something that may do harm.
func Warning(about code.Code, object cluster.Ref, format string, args ...any) Finding {
	return Error(about, object, format, args...).As(SeverityWarning)
}

// Note returns a finding that only informs.
func Note(about code.Code, object cluster.Ref, format string, args ...any) Finding {
	return Error(about, object, format, args...).As(SeverityNote)
}

// As returns the finding with another severity.
func (f Finding) As(severity Severity) Finding {
	f.Severity = severity
	return f
}

// WithHint returns the finding with advice on what to do.
func (f Finding) WithHint(format string, args ...any) Finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// WithCommand is WithHint for advice that ends in a command, which has to reach the same cluster.
func (f Finding) WithCommand(format string, args ...any) Finding {
	f.contextFlag = "--context"
	return f.WithHint(format, args...)
}

// WithWayBack returns the finding with advice on how to take a change back.
func (f Finding) WithWayBack(way WayBack) Finding {
	f.Hint, f.contextFlag = way.String(), way.ContextFlag
	return f
}

// InContext returns findings as those of one context among several.
func InContext(context string, findings []Finding) []Finding {
	findings = WithCommandsFor(context, findings)
	for i := range findings {
		findings[i].Context = context
	}
	return findings
}

// WithCommandsFor has the commands in the findings' hints name a context, unless that is empty.
func WithCommandsFor(context string, findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if context != "" && f.contextFlag != "" {
			findings[i].Hint += " " + f.contextFlag + " " + ShellWord(context)
			findings[i].contextFlag = ""
		}
	}
	return findings
}

// Some lists the first few names, to keep a finding to one line.
func Some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// FirstError returns the first finding that is an error.
func FirstError(findings []Finding) (Finding, bool) {
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Severity == SeverityError })
	if i < 0 {
		return Finding{}, false
	}
	return findings[i], true
}

// Failure turns a failed request about object into an error finding, keeping its kind of failure as the code.
func Failure(object cluster.Ref, err error) Finding {
	return Error(failureCode(err), object, "%s", cluster.Explain(err))
}

// NotChecked reports that a read which only feeds a warning has failed.
func NotChecked(object cluster.Ref, what string, err error) Finding {
	if apierrors.IsForbidden(err) {
		return Note(code.NotChecked, object, "could not check %s: permission denied", what)
	}
	return Note(code.NotChecked, object, "could not check %s: %s", what, cluster.Explain(err))
}

func failureCode(err error) code.Code {
	switch {
	case apierrors.IsNotFound(err):
		return code.NotFound
	case apierrors.IsForbidden(err):
		return code.Forbidden
	case apierrors.IsUnauthorized(err):
		return code.Unauthorized
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return code.Invalid
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return code.Conflict
	case apierrors.IsTooManyRequests(err):
		return code.Throttled
	case cluster.Unanswered(err):
		return code.Unavailable
	default:
		return code.Failed
	}
}

// InDoubt reports whether the findings tell of a write that may or may not have happened.
func InDoubt(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Code == code.OutcomeUnknown })
}
