package bump

import (
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// markdown returns the body of a pull request: a row for each distinct move, and then what needs a look.
func markdown(results []Result) string {
	var moves []Image
	places := map[Image][]string{}
	var problems []string
	for _, result := range results {
		for _, i := range result.Data.Images {
			if !i.moves() || len(result.Applied) == 0 {
				continue
			}
			move := Image{Current: i.Current, Latest: i.Latest, Compare: i.Compare}
			if places[move] == nil {
				moves = append(moves, move)
			}
			places[move] = append(places[move], render.AsCode(fmt.Sprintf("%s:%d", result.Target.Name, i.Line)))
		}
		for _, finding := range result.Findings {
			if finding.Severity != reconcile.SeverityNote {
				problems = append(problems, "- "+render.AsCode(render.ShortenDigests(finding.Message))+"\n")
			}
		}
	}
	var body strings.Builder
	if len(moves) == 0 {
		body.WriteString("No image changes.\n")
	} else {
		body.WriteString("| Image | From | To | Where | Changes |\n| --- | --- | --- | --- | --- |\n")
	}
	for _, move := range moves {
		ref, _ := image.Parse(move.Current)
		from, to := move.versions(false)
		link := ""
		if move.Compare != "" {
			link = "[compare](" + move.Compare + ")" // It is made of checked parts only.
		}
		fmt.Fprintf(&body, "| %s | %s | %s | %s | %s |\n",
			render.AsCode(ref.Repository), render.AsCode(from), render.AsCode(to), reconcile.Some(places[move]), link)
	}
	if len(problems) > 0 {
		body.WriteString("\nThese need a look:\n\n" + strings.Join(problems, ""))
	}
	return body.String()
}
