package render

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestOverwrites(t *testing.T) {
	const addTeam = "{op: add, path: /metadata/annotations, value: {team: shop}}"
	quoted := func(operations string) string {
		return strconv.Quote("- " + strings.ReplaceAll(operations, ", {op", "\n- {op"))
	}
	inline := func(patches ...string) string {
		text := "patches:"
		for _, operations := range patches {
			text += "\n- {target: {name: a}, patch: " + quoted(operations) + "}"
		}
		return text
	}
	for name, test := range map[string]struct{ entries, want string }{
		"inline":           {inline(addTeam), "patches[0] {/metadata/annotations Task a [role]}"},
		"in a file":        {"patchesJson6902: [{target: {name: a}, path: add.yaml}]", "patchesJson6902[0] {/metadata/annotations Task a [role]}"},
		"in the old field": {"patchesJson6902: [{target: {name: a}, patch: " + quoted(addTeam) + "}]", "patchesJson6902[0] {/metadata/annotations Task a [role]}"},
		"a Secret":         {"patches: [{target: {kind: Secret}, patch: '- {op: add, path: /data, value: {b: eA==}}'}]", "patches[0] {/data Secret s []}"},
		"through a list":   {inline("{op: add, path: /spec/steps/0/a~1b, value: {m: 1}}"), "patches[0] {/spec/steps/0/a~1b Task a [k l]}"},
		"made to be filled": {
			inline("{op: add, path: /metadata/annotations, value: {}}, {op: add, path: /metadata/annotations/team, value: shop}"),
			"patches[0] {/metadata/annotations Task a [role]}",
		},
		"only the later of two": {
			inline("{op: add, path: /spec/new, value: {a: 1}}", "{op: add, path: /spec/new, value: {b: 1}}"),
			"patches[1] {/spec/new Task a [a]}",
		},
		"Kustomize's own annotations": {"patches: [{target: {kind: Secret}, path: add.yaml}]", ""},
		"replace":                     {inline(strings.Replace(addTeam, "add", "replace", 1)), ""},
		"removed first":               {inline("{op: remove, path: /metadata/annotations}, " + addTeam), ""},
		"all restated":                {inline("{op: add, path: /metadata/annotations, value: {role: writer, team: shop}}"), ""},
		"a cut":                       {inline("{op: add, path: /spec/steps/0/a~1b, value: {k: 2}}"), ""},
		"emptied":                     {inline("{op: add, path: /spec, value: {}}"), ""},
		"inserted":                    {inline("{op: add, path: /spec/steps/0, value: {m: 1}}, {op: add, path: /spec/steps/0/a~1b, value: {m: 1}}"), ""},
		"over a list":                 {inline("{op: add, path: /spec/steps, value: {m: 1}}"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := files{
				top:            "resources: [all.yaml]\n" + test.entries + "\n",
				"app/add.yaml": "- " + addTeam + "\n",
				"app/all.yaml": "{apiVersion: example.com/v1, kind: Task, metadata: {name: a, annotations: {role: reader}}, spec: {steps: [{a/b: {k: 1, l: 1}}]}}\n" +
					"---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: eA==}}\n",
			}
			var got []string
			for _, target := range f.build(t, Options{}).Targets {
				if target.Overwrite != nil {
					got = append(got, fmt.Sprint(target.Path, " ", *target.Overwrite))
				}
			}
			same(t, test.want, strings.Join(got, "; "))
		})
	}
}
