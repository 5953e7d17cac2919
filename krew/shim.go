// Package krew holds what is installed beside the plugin.
package krew

import _ "embed" // The shim is a script of its own, so that archives can hold it too.

// CompletionShim is the script that kubectl looks for on PATH as kubectl_complete-deploy.
//
//go:embed kubectl_complete-deploy
var CompletionShim string
