package validate

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

func read(t testing.TB, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Read("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func readFile(t testing.TB, name string) []manifest.Object {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return read(t, string(data))
}

func run(t testing.TB, in inventory.Input, objects ...manifest.Object) check.Result {
	t.Helper()
	in.Units = []inventory.Unit{{Name: "app", Objects: objects, Deployment: inventory.Deployment{Dirs: []string{"app", "rendered/app"}}}}
	result, err := Checker{}.Check(t.Context(), inventory.New(in), nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// lines gives each finding as "level at path: problem | help", and each missing fact.
func lines(result check.Result) (all []string) {
	for _, f := range result.Findings {
		_, problem, _ := strings.Cut(f.Message, ": ")
		all = append(all, fmt.Sprintf("%s at %s: %s | %s", f.Level, f.Path, problem, f.Help))
	}
	for _, u := range result.Undecided {
		all = append(all, "needs "+u.Fact)
	}
	return all
}

// levels gives the first words of the lines, without repeats.
func levels(result check.Result) string {
	var words []string
	for _, line := range lines(result) {
		words = append(words, strings.Fields(line)[0])
	}
	return strings.Join(slices.Compact(words), " ")
}

func pod(container, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, %s}], %s}}`, container, spec)
}

const (
	webhook = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a},
		webhooks: [{name: a.example.com, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}, %s}]}`
	notes = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: notes.example.org},
		spec: {group: example.org, scope: Namespaced, names: {kind: Note, plural: notes},
		versions: [{name: v1, served: true, storage: true, %s schema: {openAPIV3Schema: {type: object, %s}}}]}}`
)

func TestWording(t *testing.T) {
	const (
		container = "spec.containers[0]"
		schema    = "spec.versions[0].schema.openAPIV3Schema"
		column    = "spec.versions[0].additionalPrinterColumns[0].jsonPath"
	)
	in := inventory.Input{Context: readFile(t, "definitions.yaml")}
	for name, c := range map[string]struct{ object, want string }{
		"misspelt": {pod("livenesProbe: {}", ""),
			`error at ` + container + `.livenesProbe: there is no field ` + container + `.livenesProbe | did you mean "livenessProbe"?`},
		"too deep": {pod("securityContext: {fsGroup: 1}", ""),
			`error at ` + container + `.securityContext.fsGroup: there is no field ` + container + `.securityContext.fsGroup | "fsGroup" belongs under spec.securityContext; check the indentation`},
		"too shallow": {pod("limits: {}", ""),
			`error at ` + container + `.limits: there is no field ` + container + `.limits | "limits" belongs under ` + container + `.resources; check the indentation`},
		"quantity": {pod("resources: {limits: {memory: 1GB}}", ""),
			`error at ` + container + `.resources.limits.memory: ` + container + `.resources.limits.memory must be a quantity, such as 500m, 512Mi or 1G, but is "1GB" | correct the field`},
		"huge exponent": {pod(`resources: {limits: {cpu: "1e-999999999"}}`, ""),
			`error at ` + container + `.resources.limits.cpu: ` + container + `.resources.limits.cpu must be a quantity, such as 500m, 512Mi or 1G, but is "1e-999999999" | correct the field`},
		"unquoted": {pod(`env: [{name: A, value: a}, {name: B, value: 1}]`, ""),
			`error at ` + container + `.env[1].value: ` + container + `.env[1].value must be a string, but is 1 | put the value in quotes`},
		"choice": {pod("imagePullPolicy: always", ""),
			`error at ` + container + `.imagePullPolicy: ` + container + `.imagePullPolicy cannot be "always" | did you mean "Always"?`},
		"mount": {pod("volumeMounts: [{name: cahce, mountPath: /a}]", "volumes: [{name: cache}]"),
			`error at ` + container + `.volumeMounts[0].name: ` + container + `.volumeMounts[0].name names no volume of the pod: "cahce" | did you mean "cache"?`},
		"an invalid volume is not also missing": {pod("volumeMounts: [{name: a, mountPath: /a}]", "volumes: [{name: a, nfs: {path: /}}]"),
			`error at spec.volumes[0].nfs: spec.volumes[0].nfs.server is required | add the field`},
		"a port is not also its default target": {`{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 70000}]}}`,
			`error at spec.ports[0].port: spec.ports[0].port must be between 1 and 65535, inclusive, but is 70000 | correct the field`},
		"no selector": {`{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a, image: a}]}}}}`,
			`error at spec: spec.selector is required | add the field`},
		"label with dots": {`{apiVersion: example.org/v1, kind: Any, metadata: {name: a, labels: {a.b/c: ` + strings.Repeat("x", 64) + `}}}`,
			`error at metadata.labels.a.b/c: metadata.labels.a.b/c must be no more than 63 bytes, but is "` + strings.Repeat("x", 64) + `" | correct the field`},
		"name": {`{apiVersion: v1, kind: ServiceAccount, metadata: {name: A}}`,
			`error at metadata.name: metadata.name cannot be "A": a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character | correct the field`},
		"CRD's field": {`{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}, spec: {size: 1, topics: a}}`,
			`error at spec.topics: there is no field spec.topics | did you mean "topic"?`},
		"CRD's type": {`{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}, spec: {size: "1"}}`,
			`error at spec.size: spec.size must be of type integer, but is "1" | correct the field`},
		"CRD's rule": {`{apiVersion: example.com/v1, kind: Pool, metadata: {name: a}, spec: {min: 8}}`,
			`error at spec: spec is invalid: min is above max | correct the field`},
		"maker's field": {`{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: a}, spec: {tls: {terminaton: edge}}}`,
			`warning at spec.tls.terminaton: there is no field spec.tls.terminaton | did you mean "termination"?`},
		"CRD's scale": {`{apiVersion: example.com/v1, kind: Pool, metadata: {name: a}, spec: {min: -1}}`,
			`error at spec.min: spec.min must be a whole number from 0 to 2147483647, but is -1 | correct the field`},
		"no URL holds the name": {`{apiVersion: example.org/v1, kind: Any, metadata: {name: a/b}}`,
			`error at metadata.name: metadata.name may not contain '/', but is "a/b" | correct the field`},
		"webhook's field": {fmt.Sprintf(webhook, ""), `error at webhooks[0]: webhooks[0].sideEffects is required: must specify one of None, NoneOnDryRun | add the field`},
		"webhook's choice": {fmt.Sprintf(webhook, "sideEffects: None, failurePolicy: ignore"),
			`error at webhooks[0].failurePolicy: webhooks[0].failurePolicy cannot be "ignore" | did you mean "Ignore"?`},
		"webhook's expression": {fmt.Sprintf(webhook, "sideEffects: None, matchConditions: [{name: a, expression: objet.a}]"),
			`error at webhooks[0].matchConditions[0].expression: webhooks[0].matchConditions[0].expression cannot be "objet.a": ` +
				`compilation failed: ERROR: <input>:1:1: undeclared reference to 'objet' (in container '') | correct the field`},
		"large CRD": {fmt.Sprintf(notes, "", "description: "+strings.Repeat("x", 20<<10)+", properties: {a: {type: array}}"),
			`error at ` + schema + `.properties.a: ` + schema + `.properties.a.items is required: must be specified | add the field`},
		"CRD's column": {fmt.Sprintf(notes, "additionalPrinterColumns: [{name: A, type: string, jsonPath: a}],", ""),
			`error at ` + column + `: ` + column + ` must be a simple json path starting with ., but is "a" | correct the field`},
		"Application's field": {`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {syncPolicy: {automatd: {}}}}`,
			`warning at spec.syncPolicy.automatd: there is no field spec.syncPolicy.automatd | did you mean "automated"?`},
		"ApplicationSet's field": {`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a},
			spec: {generators: [{list: {elements: [{any: 1}]}}], template: {spec: {sources: [{targetRevison: "{{any}}"}]}}}}`,
			`warning at spec.template.spec.sources[0].targetRevison: there is no field spec.template.spec.sources[0].targetRevison | did you mean "targetRevision"?`},
		"AppProject's type": {`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: a}, spec: {sourceRepos: "*"}}`,
			`warning at spec.sourceRepos: spec.sourceRepos must be a list, but is "*" | correct the field`},
		"kind":  {`{apiVersion: batch/v1, kind: Cronjob, metadata: {name: a}}`, `error at kind: there is no Cronjob in batch/v1 | did you mean "CronJob"?`},
		"group": {`{apiVersion: app/v1, kind: Deployment, metadata: {name: a}}`, `error at apiVersion: there is no Deployment in app/v1 | use apps/v1`},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff([]string{c.want}, lines(run(t, in, read(t, c.object)...))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNoFindingShowsASecret(t *testing.T) {
	for _, fields := range []string{
		`data: {a: "hunter2!"}`, `data: {a: 271828}`, `stringData: {a: [hunter2]}`, `stringData: hunter2`, `password: hunter2`,
		`stringData: {"password: hunter2": ""}`, `type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "~hunter2"}`,
	} {
		result := run(t, inventory.Input{}, read(t, `{apiVersion: v1, kind: Secret, metadata: {name: a}, `+fields+`}`)...)
		if text := fmt.Sprint(result.Findings); len(result.Findings) != 1 || strings.ContainsAny(text, "~") || strings.Contains(text, "hunter2") || strings.Contains(text, "271828") {
			t.Errorf("%s: want one finding with no value, got %s", fields, text)
		}
	}
}

// Whichever value of a valid object is hidden, it stays free of findings.
func TestUnknownValuesCauseNoFinding(t *testing.T) {
	in := inventory.Input{Cluster: inventory.Cluster{Controller: "flux"}, Context: readFile(t, "definitions.yaml")}
	var hidden []manifest.Object
	for _, object := range readFile(t, "objects.yaml") {
		tree, _ := decode.Tree(object.JSON)
		var walk func(path manifest.Path)
		walk = func(path manifest.Path) {
			ways := steps(valueAt(tree, path))
			for _, step := range ways {
				walk(with(path, step))
			}
			for _, value := range []string{"${VALUE}", "ENC[AES256_GCM,data:eA==,iv:eA==,tag:eA==,type:str]"} {
				if len(ways) == 0 && len(path) > 1 {
					changed := object
					changed.JSON, _ = json.Marshal(replaced(tree, path, value))
					changed.Name += " with " + path.String() + " hidden"
					hidden = append(hidden, changed)
				}
			}
		}
		walk(nil)
		hidden = append(hidden, object)
	}
	for _, f := range run(t, in, hidden...).Findings {
		if !strings.Contains(f.Message, "has node port") { // the copies of a Service do share theirs
			t.Errorf("%s: %s", f.Object, f.Message)
		}
	}
}

func TestLevels(t *testing.T) {
	const (
		partial  = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, annotations: {%s}}, spec: {replicas: %d}}`
		digit    = `{apiVersion: v1, kind: Service, metadata: {name: 1a}, spec: {ports: [{port: 80}]}}`
		hostBits = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {egress: [{to: [{ipBlock: {cidr: 192.0.2.1/24}}]}]}}`
		flows    = `{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: a}, spec: {priorityLevelConfiguration: {name: a}}}`
		blank    = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, annotations: {%s}},
			spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: " "}]}}}}`
		argoOwner = "\n---\n" + `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {path: %s}, syncPolicy: {syncOptions: [%s]}}}`
	)
	twice := pod("env: [{name: A}, {name: A}]", "")
	large := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: ` + strings.Repeat("x", 300<<10) + `}}`
	for name, c := range map[string]struct{ version, controller, objects, want string }{
		"a variable hides no other mistake":      {"", "", pod(`ports: [{containerPort: "${PORT}"}], volumeMounts: [{name: a, mountPath: /a}]`, ""), "error needs"},
		"an escaped variable is text":            {"", "", pod(`ports: [{containerPort: "$${PORT}"}]`, ""), "error"},
		"fragment":                               {"", "", fmt.Sprintf(partial, "kustomize.toolkit.fluxcd.io/ssa: Merge", 1), ""},
		"fragment with a wrong value":            {"", "", fmt.Sprintf(partial, "kustomize.toolkit.fluxcd.io/ssa: Merge", -1), "error"},
		"possible fragment":                      {"", "", fmt.Sprintf(partial, "argocd.argoproj.io/sync-options: ServerSideApply=true", 1), "warning"},
		"blank image":                            {"", "", fmt.Sprintf(blank, ""), "error"},
		"blank image with a trigger":             {"", "", fmt.Sprintf(blank, `image.openshift.io/triggers: "[]"`), ""},
		"never sent":                             {"", "", fmt.Sprintf(partial, "argocd.argoproj.io/hook: Skip", -1), ""},
		"the other controller's switch":          {"", "flux", fmt.Sprintf(partial, "argocd.argoproj.io/hook: Skip", 1), "error"},
		"key twice, unknown controller":          {"", "", twice, "needs"},
		"key twice, server-side owner":           {"", "", twice + fmt.Sprintf(argoOwner, "./app", "ServerSideApply=true"), "error"},
		"large, owner in sight":                  {"", "", large + fmt.Sprintf(argoOwner, "rendered/app", ""), "error"},
		"large, another's owner":                 {"", "", large + fmt.Sprintf(argoOwner, "other/app", "ServerSideApply=true"), "warning"},
		"large, replaced":                        {"", "", large + fmt.Sprintf(argoOwner, "app", "Replace=true"), ""},
		"large under Flux":                       {"", "flux", large, ""},
		"relaxed since":                          {"1.34", "", digit, "error"},
		"relaxed":                                {"1.37", "", digit, ""},
		"tightened since":                        {"1.34", "", hostBits, ""},
		"tightened":                              {"1.37", "", hostBits, "error"},
		"tightened, no version":                  {"", "", hostBits, "warning"},
		"field of a newer minor":                 {"1.99", "", pod("novelty: true", ""), "warning"},
		"removed lately, no version":             {"", "", flows, "needs"},
		"a warning hides no error":               {"1.99", "", pod("novelty: true, imagePullPolicy: Always, ports: [{containerPort: 70000}]", ""), "warning error"},
		"a new field may be the missing one":     {"1.99", "", pod("livenessProbe: {novelty: {}}", ""), "warning"},
		"function of a newer minor":              {"1.99", "", fmt.Sprintf(webhook, "sideEffects: None, matchConditions: [{name: a, expression: novelty()}]"), "warning"},
		"a lenient beta":                         {"1.21", "", strings.Replace(fmt.Sprintf(webhook, ""), "/v1", "/v1beta1", 1), "warning"},
		"a beta that may be off":                 {"1.33", "", `{apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: a}}`, "needs"},
		"a beta that is on":                      {"1.29", "", flows, ""},
		"a test hook, which Argo CD never sends": {"", "argocd", fmt.Sprintf(partial, "helm.sh/hook: test", -1), ""},
		"a test hook, which Flux sends":          {"", "flux", fmt.Sprintf(partial, "helm.sh/hook: test", -1), "error"},
		"large, owner's path has a slash":        {"", "", large + fmt.Sprintf(argoOwner, "/app/", ""), "error"},
		"not yet served":                         {"1.25", "", flows, "error"},
	} {
		// Clusters of different minors are judged at once.
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := run(t, inventory.Input{Cluster: inventory.Cluster{Version: c.version, Controller: c.controller}}, read(t, c.objects)...)
			if levels(got) != c.want {
				t.Errorf("want %q, got %q", c.want, lines(got))
			}
		})
	}
}

func TestAnObjectInTheContextIsAPartUnlessGitDeployedItWhole(t *testing.T) {
	class := func(fields string) []manifest.Object {
		return read(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, `+fields+`}`)
	}
	whole := class("provisioner: example.com/disk")
	for name, c := range map[string]struct {
		deployed []manifest.Object
		findings int
	}{"new": {nil, 0}, "was a part": {class("allowVolumeExpansion: false"), 0}, "was whole": {whole, 1}} {
		in := inventory.Input{Context: whole, Previous: []inventory.Unit{{Name: "app", Objects: c.deployed}}, Baseline: true}
		if got := lines(run(t, in, class("allowVolumeExpansion: true")...)); len(got) != c.findings {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhatTheBaselineLackedTooMayBeOnTheLiveObject(t *testing.T) {
	claim := func(annotation, modes, size string) string {
		return `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: a, annotations: {` + annotation + `}},
			spec: {` + modes + ` resources: {requests: {storage: ` + size + `}}}}`
	}
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [{apiGroups: [""], resources: [pods]}]}`
	part, replacing, hook := claim("", "", "1Gi"), claim("argocd.argoproj.io/sync-options: Replace=true", "", "1Gi"), claim("argocd.argoproj.io/hook: Sync", "", "1Gi")
	for name, c := range map[string]struct{ unit, before, after, want string }{
		"new":                          {"app", "", part, "error"},
		"unchanged":                    {"app", part, part, "warning"},
		"grown":                        {"app", part, claim("", "", "2Gi"), "warning"},
		"moved":                        {"other", part, part, "warning"},
		"dropped":                      {"app", claim("", "accessModes: [ReadWriteOnce],", "1Gi"), part, "error"},
		"another field dropped":        {"app", part, strings.Replace(part, "storage: 1Gi", "", 1), "warning error"},
		"a wrong value too":            {"app", part, claim("", "volumeMode: Disk,", "1Gi"), "warning error"},
		"never sent before":            {"app", claim("argocd.argoproj.io/hook: Skip", "", "1Gi"), part, "error"},
		"never sent, and moved":        {"other", claim("argocd.argoproj.io/hook: Skip", "", "1Gi"), part, "error"},
		"replaced":                     {"app", replacing, replacing, "error"},
		"recreated":                    {"app", hook, hook, "error"},
		"in a list that is sent whole": {"app", role, role, "error"},
	} {
		in := inventory.Input{Previous: []inventory.Unit{{Name: c.unit, Objects: read(t, c.before)}}, Baseline: true}
		if got := run(t, in, read(t, c.after)...); levels(got) != c.want {
			t.Errorf("%s: want %q, got %q", name, c.want, lines(got))
		}
	}
}

func TestTheOwnerDecidesTheManner(t *testing.T) {
	twice := read(t, pod("env: [{name: A}, {name: A}]", ""))
	const release = "helm.toolkit.fluxcd.io/v2, kind: HelmRelease"
	for owner, want := range map[string]string{
		"kustomize.toolkit.fluxcd.io/v1, kind: Kustomization": "error",
		release: "needs",
		release + ", spec: {upgrade: {serverSideApply: enabled}}":                                            "error",
		release + ", spec: {install: {serverSideApply: false}}":                                              "",
		"argoproj.io/v1alpha1, kind: Application":                                                            "",
		"argoproj.io/v1alpha1, kind: Application, spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}": "error",
	} {
		unit := inventory.Unit{Name: "app", Objects: twice}
		unit.Owners = []inventory.Owner{{Object: read(t, `{metadata: {name: a}, apiVersion: `+owner+`}`)[0]}}
		in := inventory.Input{Cluster: inventory.Cluster{Controller: "flux"}, Units: []inventory.Unit{unit}}
		if result, err := (Checker{}).Check(t.Context(), inventory.New(in), nil); err != nil || levels(result) != want {
			t.Errorf("%s: got %q, %v", owner, lines(result), err)
		}
	}
}

func TestAMistakeInATemplateIsReportedOnlyOnItsSet(t *testing.T) {
	const format = `{apiVersion: argoproj.io/v1alpha1, kind: %s, metadata: {name: a}, spec: {%s}}`
	set := read(t, fmt.Sprintf(format, "ApplicationSet", `template: {spec: {projet: a}}, templatePatch: "spec: {infos: []}"`))
	made := inventory.Unit{Name: "made", Objects: read(t, fmt.Sprintf(format, "Application", "projet: a, infos: []"))}
	made.Owners = []inventory.Owner{{Object: set[0]}}
	result, err := Checker{}.Check(t.Context(), inventory.New(inventory.Input{Units: []inventory.Unit{{Name: "app", Objects: set}, made}}), nil)
	var got []string
	for _, f := range result.Findings {
		got = append(got, f.Path.String())
	}
	if err != nil || !slices.Equal(got, []string{"spec.template.spec.projet", "spec.infos"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRepairsOnlyWhereTheMeaningStays(t *testing.T) {
	for object, want := range map[string]string{
		`policy/v1beta1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {matchLabels: {a: b}}}`:                                          `"policy/v1"`,
		`policy/v1beta1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {}}`:                                                             "", // no pod then, every pod now
		`autoscaling/v2beta2, kind: HorizontalPodAutoscaler, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}`: `"autoscaling/v2"`,
		`networking.k8s.io/v1beta1, kind: Ingress, spec: {backend: {serviceName: a, servicePort: 80}}`:                                                 "",
		`policy/v1beta1, kind: PodSecurityPolicy`: "",
	} {
		findings := run(t, inventory.Input{}, read(t, `{metadata: {name: a}, apiVersion: `+object+`}`)...).Findings
		if len(findings) != 1 || findings[0].Rule != "removed-api" {
			t.Fatalf("%s: got %v", object, findings)
		}
		got := ""
		for _, operation := range findings[0].Repair {
			got += string(operation.Value)
		}
		if got != want {
			t.Errorf("%s: the repair is %q, want %q", object, got, want)
		}
	}
}

func TestTheMostTrustedDefinitionJudges(t *testing.T) {
	definition := func(field string) []manifest.Object {
		return read(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: notes.example.com},
			spec: {group: example.com, scope: Namespaced, names: {kind: Note, plural: notes}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, properties: {`+field+`: {type: string}}}}}]}}`)
	}
	note := read(t, `{apiVersion: example.com/v1, kind: Note, metadata: {name: a}, text: a}`)
	for name, c := range map[string]struct {
		deployed, context, schemas []manifest.Object
		findings, schemaless       int
	}{
		"none":                  {schemaless: 1},
		"schemas":               {schemas: definition("other"), findings: 1},
		"context over schemas":  {context: definition("text"), schemas: definition("other")},
		"deployed over context": {deployed: definition("other"), context: definition("text"), findings: 1},
	} {
		result := run(t, inventory.Input{Context: c.context, Schemas: inventory.Schemas{CRDs: c.schemas}}, slices.Concat(note, c.deployed)...)
		if len(result.Findings) != c.findings || len(result.Schemaless) != c.schemaless {
			t.Errorf("%s: got %q, and %d objects with no schema", name, lines(result), len(result.Schemaless))
		}
	}
}

