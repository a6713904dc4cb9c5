package server

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestNewestIsTheMinorInGoMod(t *testing.T) {
	requirements, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(requirements), fmt.Sprintf("k8s.io/kubernetes v1.%d.", Newest)) {
		t.Errorf("go.mod does not require Kubernetes 1.%d; see docs/contributing.md for the steps of an upgrade", Newest)
	}
}
