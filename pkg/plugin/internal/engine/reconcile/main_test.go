package reconcile_test

import (
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}
