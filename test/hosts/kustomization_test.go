package hosts_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/kustomize"
	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	fluxRepository = flag.String("flux.repository", "", "also compare this checkout's Kustomizations with Flux's builds")
	fluxBootstrap  = flag.String("flux.bootstrap", "", "the directory in it that Flux starts from")
)

// TestKustomizationsAsFluxBuildsThem follows each repository under testdata/flux twice: with
// ensemblectl, and with Flux's own generator, build and substitution. Both must
// give the same objects, and fail on the same Kustomizations: those called fails-*.
func TestKustomizationsAsFluxBuildsThem(t *testing.T) {
	archives, err := filepath.Glob("testdata/flux/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no repositories: %v", err)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			s := shell{t, t.TempDir(), baseEnv}
			unpack(s, readFile(t, archive))
			for name, unit := range compareWithFlux(s, "cluster") {
				if fails := strings.Contains(name, "/fails-"); unit.Failed != fails {
					t.Errorf("%s: failed is %v", name, unit.Failed)
				}
			}
		})
	}
	if *fluxRepository != "" {
		t.Run("checkout", func(t *testing.T) {
			s := shell{t, t.TempDir(), baseEnv}.with("FROM=" + *fluxRepository)
			s.run(`git -C "$FROM" archive HEAD | tar x`)
			compareWithFlux(s, *fluxBootstrap)
		})
	}
}

// unpack writes the files of a txtar archive. A name such as "a -> b" makes a link.
func unpack(s shell, archive string) {
	for _, part := range strings.Split(archive, "\n-- ")[1:] {
		name, text, _ := strings.Cut(part+"\n", " --\n")
		if link, target, isLink := strings.Cut(name, " -> "); !isLink {
			s.write(name, text)
		} else if err := os.Symlink(target, filepath.Join(s.dir, link)); err != nil {
			s.Fatal(err)
		}
	}
}

// A deployment is what one Kustomization applies.
type deployment struct {
	Failed  bool
	Objects map[string]map[string]any
}

func (d deployment) with(object map[string]any) deployment {
	if d.Objects == nil {
		d.Objects = map[string]map[string]any{}
	}
	u := unstructured.Unstructured{Object: withoutNulls(object).(map[string]any)}
	if u.GetKind() == "Secret" { // no policy sees its values
		delete(object, "data")
		delete(object, "stringData")
	}
	d.Objects[u.GetKind()+" "+u.GetNamespace()+"/"+u.GetName()] = object
	return d
}

// withoutNulls drops what a policy's input drops.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	case map[string]any:
		for key, inner := range value {
			if withoutNulls(inner) == nil {
				delete(value, key)
			}
		}
	}
	return value
}

func compareWithFlux(s shell, bootstrap string) map[string]deployment {
	s.Helper()
	want, unknowable := followWithFlux(s.T, s.dir, bootstrap)
	got := followWithEnsemble(s, bootstrap)
	objects := 0
	for _, name := range unknowable {
		delete(got, name)
	}
	for _, unit := range want {
		objects += len(unit.Objects)
	}
	if diff := cmp.Diff(want, got); diff != "" || objects == 0 {
		s.Errorf("%d objects (-Flux's +ours):\n%s", objects, diff)
	}
	s.Logf("compared %d Kustomizations and %d objects; left out %q", len(want), objects, unknowable)
	return want
}

// showObjects reports each followed object whole, under the name of its owner.
const showObjects = `# METADATA
# title: Show
package ensemble.rules.show

findings contains {"object": item, "message": json.marshal(object.remove(item, ["ensemble"]))} if {
	some item in input.objects
	input.units[item.ensemble.overlay].followed
}
`

func followWithEnsemble(s shell, bootstrap string) map[string]deployment {
	s.Helper()
	s.write("show/show.rego", showObjects)
	s.write("ensemble.yaml", fmt.Sprintf("policies: [show]\nclusters:\n  test: {distro: kubernetes, bootstrap: [%q]}\n", bootstrap))
	report := parse[struct {
		Findings []struct {
			Rule, Message, Overlay string
			Object                 struct{ Kind, Namespace, Name string }
		}
	}](s.T, s.exits(1, `ensemblectl lint --format json`).stdout)

	units := map[string]deployment{}
	for _, f := range report.Findings {
		owner := strings.TrimPrefix(f.Overlay, "Kustomization ")
		switch {
		case f.Rule == "show" && !units[owner].Failed:
			units[owner] = units[owner].with(parse[map[string]any](s.T, f.Message))
		case f.Rule == "undefined-variable":
			units[owner] = deployment{Failed: true}
		case f.Rule == "build-failed":
			units[f.Object.Namespace+"/"+f.Object.Name] = deployment{Failed: true}
		}
	}
	return units
}

// followWithFlux leaves out the Kustomizations whose variables only a live cluster has.
func followWithFlux(t *testing.T, repository, bootstrap string) (units map[string]deployment, unknowable []string) {
	t.Helper()
	units, live := map[string]deployment{}, cluster{objects: map[client.ObjectKey]map[string]any{}}
	queue := []map[string]any{{"spec": map[string]any{"path": bootstrap}}}
	for i := 0; i < len(queue); i++ {
		owner := unstructured.Unstructured{Object: queue[i]}
		name := owner.GetNamespace() + "/" + owner.GetName()
		objects, err := reconcile(t, repository, owner, live)
		switch {
		case apierrors.IsNotFound(err):
			unknowable = append(unknowable, name)
		case err != nil:
			t.Logf("%s: %v", name, err)
			units[name] = deployment{Failed: true}
		}
		for _, object := range objects {
			u := unstructured.Unstructured{Object: object}
			if i > 0 {
				units[name] = units[name].with(object)
			}
			if u.GetKind() == "ConfigMap" {
				live.objects[client.ObjectKeyFromObject(&u)] = object
			} else if u.GroupVersionKind().Group == "kustomize.toolkit.fluxcd.io" {
				queue = append(queue, object)
			}
		}
	}
	return units, unknowable
}

// reconcile is the generate and build of kustomize-controller's reconciler, with its default of strict substitution.
func reconcile(t *testing.T, repository string, owner unstructured.Unstructured, live cluster) (objects []map[string]any, _ error) {
	t.Helper()
	root := artifact(t, repository)
	path, _, _ := unstructured.NestedString(owner.Object, "spec", "path")
	dir := filepath.Join(root, path)
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	if _, err := kustomize.NewGenerator(root, owner).WriteFile(dir); err != nil {
		return nil, err
	}
	built, err := kustomize.SecureBuild(root, dir, false)
	if err != nil {
		return nil, err
	}
	postBuild, substitutes, _ := unstructured.NestedMap(owner.Object, "spec", "postBuild")
	options := []kustomize.SubstituteOption{kustomize.SubstituteWithStrict(true), kustomize.SubstituteWithAlways(postBuild["substituteStrategy"] == "Always")}
	for _, resource := range built.Resources() {
		if substitutes {
			if _, err := kustomize.SubstituteVariables(t.Context(), live, owner, resource, options...); err != nil {
				return nil, err
			}
		}
		text, err := resource.AsYAML()
		if err != nil {
			return nil, err
		}
		objects = append(objects, parse[map[string]any](t, string(text)))
	}
	return objects, nil
}

// A cluster serves the ConfigMaps that were deployed so far.
type cluster struct {
	client.Client
	objects map[client.ObjectKey]map[string]any
}

func (c cluster) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if c.objects[key] == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(c.objects[key], into)
}
