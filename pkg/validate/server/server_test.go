package server

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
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

// A strategy that lacks an option of its kind's declarative validation refuses every object.
func TestEveryKindIsSetUpInFull(t *testing.T) {
	for _, minor := range []int{25, Newest - 3, Newest} {
		for _, version := range Versions() {
			kind := BuiltIn(version.GroupVersionKind)
			if kind == nil || !version.ServedBy(minor) {
				continue
			}
			object := fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"name": "a"}, "spec": {}}`, version.GroupVersion(), version.Kind)
			answer, err := kind.Create(minor, object)
			if err != nil {
				t.Fatal(err)
			}
			refused, err := kind.Update(minor, object, object)
			if err != nil && !errors.Is(err, ErrOtherVersion) {
				t.Fatal(err)
			}
			for _, fault := range append(answer.Invalid, refused...) {
				if fault.Type == field.ErrorTypeInternal || version.Kind == "Node" {
					t.Errorf("%s at 1.%d: %v", version.GroupVersionKind, minor, fault)
				}
			}
		}
	}
}
