package registry

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// briefly is how long a container that fails at once is Ready.
const briefly = 500 * time.Millisecond

// ImageOption is a word that describes an image, in transcripts and on the command line.
type ImageOption struct {
	Name, Usage string
	TakesValue  bool
}

// ImageOptions lists the options of NewImage. Each overrides what those before it imply.
var ImageOptions = []ImageOption{
	{Name: "broken", Usage: "Its containers crash without ever being ready"},
	{Name: "exits-at-once", Usage: "Its containers are ready for a moment, and exit"},
	{Name: "exits-after", Usage: "Its containers are ready for this `duration`, and exit", TakesValue: true},
	{Name: "liveness-kills", Usage: "Its containers are killed by their liveness probe"},
	{Name: "out-of-memory", Usage: "Its containers run out of memory"},
	{Name: "no-such-program", Usage: "Its entry point does not exist"},
	{Name: "fills-disk", Usage: "Its pods are evicted for going over their storage limit"},
	{Name: "starts-in", Usage: "Its containers take this `duration` to get ready, or to finish", TakesValue: true},
	{Name: "crashes", Usage: "Its containers fail this `number` of times, and then stay up", TakesValue: true},
	{Name: "exit-code", Usage: "Its containers exit with this `code` when they crash, or end a task", TakesValue: true},
	{Name: "log", Usage: `Its containers print this, with \n, \r, \t, \x1b and \\ as escapes`, TakesValue: true},
	{Name: "unready", Usage: "Its containers never become ready"},
	{Name: "answers", Usage: "Its pods answer with this `status`, except at /healthz", TakesValue: true},
	{Name: "idle", Usage: "Its pods get no traffic"},
	{Name: "multi-arch", Usage: "Push an index for amd64 and arm64"},
	{Name: "wrong-platform", Usage: "Push an index for arm64 alone, which the node cannot run"},
	{Name: "architecture", Usage: "Push a single manifest for this `architecture`", TakesValue: true},
	{Name: "chart", Usage: "Push a Helm chart, which is no container image"},
	{Name: "age", Usage: "Date it this `duration` ago; it has no date otherwise", TakesValue: true},
	{Name: "revision", Usage: "Label it as built from this `commit` of a project on GitHub", TakesValue: true},
	{Name: "reports-platform", Usage: "Its pods report the platform's digest rather than the index's"},
}

var logEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\x1b`, "\x1b", `\\`, `\`)

// NewImage describes an image by options, each NAME or NAME=VALUE, in any order.
func NewImage(content string, options ...string) (Image, error) {
	values := map[string]string{}
	for _, word := range options {
		name, value, hasValue := strings.Cut(word, "=")
		matches := func(option ImageOption) bool { return option.Name == name && option.TakesValue == hasValue }
		if !slices.ContainsFunc(ImageOptions, matches) {
			return Image{}, fmt.Errorf("unknown option %q", word)
		}
		values[name] = value
	}
	image := Image{Content: content}
	for _, option := range ImageOptions {
		value, given := values[option.Name]
		if !given {
			continue
		}
		if err := image.set(option.Name, value); err != nil {
			return Image{}, fmt.Errorf("%s: %w", option.Name, err)
		}
	}
	return image, nil
}

func (i *Image) set(option, value string) (err error) {
	switch option {
	case "broken":
		i.Crashes = Broken
		i.Log = "panic: this build is broken\n"
	case "exits-at-once":
		i.exitAfter(briefly)
	case "exits-after":
		upFor, err := time.ParseDuration(value)
		if err != nil || upFor <= 0 {
			return errors.New("want a duration above zero, such as 2s")
		}
		i.exitAfter(upFor)
	case "liveness-kills", "out-of-memory", "no-such-program", "fills-disk":
		i.Crashes = Broken
		i.Failure = Failure(option)
		if i.UpFor == 0 {
			i.UpFor = briefly
		}
	case "starts-in":
		i.StartsIn, err = time.ParseDuration(value)
	case "crashes":
		i.Crashes, err = parseAtLeast(0, value)
	case "exit-code":
		i.ExitCode, err = parseAtLeast(1, value)
	case "log":
		i.Log = logEscapes.Replace(value)
		if i.Log != "" && !strings.HasSuffix(i.Log, "\n") {
			i.Log += "\n"
		}
	case "unready":
		i.Unready = true
	case "answers":
		i.Answers, err = parseAtLeast(200, value)
	case "idle":
		i.Idle = true
	case "multi-arch":
		i.MultiArch = true
	case "wrong-platform":
		i.WrongPlatform = true
	case "architecture":
		i.Architecture = value
	case "chart":
		i.Chart = true
	case "age":
		age, err := time.ParseDuration(value)
		i.Created = time.Now().Add(-age)
		return err
	case "revision":
		i.Revision = value
	case "reports-platform":
		i.ReportsPlatform = true
	}
	return err
}

func (i *Image) exitAfter(upFor time.Duration) {
	i.Crashes = Broken
	i.UpFor = upFor
	i.ExitCode = 3
	i.Log = "FATAL: DATABASE_URL is not set\n"
}

func parseAtLeast(least int64, text string) (int32, error) {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < least {
		return 0, fmt.Errorf("want a whole number from %d up", least)
	}
	return int32(number), nil
}
