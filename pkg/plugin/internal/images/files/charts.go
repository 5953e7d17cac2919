package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files/tree"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

const defaultValues = "values.yaml"

// charts remembers which directories are Helm charts.
type charts struct {
	marked    concurrent.Memo[string, bool]
	parsed    concurrent.Memo[string, *manifest.File]
	described concurrent.Memo[string, *manifest.Chart]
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
	if values := c.parse(filepath.Join(dir, defaultValues)); values != nil {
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

// describe reads what it can. Without templates, the form of a digest and an empty tag's fallback stay unknown.
func (c *charts) describe(dir string) *manifest.Chart {
	chart, _ := c.described.Do(dir, func() (*manifest.Chart, error) {
		chart := &manifest.Chart{AppVersion: manifest.AppVersionIn(c.parse(filepath.Join(dir, "Chart.yaml")))}
		beside, _ := os.ReadDir(dir)
		for _, entry := range beside {
			if name := entry.Name(); isCandidate(name) && name != defaultValues && name != "Chart.yaml" {
				if override := c.parse(filepath.Join(dir, name)); override != nil {
					chart.Overrides = append(chart.Overrides, override)
				}
			}
		}
		return chart, filepath.WalkDir(
			filepath.Join(dir, "templates"),
			func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					template, _ := tree.Read(path, manifest.MaxBytes)
					chart.TemplateLines = append(chart.TemplateLines, manifest.TemplateLinesIn(template)...)
				}
				return nil
			},
		)
	})
	return chart
}

// parse returns nil if a chart's file cannot be read. Its other files must then say everything themselves.
func (c *charts) parse(path string) *manifest.File {
	parsed, _ := c.parsed.Do(path, func() (*manifest.File, error) {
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
