package trigger

import (
	"cmp"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

func (d *diagnosis) checkStatus() {
	stored := d.stored.Conditions.get(ready)
	if stored.Type == "" {
		d.step("Status", "", "none is stored")
	} else {
		d.step("Status", "", "Ready is stored as %s", stored.Status)
	}
	if d.GetDeletionTimestamp() != nil {
		d.report(reconcile.Warning(code.BeingDeleted, d.Ref(), "it is being deleted"))
	}
	if d.sim == nil {
		d.checkStoredStatus(stored)
		return
	}
	for _, c := range d.stored.Conditions {
		if c.Type != ready && !slices.Contains(ownConditions, c.Type) && c.Severity == "" && !c.isTrue() {
			d.report(reconcile.Warning(code.ForeignCondition, d.Ref(),
				"Ready is held by %s=%s, which this Broker class does not set", c.Type, c.Status).
				WithHint("another controller writes to this Trigger; stop it, and remove the condition"))
		}
	}
	if d.sim.incomplete || d.sim.ignored() {
		d.unknown()
	}
	if d.sim.incomplete || !d.sim.statusDiffers() {
		return
	}
	was := d.stored.SubscriberURI
	now := d.sim.status.SubscriberURI
	computed := d.sim.status.Conditions.get(ready)
	var finding reconcile.Finding
	// broker-filter sends events to the stored address, whatever the conditions say.
	switch {
	case was == "" && now != "":
		finding = reconcile.Error(code.StaleTarget, d.Ref(),
			"its status has no subscriberUri, so its events have nowhere to go")
	case was != now && now != "":
		finding = reconcile.Error(code.StaleTarget, d.Ref(), "its status still sends events to %s, not to %s", was, now)
	case stored.Status != computed.Status:
		finding = reconcile.Warning(code.StaleStatus, d.Ref(), "its status says Ready is %s, where it should say %s",
			cmp.Or(string(stored.Status), "unset"), computed.Status)
	case len(d.sim.unread) == 0:
		finding = reconcile.Warning(code.StaleStatus, d.Ref(), "its status is not what the controller would write now")
	default:
		return
	}
	d.repairable(finding, true, false)
}

// checkStoredStatus is all that can be said of a class whose controller we do not imitate.
func (d *diagnosis) checkStoredStatus(stored condition) {
	switch {
	case stored.Type == "" && d.broker.Exists():
		d.report(reconcile.Error(code.NoController, d.Ref(),
			"it has no status, so nothing reconciles Triggers of class %s", d.broker.class()).
			WithHint("check that class's controller"))
	case stored.Type != "" && !stored.isTrue():
		d.report(reconcile.Error(code.NotReady, d.Ref(), "its controller says that it is not ready: %s", stored.why()).
			WithCommand("kubectl describe %s", d.Ref().Args()))
	case stored.Type != "" && d.stored.ObservedGeneration != d.GetGeneration():
		d.report(reconcile.Warning(code.StaleStatus, d.Ref(), "its status is from before its latest change").
			WithHint("check the controller of its Broker's class"))
	}
}
