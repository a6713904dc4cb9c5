package main

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var edits = flag.Int("edits", 30, "how many edits TestCacheNeverChangesAnAnswer makes for each seed")

func pick[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

func TestTreeEqualsTheBuildAndStaysPut(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	awkward := []string{"a", "A", "a.b", "a-b", "a_b", "a:b", "../a", "con", "é", "É", "=", "no", "0755", "1e3", "x\ny", strings.Repeat("long", 70)}
	documents := map[string]string{}
	for range 150 {
		kind, namespace, name := pick(random, "Widget", "WidgeT"), pick(random, "a", "a_b"), pick(random, awkward...)
		value, _ := json.Marshal(pick(random, awkward...))
		documents[kind+namespace+name] = fmt.Sprintf(`{"apiVersion":"example.com/v1","kind":%q,"metadata":{"name":%q,"namespace":%q},"spec":[%s,%d]}`,
			kind, name, namespace, value, random.Int64())
	}
	source := strings.Join(slices.Sorted(maps.Values(documents)), "\n---\n")
	p := newProject(t, map[string]string{
		"ensemble.yaml": oneCluster + "\nrules: {invalid-object: off}\n", "apps/a/kustomization.yaml": "resources: [o.yaml]", "apps/a/o.yaml": source,
	})
	p.expect(0, "render")

	objects := func(texts ...string) (all []string) {
		for _, text := range texts {
			read, err := manifest.Read("text", []byte(text))
			p.check(err)
			for _, object := range read {
				all = append(all, string(object.JSON))
			}
		}
		slices.Sort(all)
		return all
	}
	tree := p.rendered()
	if diff := cmp.Diff(objects(source), objects(slices.Collect(maps.Values(tree))...)); diff != "" {
		t.Errorf("(-source +tree):\n%s", diff)
	}
	if diff := cmp.Diff(objects(source), objects(p.expect(0, "render", "--stdout", "apps/a").Stdout)); diff != "" {
		t.Errorf("(-source +printed):\n%s", diff)
	}

	past := time.Now().Add(-time.Hour)
	for name := range tree {
		p.check(os.Chtimes(p.path("rendered/"+name), past, past))
	}
	p.expect(0, "render", "--no-cache")
	p.expectRendered(tree)
	for name := range tree {
		if info, err := os.Stat(p.path("rendered/" + name)); err != nil || info.ModTime().After(past) {
			t.Errorf("%s was touched", name)
		}
	}
}

// passwords are the values of the Secrets among the inputs.
var passwords = []string{"kx83Tq1vzz0p", "m4Rw7Jd2hh5u"}

// inputs gives each file's versions, which mostly have one size. The first is the initial one, and "" is absent.
func inputs() map[string][]string {
	versions := func(format string, values ...string) (all []string) {
		for _, value := range values {
			all = append(all, fmt.Sprintf(format, value))
		}
		return all
	}
	const (
		claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: n}, spec: " +
			"{storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}\n"
		config = "repository: ['https://git.example.com/a/b']\n" +
			"clusters: {c: {distro: %s, overlays: ['apps/*'], bootstrap: [flux], context: [context]}}\npolicies: [policy]\n"
		flux   = "{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: default}, spec: {interval: 1m, %s}}\n"
		from   = "sourceRef: {kind: GitRepository, name: repo}"
		waiver = "waivers: [{rule: fixed-uid, object: Pod/p, reason: r, expires: %s-01-01}]\n"
	)
	followedClaim := strings.Replace(claim, "namespace: n", "namespace: default", 1) // Helm reads n as false
	kustomization := fmt.Sprintf(flux, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "web",
		from+", path: web, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}, %s")
	release := fmt.Sprintf(flux, "helm.toolkit.fluxcd.io/v2", "HelmRelease", "web",
		"chart: {spec: {chart: chart, "+from+"}}, valuesFrom: [{kind: Secret, name: values}], values: {colour: '%s'}")
	return map[string][]string{
		"flux/repo.yaml": {fmt.Sprintf(flux, "source.toolkit.fluxcd.io/v1", "GitRepository", "repo", "url: 'https://git.example.com/a/b', ref: {branch: main}")},
		"flux/web.yaml":  versions(kustomization, "prune: true", "prune: false", "prune: true, targetNamespace: default"),
		"flux/vars.yaml": versions("{apiVersion: v1, kind: ConfigMap, metadata: {name: vars, namespace: default}, data: {%s}}\n",
			"COLOUR: red, CLAIM: web", "COLOUR: tan, CLAIM: web", "COLOUR: red, CLAIM: new", "CLAIM: web"),
		"web/claim.yaml":    append(versions(followedClaim, "'${CLAIM}'", "own"), ""),
		"web/release.yaml":  versions(release, "${COLOUR}", "${COLOUR:=red}", "tan"),
		"chart/Chart.yaml":  versions("{apiVersion: v2, name: web, version: %s}\n", "1.0.0", "1.0.1"),
		"chart/values.yaml": versions("claim: %s\n", "db1", "db2"),
		"chart/templates/map.yaml": versions("{apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {a: '%s'}}, data: {colour: '{{ .Values.colour }}'}}\n",
			"{{ .Values.password }}", "{{ .Values.password }}!", "{{ b64enc .Values.password }}"),
		"chart/templates/claim.yaml": append(versions(followedClaim, "'{{ .Values.claim }}'"), ""),
		"context/values.yaml": versions("{apiVersion: v1, kind: Secret, metadata: {name: values, namespace: default}, stringData: {values.yaml: 'password: %s'}}\n",
			passwords...),
		"apps/s/kustomization.yaml": {"", "resources: [secret.yaml]\n", "resources: [secret.yaml]\nsecretGenerator: [{name: g, envs: [s.env]}]\n"},
		"apps/s/secret.yaml":        versions("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, stringData: {password: %s}}\n", passwords...),
		"apps/s/s.env":              versions("password=%s\n", passwords...),

		"ensemble.yaml": slices.Concat(versions(config, "openshift", "openstack"), versions(fmt.Sprintf(config, "openshift")+waiver, "2000", "2999"),
			versions(strings.TrimSuffix(config, "policies: [policy]\n"), "openshift"), versions(fmt.Sprintf(config, "openshift")+"rules: {fixed-uid: %s}", "off")),
		"policy/p.rego": versions("package main\n\nwarn contains \"colour\" if input.data.colour == %q\n", "red", "tan"),
		"context/namespace.yaml": append(versions(
			"{apiVersion: v1, kind: Namespace, metadata: {name: n, annotations: {openshift.io/sa.scc.uid-range: %s/10}}}\n", "1000", "2000"), ""),
		"context/class.yaml":      versions("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, reclaimPolicy: %s}\n", "Delete", "Retain"),
		"base/kustomization.yaml": {"resources: [pod.yaml]\n", "resources: [pod.yaml]\nnamePrefix: x\n", ""},
		"base/kustomization.yml":  {"", "", "", "resources: [pod.yaml]\n"},
		"base/pod.yaml": versions("apiVersion: v1\nkind: Pod\nmetadata: {name: p, namespace: n}\n%sspec: {containers: [{name: c, image: c}], securityContext: {runAsUser: 1000}}\n",
			"", "# moved\n"),
		"apps/a/kustomization.yaml": versions("resources: [../../base]\nconfigMapGenerator: [{name: m, envs: [a.env], files: [link]}]\n%s", "", "patches: [{path: patch.yaml}]\n"),
		"apps/a/patch.yaml":         versions("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: n}, spec: {securityContext: {runAsUser: %s}}}\n", "2000", "3000"),
		"apps/a/a.env":              versions("colour=%s\n", "red", "tan"),
		"apps/a/one.txt":            {"1", "2"},
		"apps/a/two.txt":            {"3", "4"},
		"apps/b/kustomization.yaml": {"resources: [claim.yaml]\n", "resources: [claim.yaml]\n", ""},
		"apps/b/claim.yaml":         versions(claim, "one", "two"),
		"apps/c/kustomization.yaml": {"", "resources: [claim.yaml]\n"},
		"apps/c/claim.yaml":         versions(claim, "six", "ten"),
	}
}

