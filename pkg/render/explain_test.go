package render

import (
	"errors"
	"maps"
	"strings"
	"testing"
)

// Each case has a Secret in reach of the fault, and files.fails looks for its value.
func TestErrorsNameThePlaceAndNoValue(t *testing.T) {
	const (
		resources = "resources: [s.yaml, a.yaml]\n"
		fromData  = "source: {kind: Secret, fieldPath: stringData.password"
	)
	jsonPatch := func(op string) string {
		return resources + "patches:\n- {path: p.yaml}\n- target: {kind: Secret}\n  patch: '[" + op + "]'\n"
	}
	for want, changed := range map[string]files{
		top + ": is empty":                                         {top: "# nothing"},
		top + ": builds no objects":                                {top: "resources: []"},
		top + ":1: a kustomization must be a map":                  {top: marker},
		top + ":2: unknown key resource;":                          {top: "namePrefix: a\nresource: [a.yaml]"},
		top + ":1: unknown key;":                                   {top: "secretGenerator: [{name: a," + marker + "}]"},
		top + ":1: secretGenerator.literals holds a value":         {top: "secretGenerator: [{name: a, literals: [{a: " + marker + "}]}]"},
		top + ":1: kind should be":                                 {top: "kind: Other\n" + resources},
		top + ":3: gone.yaml does not exist":                       {top: "resources:\n- a.yaml\n- gone.yaml"},
		top + ":1: app/d has no kustomization.yaml":                {top: "resources: [d]", "app/d/x": ""},
		top + ":1: a.yaml is a file":                               {top: "components: [a.yaml]"},
		top + ":1: Kustomize refuses a..b":                         {top: "resources: [a..b]", "app/a..b/kustomization.yaml": resources},
		"app/d/kustomization.yaml:1: is a Component":               {top: "resources: [d]", "app/d/kustomization.yaml": "kind: Component\n" + resources},
		"app/d/kustomization.yaml:1: is not a Component":           {top: "components: [d]", "app/d/kustomization.yaml": resources},
		"app/a.yaml:5: invalid YAML":                               {"app/a.yaml": configMap("a") + "x: " + marker + ": y"},
		"app/a.yaml:1: this document has no kind":                  {"app/a.yaml": "password: " + marker},
		"app/a.yaml:1: this document is a list":                    {"app/a.yaml": "- " + marker},
		"app/a.yaml:1: this object has no metadata.name":           {"app/a.yaml": "kind: Secret\nmetadata: {annotations: {a: " + marker + "}}"},
		"app/a.yaml: Secret a: this object has no apiVersion":      {"app/a.yaml": "kind: Secret\nmetadata: {name: a}"},
		"app/s.yaml:5: a key is not text":                          {"app/s.yaml": secret + "data: {9000: " + marker + "}"},
		"app/s.yaml:5: a value is not a valid !!int":               {"app/s.yaml": secret + "data: {a: !!int " + marker + "}"},
		"app/a.yaml: Secret s is defined twice":                    {"app/a.yaml": secret},
		"app/a.yaml: a line starts with ---":                       {"app/a.yaml": configMap("a") + "x: 'a\n----" + marker + "\n'"},
		"app/a.yaml: an alias names an anchor of another":          {"app/a.yaml": configMap("&"+marker+" a") + "---\n" + configMap("b") + "x: *" + marker},
		top + ":2: line 5 of the inline YAML: invalid":             {top: resources + "patches: [{patch: \"" + strings.ReplaceAll(secret, "\n", `\n`) + "x: " + marker + ": y\"}]"},
		top + ":2: a patch needs either":                           {top: resources + "patches: [{path: p.yaml, patch: " + marker + "}]"},
		top + ":2: this entry does not exist":                      {top: resources + "patchesStrategicMerge: ['password: " + marker + "']"},
		top + ":4: the patch cannot replace /a/b":                  {top: jsonPatch(`{"op": "replace", "path": "/a/b", "value": "` + marker + `"}`)},
		top + ":4: the patch's test of /kind fails":                {top: jsonPatch(`{"op": "test", "path": "/kind", "value": "` + marker + `"}`)},
		top + ":4: an operation of the JSON patch":                 {top: jsonPatch(`{"op": "` + marker + `"}`)},
		top + ":4: this is neither":                                {top: jsonPatch(marker)},
		top + ":1: a literal of this generator":                    {top: "secretGenerator: [{name: a, literals: [" + marker + "]}]"},
		top + ":1: the file for the key password does not exist":   {top: "secretGenerator: [{name: a, files: [password=" + marker + "]}]"},
		top + ":1: this entry does not exist":                      {top: "secretGenerator: [{name: a, envs: [password=" + marker + "]}]"},
		top + ":1: the generator a sets one key twice":             {top: "secretGenerator: [{name: a, envs: [e]}]", "app/e": marker + "\n" + marker},
		"app/e:2: is not UTF-8":                                    {top: "secretGenerator: [{name: a, envs: [e]}]", "app/e": "A=1\nB=\xff" + marker},
		top + ":2: s already exists":                               {top: resources + "secretGenerator: [{name: s, literals: [a=" + marker + "]}]"},
		top + ":2: the generator finds no t":                       {top: resources + "secretGenerator: [{name: t, behavior: merge, literals: [a=" + marker + "]}]"},
		top + ":2: replicas names nobody":                          {top: resources + "replicas: [{name: nobody, count: 1}]"},
		top + ":2: the var V names no object":                      {top: resources + "vars: [{name: V, objref: {apiVersion: v1, kind: Pod, name: x}}]"},
		top + ":2: the replacement's options.index":                {top: resources + "replacements: [{" + fromData + ", options: {delimiter: x, index: 5}}, targets: [{select: {}}]}]"},
		top + ":2: the replacement's source Pod of any name":       {top: resources + "replacements: [{source: {kind: Pod}, targets: [{select: {}}]}]"},
		top + ":2: the replacement's target has no a.b":            {top: resources + "replacements: [{" + fromData + "}, targets: [{select: {}, fieldPaths: [a.b]}]}]"},
		top + ":2: Kustomize crashes":                              {top: resources + "replacements: [{" + fromData + "}, targets: [null]}]"},
		top + ":2: Kustomize fails: replacements must specify":     {top: resources + "replacements: [{" + fromData + "}}]"},
		"app/c.yaml: Kustomize fails: unknown field nameReferenze": {top: resources + "configurations: [c.yaml]", "app/c.yaml": "nameReferenze: []"},
		"app/p.yaml: the patch matches no single object: it is for Secret n/t; correct its kind, name and namespace (listed at " + top + ":2)": {
			top: resources + "patches: [{path: p.yaml}]", "app/p.yaml": strings.Replace(secret, "name: s", "name: t, namespace: n", 1),
		},
		"app/p.yaml: a field is a map, a list": {
			top: resources + "components: [c]", "app/p.yaml": strings.Replace(secret, "{password: "+marker+"}", "["+marker+"]", 1),
			"app/c/kustomization.yaml": "kind: Component\npatches: [{path: ../p.yaml}]",
		},
		"app/a.yaml: Kustomize crashes": {
			top:          "namespace: x\n" + resources,
			"app/a.yaml": "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, subjects: [{kind: ServiceAccount, name: 'a,b'}, null]}",
		},
		top + ":3: Kustomize crashes": { // through log.Fatal
			top:          resources + "configMapGenerator:\n- {name: a, behavior: merge, literals: [b=c]}",
			"app/a.yaml": configMap("a") + "data: {'': " + marker + "}",
		},
		top + ":2: a replacement or var puts text": {
			top:          resources + "replacements: [{" + fromData + "}, targets: [{select: {name: a}, fieldPaths: [size]}]}]",
			"app/a.yaml": configMap("a") + "size: 1",
		},
		"the var V is defined twice": {
			top: resources + "vars: [&v {name: V, objref: {apiVersion: v1, kind: Secret, name: s}}, *v]",
		},
		top + ": sortOptions.order must be":            {top: resources + "sortOptions: {order: other}"},
		top + ": Kustomize does not hold this version": {top: resources + "openapi: {version: v0}"},
		"app/a.yaml: crds takes OpenAPI definitions":   {top: "resources: [s.yaml]\ncrds: [a.yaml]"},
		"app/p.yaml: $patch must be": {
			top: resources + "patches: [{path: p.yaml}]", "app/p.yaml": strings.Replace(secret, "password", "$patch", 1),
		},
		"app/p.yaml: literals holds a value of the wrong type": {
			top: resources + "generators: [p.yaml]", "app/p.yaml": "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: g}, literals: {a: " + marker + "}}",
		},
		top + ":2: the file that openapi names": {top: resources + "openapi: {path: o.json}\npatches: [{path: p.yaml}]", "app/o.json": `{"definitions": 1}`},
	} {
		t.Run(want, func(t *testing.T) {
			f := files{top: resources, "app/s.yaml": secret, "app/p.yaml": secret, "app/a.yaml": configMap("a")}
			maps.Copy(f, changed)
			f.fails(t, Options{}, want)
		})
	}
}

func TestUnknownErrorsShowNoValue(t *testing.T) {
	for _, in := range []input{
		{format: asResources, text: []byte(secret)},
		{format: asResources, text: []byte("{a: &a c3dvcmRmaXNo, data: {b: *a}}")},
		{format: asPatch, text: []byte("[{op: add, value: {a: " + marker + "}}]")},
		{format: asEnv, text: []byte("A=" + marker)},
		{format: asData, text: []byte("user\n" + marker + "\n")},
		{format: asValues, text: []byte("auth: {password: " + marker + "}")},
	} {
		got := explain(errors.New("new fault with "+marker+" or c3dvcmRmaXNo in: {dump}"), []input{in}).Error()
		if want := "Kustomize fails: new fault with *** or *** in;"; !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", in.text, got)
		}
	}
}
