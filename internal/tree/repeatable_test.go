package tree_test

import (
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func TestCheckRepeatable(t *testing.T) {
	build := func(text string) []manifest.Object {
		objects, err := manifest.Read("build", []byte("{apiVersion: v1, kind: Service, metadata: {name: steady}}\n---\n"+text))
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	pod := func(name, spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: " + spec + "}"
	}
	for name, test := range map[string]struct{ first, second, want string }{
		"equal":        {pod("a", "{x: 1}"), pod("a", "{x: 1}"), ""},
		"a value":      {pod("a", "{args: [x, random1]}"), pod("a", "{args: [x, random2]}"), "Pod a: spec.args[1]\n"},
		"a key":        {pod("a", "{random1: x}"), pod("a", "{random2: x}"), "Pod a: spec\n"},
		"a name":       {pod("a", "{}"), pod("b", "{}"), "Pod a: its name"},
		"a new object": {"", pod("b", "{}"), "Pod b: whether it exists"},
	} {
		got := ""
		if err := tree.CheckRepeatable("app", build(test.first), build(test.second)); err != nil {
			got = err.Error()
		}
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) || strings.Contains(got, "random1") || strings.Contains(got, "steady") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
