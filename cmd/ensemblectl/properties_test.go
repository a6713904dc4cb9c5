package main

import (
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

var edits = flag.Int("edits", 40, "how many edits TestCacheNeverChangesAnAnswer makes for each seed")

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
		config = "clusters: {c: {distro: %s, overlays: ['apps/*'], context: [context]}}\npolicies: [policy]\n"
		waiver = "waivers: [{rule: fixed-uid, object: Pod/p, reason: r, expires: %s-01-01}]\n"
	)
	return map[string][]string{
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

			statuses := map[int]int{}
			for step := range *edits {
				edit := p.editAtRandom(random, versions)
				args := strings.Fields(pick(random, "render --check", "render --check", "render --check --staged", "lint apps/a") + " --format json")
				cached, fresh := p.run(args...), p.run(append(args, "--no-cache")...)
				if diff := cmp.Diff(fresh, cached); diff != "" {
					t.Fatalf("step %d, %s, %v (-fresh +cached):\n%s", step, edit, args, diff)
				}
				if statuses[fresh.Status]++; fresh.Status == 2 {
					p.git("reset", "-q", "--hard")
					p.git("clean", "-qfd")
				}
			}
			if statuses[0] == 0 || statuses[1] == 0 || len(readTree(t, p.home)) == 0 {
				t.Errorf("the edits tested too little: statuses %v", statuses)
			}
		})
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
	switch edit := random.IntN(16); edit {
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
