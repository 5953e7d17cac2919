package plugin

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// releaseVersion is set by the linker in release builds.
var releaseVersion string

func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if build, known := debug.ReadBuildInfo(); known && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version
	}
	return "dev"
}

func userAgent() string { return "kubectl-deploy/" + version() }

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  cobra.NoArgs,
		Run:   func(command *cobra.Command, _ []string) { command.Println("kubectl deploy version", version()) },
	}
}
