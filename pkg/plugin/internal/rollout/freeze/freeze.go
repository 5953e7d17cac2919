// Package freeze reads and writes the ConfigMap that keeps new images out of a namespace for a while.
package freeze

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	// Name is that of the ConfigMap. A freeze that has ended stays there, and means nothing.
	Name    = "kubectl-deploy-freeze"
	version = "1"
)

// ErrUnreadable is for a ConfigMap whose content makes no sense. It is not taken for the absence of a freeze.
var ErrUnreadable = errors.New("its freeze cannot be understood")

// Freeze says who has frozen a namespace, why, and until when. The zero value is none.
type Freeze struct {
	By     string    `json:"by,omitempty"`
	Reason string    `json:"reason,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// Holds reports whether it has not ended.
func (f Freeze) Holds(now time.Time) bool { return now.Before(f.Until) }

func (f Freeze) String() string {
	text := "until " + f.Until.UTC().Format(time.RFC3339)
	if f.By != "" {
		text += " by " + f.By
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return text
}

// Finding returns the error of a run that the freeze stops.
func (f Freeze) Finding(namespace string) reconcile.Finding {
	return reconcile.Error(code.Frozen, cluster.Ref{}, "namespace %s is frozen %s", namespace, f)
}

// Of decodes a freeze's ConfigMap.
func Of(configMap cluster.Object) (Freeze, error) {
	data, _ := cluster.Decode[map[string]string](configMap, "data") // The server has checked that.
	if strings.TrimSpace(data["version"]) != version {
		return Freeze{}, fmt.Errorf("%w: its version is %q, and not %s", ErrUnreadable, data["version"], version)
	}
	until, err := time.Parse(time.RFC3339, strings.TrimSpace(data["until"]))
	if err != nil {
		return Freeze{}, fmt.Errorf("%w: until is %q, which is no time in RFC 3339", ErrUnreadable, data["until"])
	}
	return Freeze{By: data["by"], Reason: data["reason"], Until: until}, nil
}

// Store writes the freeze to a ConfigMap.
func (f Freeze) Store(configMap cluster.Object) {
	until := f.Until.UTC().Format(time.RFC3339)
	configMap.Set(map[string]string{"version": version, "by": f.By, "reason": f.Reason, "until": until}, "data")
}
