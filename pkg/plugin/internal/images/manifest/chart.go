package manifest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Chart is what a Helm chart's other files say of how its values are used.
type Chart struct {
	AppVersion string
	// TemplateLines are those that could have to do with an image.
	TemplateLines []string
	// Overrides are the values files that lie beside values.yaml.
	Overrides []*File
}

// AppVersionIn reads a Chart.yaml.
func AppVersionIn(chart *File) string {
	if chart == nil || len(chart.roots) == 0 {
		return ""
	}
	return textOf(field(chart.roots[0], "appVersion"))
}

var imageLine = regexp.MustCompile(`(?i)image|\.tag|@|AppVersion`)

// TemplateLinesIn picks a Chart's TemplateLines from one template.
func TemplateLinesIn(template []byte) (lines []string) {
	for line := range strings.Lines(string(template)) {
		if strings.Contains(line, "{{") && imageLine.MatchString(line) {
			lines = append(lines, strings.Clone(line))
		}
	}
	return lines
}

// linesUsing returns the template lines that name a value, or the end of its path.
func (c *Chart) linesUsing(path string) []string {
	if c == nil {
		return nil
	}
	use := regexp.MustCompile(regexp.QuoteMeta("."+path) + `\b`)
	return slices.DeleteFunc(slices.Clone(c.TemplateLines), func(line string) bool { return !use.MatchString(line) })
}

// digestSpelling is the form in which a chart wants a digest.
type digestSpelling int

const (
	unknownSpelling digestSpelling = iota
	withAlgorithm
	digitsOnly
)

// spellingOf reads the templates: those that write @sha256: themselves want only the digits.
func (c *Chart) spellingOf(at, key string) digestSpelling {
	// A helper is given the image's values, and so names only the key.
	for _, path := range []string{"Values." + strings.TrimPrefix(at+"."+key, "."), key} {
		var found []digestSpelling
		for _, line := range c.linesUsing(path) {
			if strings.Contains(line, "@sha256:") {
				found = append(found, digitsOnly)
			} else if strings.Contains(line, "@") {
				found = append(found, withAlgorithm)
			}
		}
		switch found = slices.Compact(found); len(found) {
		case 0:
		case 1:
			return found[0]
		default:
			return unknownSpelling
		}
	}
	usesBitnamisHelper := func(line string) bool { return strings.Contains(line, `"common.images.image"`) }
	if c != nil && key == "digest" && slices.ContainsFunc(c.TemplateLines, usesBitnamisHelper) {
		return withAlgorithm
	}
	return unknownSpelling
}

var (
	prefixedAppVersion = regexp.MustCompile(`\((?:printf "v%s"|print "v") \$?\.Chart\.AppVersion\)`)
	// alteredTag matches a template that adds to whichever tag it has chosen.
	alteredTag = regexp.MustCompile(`v\{\{|v%s|AppVersion[^}]*\}\}[\w.-]`)
)

// fallbackTag returns what the templates use for an empty tag, if one line of them clearly says.
func (c *Chart) fallbackTag(path string) string {
	for _, line := range c.linesUsing("Values." + path) {
		plain := prefixedAppVersion.ReplaceAllString(line, "AppVersion")
		switch {
		case c.AppVersion == "" || !strings.Contains(line, ".Chart.AppVersion") || alteredTag.MatchString(plain):
		case plain != line:
			return "v" + c.AppVersion
		default:
			return c.AppVersion
		}
	}
	return ""
}

// inheritorOf returns a file that sets its own tag, and would get this file's digest under it.
func (f *File) inheritorOf(at, tagKey, digestKey string) string {
	if f.Chart == nil || filepath.Base(f.Path) != "values.yaml" {
		return ""
	}
	for _, override := range f.Chart.Overrides {
		sets := func(key string) *yaml.Node {
			return field(cmp.Or(override.roots...), strings.Split(strings.TrimPrefix(at+"."+key, "."), ".")...)
		}
		if textOf(sets(tagKey)) != "" && sets(digestKey) == nil {
			return filepath.Base(override.Path)
		}
	}
	return ""
}