func TestCacheNeverChangesAnAnswer(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, versions := rand.New(rand.NewPCG(seed, 5)), inputs()
			p := newProject(t, nil)
			for name, all := range versions {
				p.put(name, all[0])
			}
			p.check(os.Symlink("one.txt", p.path("apps/a/link")))
			p.expect(0, "render")
			p.commit()
			if got := p.expect(0, "lint").Stderr; !strings.Contains(got, "2 followed units") {
				t.Fatalf("the Kustomization and the release are not both followed:\n%s", got)
			}
			p.put("apps/s/kustomization.yaml", versions["apps/s/kustomization.yaml"][2])

			statuses := map[int]int{}
			for step := range *edits {
				edit := p.editAtRandom(random, versions)
				args := strings.Fields(pick(random, "render --check", "lint", "render --check --staged", "lint apps/a", "diff") + " --format json")
				if args[0] == "diff" {
					args = args[:1]
				}
				cached, fresh := p.run(args...), p.run(append(args, "--no-cache")...)
				if diff := cmp.Diff(fresh, cached); diff != "" {
					t.Fatalf("step %d, %s, %v (-fresh +cached):\n%s", step, edit, args, diff)
				}
				expectNoPassword(t, fmt.Sprintf("step %d, %s, %v", step, edit, args), cached.Stdout+cached.Stderr)
				if statuses[fresh.Status]++; fresh.Status == 2 {
					p.git("reset", "-q", "--hard")
					p.git("clean", "-qfd")
				}
			}
			for name, content := range readTree(t, p.home) {
				expectNoPassword(t, name, content)
			}
			if statuses[0] == 0 || statuses[1] == 0 || len(readTree(t, p.home)) == 0 {
				t.Errorf("the edits tested too little: statuses %v", statuses)
			}
			t.Logf("exit statuses: %v", statuses)
		})
	}
}

