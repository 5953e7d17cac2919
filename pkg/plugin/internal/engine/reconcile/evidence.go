package reconcile

// Evidence is what the cluster says about one cause of a failed wait. What is not known is left out.
type Evidence struct {
	// Check is the name of the check that this is about, and Query what that has sent to Prometheus.
	Check     string `json:"check,omitempty"`
	Query     string `json:"query,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	Image     string `json:"image,omitempty"`
	// Reason is one word, mostly the kubelet's, the scheduler's or a controller's own.
	Reason   string `json:"reason"`
	Message  string `json:"message,omitempty"`
	Restarts int32  `json:"restarts,omitempty"`
	// ExitCode and ExitReason say how the container last ended, such as 137 and OOMKilled.
	ExitCode   *int32 `json:"exitCode,omitempty"`
	ExitReason string `json:"exitReason,omitempty"`
	// Probe is what a failing probe said, and ProbeFailures how often.
	Probe         string `json:"probe,omitempty"`
	ProbeFailures int32  `json:"probeFailures,omitempty"`
	// Log holds the last lines of the container's log.
	Log []string `json:"log,omitempty"`
}
