package plugin

import (
	"flag"
	"io"
	"strconv"

	"k8s.io/klog/v2"
)

// maxVerbosity stops short of the level at which client-go logs bodies, and with them pull secrets.
const maxVerbosity = 7

// configureLogging keeps client-go quiet unless asked: whatever matters in its log reaches the user as an error.
func configureLogging(stderr io.Writer, verbosity int) error {
	if verbosity <= 0 {
		stderr = io.Discard
	}
	settings := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(settings)
	klog.SetOutput(stderr)
	return settings.Parse([]string{
		"-logtostderr=false", "-one_output", "-stderrthreshold=FATAL",
		"-v=" + strconv.Itoa(min(max(verbosity, 0), maxVerbosity)),
	})
}
