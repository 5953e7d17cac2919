// Package e2e drives the built plugin through kubectl against the sandbox.
// Each file under testdata is a transcript for testscript, with the commands in commands_test.go.
// The fault suite starts in faults_test.go, and the checks against earlier releases in compat_test.go.
package e2e
