package plugin

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
)

// The environment variables for Prometheus. A flag would show a token to anyone who lists processes.
const (
	prometheusTokenSetting  = "KUBECTL_DEPLOY_PROMETHEUS_TOKEN"
	prometheusTenantSetting = "KUBECTL_DEPLOY_PROMETHEUS_TENANT"
)

// checkFlags say what a rollout must pass beyond its pods being up. undo has none of them.
type checkFlags struct {
	file       string
	http, skip []string
	prometheus string
}

func (f *checkFlags) addTo(flags *pflag.FlagSet) {
	markAs(checkMark, flags, func() {
		flags.StringVar(&f.file, "checks", "", "Judge the rollout by the checks in this `FILE` too; - is stdin")
		flags.StringArrayVar(&f.http, "check-http", nil,
			"Judge it by whether each new pod answers a GET of `PORT/PATH` with 2xx (repeatable)")
		flags.StringSliceVar(&f.skip, "skip-checks", nil, "Go without the checks of these `NAMES`, and record that")
		flags.StringVar(&f.prometheus, "prometheus", "",
			"Send the queries of metric checks to this `ADDRESS`: a URL, or NAMESPACE/SERVICE:PORT in each cluster")
	})
	flags.Lookup("skip-checks").NoOptDefVal = check.AllChecks
}

// given reports whether the command line itself has checks.
func (f *checkFlags) given() bool { return f.file != "" || len(f.http) > 0 }

func (f *checkFlags) toSettings(env environment, logLines int) (settings check.Settings, err error) {
	settings = check.Settings{Skip: f.skip, LogLines: logLines}
	if f.file != "" {
		if settings.Given, err = readInput(f.file, env.In, check.ParseFile); err == nil {
			err = f.findPrograms(settings.Given)
		}
		if err != nil {
			return settings, fmt.Errorf("--checks %s: %w", f.file, err)
		}
	}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(f.http))) {
		c, err := check.ParseHTTP(text)
		if err != nil {
			return settings, fmt.Errorf("--check-http: %w", err)
		}
		settings.Given = append(settings.Given, c)
	}
	if f.prometheus != "" {
		token, tenant := os.Getenv(prometheusTokenSetting), os.Getenv(prometheusTenantSetting)
		settings.Prometheus, err = check.ParsePrometheus(
			f.prometheus,
			strings.TrimSpace(token),
			strings.TrimSpace(tenant),
		)
		if err != nil {
			return settings, fmt.Errorf("--prometheus: %w", err)
		}
	}
	return settings, nil
}

// findPrograms keeps a misspelt command from showing only after the rollout.
func (f *checkFlags) findPrograms(checks []check.Check) error {
	for _, c := range checks {
		if c.Kind != check.KindCommand || slices.Contains(f.skip, c.Name) || slices.Contains(f.skip, check.AllChecks) {
			continue
		}
		if _, err := exec.LookPath(c.Command[0]); err != nil {
			return fmt.Errorf("check %s: %w", c.Name, err)
		}
	}
	return nil
}
