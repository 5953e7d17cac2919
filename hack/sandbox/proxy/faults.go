package proxy

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Rule puts a fault in the way of some of the plugin's requests.
type Rule struct {
	// Match is tried against "METHOD URI".
	Match *regexp.Regexp
	// Skip matching requests pass; the next Times meet the fault. A negative Times means all of them.
	Skip, Times int
	Fault       Fault
}

func (r *Rule) claims(request Request) bool {
	if r.Times == 0 || !r.Match.MatchString(request.String()) {
		return false
	}
	if r.Skip > 0 {
		r.Skip--
		return false
	}
	r.Times--
	return true
}

// Fault answers a request in the API server's place. It may call on upstream.
type Fault func(w http.ResponseWriter, request *http.Request, upstream http.Handler)

func forward(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
	upstream.ServeHTTP(w, request)
}

var reasons = map[int]metav1.StatusReason{
	http.StatusForbidden:           metav1.StatusReasonForbidden,
	http.StatusNotFound:            metav1.StatusReasonNotFound,
	http.StatusConflict:            metav1.StatusReasonConflict,
	http.StatusGone:                metav1.StatusReasonExpired,
	http.StatusTooManyRequests:     metav1.StatusReasonTooManyRequests,
	http.StatusInternalServerError: metav1.StatusReasonInternalError,
	http.StatusServiceUnavailable:  metav1.StatusReasonServiceUnavailable,
	http.StatusGatewayTimeout:      metav1.StatusReasonTimeout,
}

// Status refuses the request as the API server would. 410 is an expired continue token.
func Status(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		if code == http.StatusTooManyRequests || code == http.StatusGatewayTimeout {
			w.Header().Set("Retry-After", "1")
		}
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
			Status:   metav1.StatusFailure,
			Code:     int32(code),
			Reason:   reasons[code],
			Message:  "injected " + http.StatusText(code),
		})
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, request *http.Request, _ http.Handler) { <-request.Context().Done() }

// Cut breaks the connection before the request reaches the server.
func Cut(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// Ignore answers a patch with the object as it is, as a server does that drops the patched fields.
func Ignore(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
	read := request.Clone(request.Context())
	read.Method = http.MethodGet
	read.Body = http.NoBody
	read.ContentLength = 0
	upstream.ServeHTTP(w, read)
}

// AfterForwarding lets the request take effect, discards the reply, and answers with fault.
func AfterForwarding(fault Fault) Fault {
	return func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		upstream.ServeHTTP(httptest.NewRecorder(), request)
		fault(w, request, upstream)
	}
}

// Before runs action while the request is held, and then lets it through. It forces a race.
func Before(action func()) Fault {
	return func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		action()
		upstream.ServeHTTP(w, request)
	}
}
