package bump

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/bump/tree"
)

const defaultValues = "values.yaml"

// charts remembers which directories are Helm charts.
type charts struct {
	marked   concurrent.Memo[string, bool]
	defaults concurrent.Memo[string, *manifest.File]
}

func (c *charts) isChart(dir string) bool {
	marked, _ := c.marked.Do(dir, func() (bool, error) {
		_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
		return err == nil, nil
	})
	return marked
}

func (c *charts) holdsTemplates(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && c.isChart(filepath.Dir(dir)) {
			return true
		}
	}
	return false
}

// defaultsOf returns the values of a chart, and those of the subcharts that are unpacked in it.
func (c *charts) defaultsOf(dir string, under []string) (defaults []manifest.Defaults) {
	if values := c.valuesOf(dir); values != nil {
		defaults = append(defaults, manifest.Defaults{Under: under, Values: values})
	}
	if info, err := os.Lstat(filepath.Join(dir, "charts")); err != nil || !info.IsDir() {
		return defaults
	}
	subcharts, _ := os.ReadDir(filepath.Join(dir, "charts")) // One that cannot be read is as good as packed.
	for _, subchart := range subcharts {
		if inner := filepath.Join(dir, "charts", subchart.Name()); subchart.IsDir() && c.isChart(inner) {
			defaults = append(defaults, c.defaultsOf(inner, append(slices.Clip(under), subchart.Name()))...)
		}
	}
	return defaults
}

// valuesOf returns nil if a chart's values cannot be read. Its other files must then say everything themselves.
func (c *charts) valuesOf(dir string) *manifest.File {
	parsed, _ := c.defaults.Do(dir, func() (*manifest.File, error) {
		path := filepath.Join(dir, defaultValues)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			return nil, err
		}
		content, err := tree.Read(path, manifest.MaxBytes)
		if err != nil {
			return nil, err
		}
		return manifest.Parse(manifest.Origin{Path: path}, content)
	})
	return parsed
}
