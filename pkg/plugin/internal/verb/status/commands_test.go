package status

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestManyNamespacesGetFewCommands(t *testing.T) {
	var items []Item
	for i := range 10 {
		items = append(items, Item{
			Target: cluster.Deployments.Ref(fmt.Sprint("ns", i), "web"),
			Data:   Data{actions: []action{rollOut, {verb: "undo", flags: "--wait"}}},
		})
	}
	commands, more := Commands(items, cluster.Selection{AllNamespaces: true})
	var got []string
	for _, command := range commands {
		got = append(got, command.Line())
	}
	want := []string{
		"kubectl deploy rollout-latest --all -A",
		"kubectl deploy undo deployment/web -n ns0 --wait",
		"kubectl deploy undo deployment/web -n ns1 --wait",
		"kubectl deploy undo deployment/web -n ns2 --wait",
	}
	if !slices.Equal(got, want) || more != 7 {
		t.Errorf("got %q, and %d more", got, more)
	}
}
