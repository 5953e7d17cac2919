package plugin

import (
	"runtime/debug"
	"strings"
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
