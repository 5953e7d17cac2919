package code

// Codes of checks.
const (
	// InvalidCheck means that the annotation `kubectl-deploy/checks` cannot be read, or a check names a port that no
	// container has.
	// Mend the place that the message names, or pass `--skip-checks`.
	InvalidCheck Code = "InvalidCheck"

	// CheckBroken means that a check cannot be measured even before the change, which is a warning if only traffic is
	// missing.
	// Mend the check, your rights or the way to Prometheus, or pass `--skip-checks=NAME`.
	CheckBroken Code = "CheckBroken"

	// CheckFailsAlready means that the old pods fail a check, so the new ones must pass it, but are not blamed or
	// rolled back if they do not.
	// Nothing is needed if this release is the fix.
	CheckFailsAlready Code = "CheckFailsAlready"

	// CheckFailed means that the new pods are up, and have failed a check.
	// Read the evidence, and go back with `kubectl deploy undo` if they were not rolled back.
	CheckFailed Code = "CheckFailed"

	// CheckPassed means that the new pods have passed the checks that it names.
	// Nothing is needed.
	CheckPassed Code = "CheckPassed"

	// ChecksSkipped means that `--skip-checks` has left out the checks that it names.
	// Judge the workload later with `kubectl deploy wait`, if you can.
	ChecksSkipped Code = "ChecksSkipped"

	// ChecksLeftOut means that checks were not run, for the reason that the message gives.
	// Add `--wait` to a run that does not wait, or check the workloads that a check in a file names.
	ChecksLeftOut Code = "ChecksLeftOut"
)
