// Package api compiles only while the Go names that release bf0967d exported keep their types.
package api

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-deploy/kubectl-deploy/krew"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin"
)

var (
	_ func(genericiooptions.IOStreams) *cobra.Command = plugin.NewCommand
	_ func(context.Context, *cobra.Command) int       = plugin.Execute
	_ *string                                         = &krew.CompletionShim
)
