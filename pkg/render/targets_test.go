package render

import (
	"fmt"
	"strings"
	"testing"
)

func TestTargets(t *testing.T) {
	const (
		scale  = `patch: '[{"op": "add", "path": "/spec/replicas", "value": 2}]'`
		remove = `patch: '{$patch: delete, apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}'`
		source = "source: {kind: ConfigMap, name: c}"
	)
	for name, test := range map[string]struct{ entries, want string }{
		"a patch knows the first name and the base's": {
			"namePrefix: own-\npatches:\n- {target: {name: web}, " + scale + "}\n- {target: {name: base-web}, " + scale + "}\n- {target: {kind: Deployment, name: own-base-web}, " + scale + "}",
			"patches[0] true; patches[1] true; patches[2] false apps/v1 Deployment shop/base-web",
		},
		"a deletion matches, and leaves nothing for the next": {
			"patches:\n- {target: {kind: Deployment}, " + remove + "}\n- {target: {name: web}, " + scale + "}",
			"patches[0] true; patches[1] false",
		},
		"a later patch sees this kustomization's labels": {
			"labels: [{pairs: {a: b}}]\npatches:\n- {target: {name: web, labelSelector: a=b, kind: Deployment}, " + scale + "}\npatchesJson6902:\n- {target: {name: web, labelSelector: a=b}, " + scale + "}",
			"patches[0] false apps/v1 Deployment shop/base-web; patchesJson6902[0] true",
		},
		"an image matches even if nothing changes, wherever its container is": {
			"images:\n- {name: a, newName: z}\n- {name: a}\n- {name: job, newTag: '1'}\n- {name: '[bc]', newTag: '1'}",
			"images[0] true; images[1] false b job:1 z; images[2] true; images[3] true",
		},
		"an image in a custom field needs its configuration": {"images: [{name: custom, newTag: '2'}]", "images[0] false a b job:1"},
		"and matches with it":                                {"configurations: [fields.yaml]\nimages: [{name: custom, newName: other}]", "images[0] true"},
		"a replacement's targets are judged one by one": {
			"replacements:\n- {" + source + ", targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.name]}, {select: {kind: Job}}, {select: {kind: Task}, reject: [{name: task}]}]}",
			"replacements[0].targets[0] true; replacements[0].targets[1] false; replacements[0].targets[2] false example.com/v1 Task shop/base-task",
		},
		"a replacement selects a name that an earlier one wrote": {
			"replacements:\n- {sourceValue: x, targets: [{select: {kind: Task}}]}\n- {sourceValue: z, targets: [{select: {name: x}}]}",
			"replacements[0].targets[0] true; replacements[1].targets[0] true",
		},
		"a file of replacements": {"replacements: [{path: copy.yaml}]", "replacements[0] false in app/copy.yaml"},
		"a component":            {"components: [../part]", "images[0] true in part/kustomization.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			f := files{
				top:                       "resources: [../base]\n" + test.entries + "\n",
				"app/fields.yaml":         "images: [{kind: Task, path: spec/image}]\n",
				"app/copy.yaml":           "- {" + source + ", targets: [{select: {kind: Job}}]}\n",
				"part/kustomization.yaml": "kind: Component\nimages: [{name: b, newTag: '3'}]\n",
				"base/kustomization.yaml": "namespace: shop\nnamePrefix: base-\nresources: [all.yaml]\n",
				"base/all.yaml": deployment + "---\n" + configMap("c") +
					"---\n{apiVersion: example.com/v1, kind: Task, metadata: {name: task}, spec: {image: custom, pod: {initContainers: [{image: 'job:1'}]}}}\n",
			}
			var got []string
			for _, target := range f.build(t, Options{}).Targets {
				text := strings.TrimSpace(fmt.Sprint(target.Path, " ", target.Matched, " ", strings.Join(target.Nearest, " ")))
				if target.SharedFile != "" {
					text += " in " + target.SharedFile
				}
				got = append(got, text)
			}
			same(t, test.want, strings.Join(got, "; "))
			f.matchesKustomize(t, Options{})
		})
	}
}