// expectNoPassword also finds one in base64, wherever in a longer text it starts.
func expectNoPassword(t *testing.T, where, text string) {
	t.Helper()
	for _, password := range passwords {
		forms := []string{password}
		for start := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(password[start:start+9])))
		}
		if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) }) {
			t.Errorf("%s holds a Secret's value", where)
		}
	}
}

// put writes or removes a file. Every file gets one time, so that none can be told apart by it.
func (p *project) put(name, content string) {
	p.check(os.RemoveAll(p.path(name)))
	if content != "" {
		p.write(name, content)
		p.check(os.Chtimes(p.path(name), time.Unix(1e9, 0), time.Unix(1e9, 0)))
	}
}

func (p *project) editAtRandom(random *rand.Rand, versions map[string][]string) string {
	switch edit := random.IntN(24); edit {
	case 0:
		p.check(os.Remove(p.path("apps/a/link")))
		p.check(os.Symlink(pick(random, "one.txt", "two.txt"), p.path("apps/a/link")))
		return "relink"
	case 1:
		for _, move := range [][2]string{{"one", "old"}, {"two", "one"}, {"old", "two"}} {
			p.check(os.Rename(p.path("apps/a/"+move[0]+".txt"), p.path("apps/a/"+move[1]+".txt")))
		}
		return "rename"
	case 2, 3:
		p.run("render", "--prune")
		return "render"
	case 4:
		p.git("add", "-A")
		return "stage"
	case 5:
		if p.run("render", "--prune").Status == 0 {
			p.commit()
		}
		return "new baseline"
	case 6:
		entries := slices.Sorted(maps.Keys(readTree(p.t, p.home)))
		p.check(os.Truncate(p.home+"/"+pick(random, entries...), random.Int64N(300)))
		return "damage the cache"
	case 7:
		p.commit()
		return "baseline with its faults"
	case 8, 9:
		p.git("reset", "-q", "--hard")
		p.git("clean", "-qfd")
		return "back to the baseline"
	default:
		name := pick(random, slices.Sorted(maps.Keys(versions))...)
		p.put(name, pick(random, versions[name]...))
		return "edit " + name
	}
}

func TestUnwritableCacheOnlyCostsTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, settings(0, 1, "value"))
	p.check(os.WriteFile(p.home+"/cache", nil, 0o666))
	p.expect(0, "render")
	p.expect(0, "render", "--check")
}
