package fix

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/edit"
)

var sample = []edit.Entry{{List: "patches", Block: "# Why.\n- path: new\n", Flow: `{"path":"new"}`}}

func TestADiffShowsNoSecretValue(t *testing.T) {
	for _, text := range []string{
		"secretGenerator:\n- name: a\n  literals:\n  - password=MARKER\n",
		"secretGenerator:\n- name: a\n  literals:\n  - password=MARKER",
		"patches: []\nsecretGenerator: [{name: a, literals: [password=MARKER]}]\n",
		"patches:\n- patch: |\n    kind: Secret\n    stringData: {password: MARKER}\n",
		"patches:\n- target: {name: login}\n  patch: '[{op: add, path: /data/password, value: MARKER}]'\n",
		"patches:\n- target: {name: login}\n  patch: '{kind: Any, metadata: {name: a}, data: {password: MARKER}}'\n",
		`{"secretGenerator": [{"name": "a", "literals": ["password=MARKER"]}]}`,
	} {
		after, err := edit.Append("kustomization.yaml", []byte(text), sample)
		if err != nil {
			t.Fatal(err)
		}
		diff := Edit{File: "kustomization.yaml", Before: []byte(text), After: after, entries: sample}.Diff()
		if strings.Contains(diff, "MARKER") || !strings.Contains(diff, "new") {
			t.Errorf("the diff of %q is\n%s", text, diff)
		}
	}
}

func TestTextStaysTextInAPatch(t *testing.T) {
	got := blockYAML([]byte(`{"b":"no","a":["1","0755",1,null,"a: b","=","on"]}`))
	want := "b: \"no\"\na:\n  - \"1\"\n  - \"0755\"\n  - 1\n  - null\n  - 'a: b'\n  - =\n  - \"on\""
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