func TestJSONSchemas(t *testing.T) {
	const schema = `{"type": "object", "additionalProperties": false, "properties": {"spec": {
		"type": "object", "additionalProperties": false, "required": ["size", "mode"], "properties": {
			"size": {"type": "integer"}, "mode": {"type": "string", "default": "Fast", "enum": ["Fast", "Safe"]},
			"extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "additionalProperties": false, "properties": {"a": {}}},
			"every": {"type": "string", "format": "duration"}}}}}`
	for _, file := range []string{"schemas/example.com/queue_v1.json", "schemas/v1.33.0-strict/queue-example-v1.json", "queue_v1.json"} {
		in := inventory.Input{Schemas: inventory.Schemas{JSON: []inventory.SchemaFile{{Name: file, Content: []byte(schema)}}}}
		for spec, want := range map[string][]string{
			`size: 1, every: 5m`:     nil,
			`size: 1, extra: {b: 1}`: nil,
			`size: 1, every: null`:   nil,
			`size: "${SIZE}"`:        {"needs variables"},
			`mode: Safe`:             {"error at spec: spec.size is required | add the field"},
			`size: 1, mode: Slow`:    {`error at spec.mode: spec.mode cannot be "Slow" | use one of: Fast, Safe`},
			`size: 1, modes: Quick`:  {`error at spec.modes: there is no field spec.modes | did you mean "mode"?`},
		} {
			got := lines(run(t, in, read(t, `{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}, spec: {`+spec+`}}`)...))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", file, spec, diff)
			}
		}
	}
}

