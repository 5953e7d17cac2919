package e2e

import (
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
)

// fluxReconcile FILE OBJECT... is a stand-in for Flux's kustomize-controller. As that does, it takes
// over the fields of every manager named kubectl*, and then applies the file with force, which drops them.
func fluxReconcile(ts *testscript.TestScript, _ bool, args []string) {
	const flux = "kustomize-controller"
	for _, name := range args[1:] {
		mustKubectl(ts, "get", name, "-o", "json", "--show-managed-fields")
		var object unstructured.Unstructured
		ts.Check(object.UnmarshalJSON([]byte(ts.ReadFile("stdout"))))
		managers := sets.New[string]()
		for _, entry := range object.GetManagedFields() {
			if strings.HasPrefix(entry.Manager, "kubectl") {
				managers.Insert(entry.Manager)
			}
		}
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(&object, managers, flux)
		ts.Check(err)
		if patch != nil {
			mustKubectl(ts, "patch", name, "--type=json", "-p", string(patch))
		}
	}
	apply(ts, false, []string{args[0], "--server-side", "--force-conflicts", "--field-manager=" + flux})
}
