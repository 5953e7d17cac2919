// Package e2e drives the built plugin through kubectl against the sandbox.
// Each file under testdata is a transcript for testscript, with the commands in commands_test.go.
package e2e