func TestASchemaReachesNoOtherFile(t *testing.T) {
	other := t.TempDir() + "/other.json"
	if err := os.WriteFile(other, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Checker{}.Check(t.Context(), inventory.New(inventory.Input{
		Units:   []inventory.Unit{{Name: "app", Objects: read(t, `{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}}`)}},
		Schemas: inventory.Schemas{JSON: []inventory.SchemaFile{{Name: "queue_v1.json", Content: fmt.Appendf(nil, `{"$ref": "file://%s"}`, other)}}},
	}), nil)
	if err == nil || !strings.Contains(err.Error(), "queue_v1.json") {
		t.Errorf("want an error that names the schema, got %v", err)
	}
}

func TestAVariableInAWarnLabelLeavesPodSecurityOn(t *testing.T) {
	labels := map[string]string{"pod-security.kubernetes.io/enforce": "baseline", "pod-security.kubernetes.io/warn": "${LEVEL}"}
	if violations, err := PodSecurity("", labels, []byte(`{"spec": {"hostPID": true}}`)); err != nil || len(violations) != 1 {
		t.Errorf("got %v, %v", violations, err)
	}
}

func TestMisspeltKindOfAKnownGroup(t *testing.T) {
	for object, want := range map[string]string{
		"kustomize.toolkit.fluxcd.io/v1, kind: KUSTOMIZATION": `did you mean "Kustomization"?`,
		"helm.toolkit.fluxcd.io/v2, kind: HelmRelase":         `did you mean "HelmRelease"?`,
		"argoproj.io/v1alpha1, kind: Applicatin":              `did you mean "Application"?`,
		"network.k8s.io/v1, kind: Ingress":                    "use networking.k8s.io/v1",
		"config.openshift.io/v1beta1, kind: Ingress":          "",
		"argoproj.io/v1alpha1, kind: Rollout":                 "",
		"gateway.networking.k8s.io/v1alpha2, kind: UDPRoute":  "",
		"helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease":   "",
	} {
		var got string
		for _, f := range run(t, inventory.Input{}, read(t, "{apiVersion: "+object+", metadata: {name: a}}")...).Findings {
			got += f.Help
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", object, got, want)
		}
	}
}

func TestMemoryKeepsOnlyWhatStillPasses(t *testing.T) {
	objects := read(t, pod("env: [{name: A}, {name: A}]", "")+"\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: B}}")
	var passes []Pass
	// Only server-side apply refuses the repeated variable. The ConfigMap's name never passes.
	for _, step := range []struct {
		controller       string
		findings, passes int
	}{{"argocd", 1, 1}, {"argocd", 1, 1}, {"flux", 2, 0}} {
		in := inventory.Input{Cluster: inventory.Cluster{Controller: step.controller}, Units: []inventory.Unit{{Name: "app", Objects: objects}}}
		memory := Remember(passes)
		result, err := Checker{Memory: memory}.Check(t.Context(), inventory.New(in), nil)
		if passes = memory.Passes(); err != nil || len(result.Findings) != step.findings || len(passes) != step.passes {
			t.Errorf("%s: %d passes, %v, %v", step.controller, len(passes), lines(result), err)
		}
	}
}
