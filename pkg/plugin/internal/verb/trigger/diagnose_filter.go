package trigger

import (
	"cmp"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
)

const filterStep = "Filter"

func (d *diagnosis) checkFilter() {
	inForce := d.spec.String()
	d.step(filterStep, "", "%s", cmp.Or(inForce, "none"))
	if inForce == "" {
		d.hint(code.NoFilter,
			"it has no filter, so any event that the subscriber replies with comes back to it, up to 255 times")
	}
	for _, pitfall := range d.spec.Pitfalls(d.Ref()) {
		d.report(pitfall)
	}
}
