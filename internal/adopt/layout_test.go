package adopt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/config"
)

// declared reads the written file back, as one line for each cluster.
func declared(t *testing.T, result *adopt.Result) (lines []string) {
	t.Helper()
	parsed, err := config.Parse([]byte(read(t, result, config.File)))
	if err != nil {
		t.Fatal(err)
	}
	for _, cluster := range parsed.Clusters {
		line := strings.TrimSpace(fmt.Sprintf("%s %s %s", cluster.Name, cluster.Distro, cluster.Controller)) + ":"
		for _, entry := range cluster.Bootstrap {
			line += " ^" + entry.Path
		}
		for _, destination := range cluster.Destinations {
			line += " =" + destination
		}
		for _, overlay := range cluster.Overlays {
			line += " " + overlay.Path
			if overlay.Output != "" {
				line += ">" + overlay.Output
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestLayouts(t *testing.T) {
	for name, test := range map[string]struct {
		files repository
		want  []string
	}{
		"environments, with grants in a cluster-scope overlay": {
			repository{}.app("apps/a", "dev", "prod").app("apps/b", "dev", "prod").app("cluster-scope", "prod"),
			[]string{"dev openshift: apps/*/overlays/dev", "prod openshift: apps/*/overlays/prod cluster-scope/overlays/prod"},
		},
		"a platform without variants is on every cluster": {
			repository{}.over("apps/base", "apps/production", "apps/staging").plain("infrastructure/a", "infrastructure/b"),
			[]string{"production openshift: apps/production infrastructure/*", "staging openshift: apps/staging infrastructure/*"},
		},
		"a directory's name outranks the flag": {
			repository{}.over("base", "overlays/minikube", "overlays/openstack", "overlays/east"),
			[]string{"east openshift: overlays/east", "minikube minikube: overlays/minikube", "openstack openstack: overlays/openstack"},
		},
		"a place that some paths name without its environment": {
			repository{}.app("a", "prod/east", "prod/west").app("b", "prod/east", "prod/west").app("c", "east", "west").app("d", "east", "west"),
			[]string{"prod-east openshift: */overlays/east */overlays/prod/east", "prod-west openshift: */overlays/prod/west */overlays/west"},
		},
		"a top directory called kubernetes is no distro": {
			repository{}.app("kubernetes/a", "dev", "prod"),
			[]string{"dev openshift: kubernetes/a/overlays/dev", "prod openshift: kubernetes/a/overlays/prod"},
		},
		"a distro and an environment": {
			repository{}.over("base", "overlays/minikube/dev", "overlays/openstack/dev"),
			[]string{"minikube-dev minikube: overlays/minikube/dev", "openstack-dev openstack: overlays/openstack/dev"},
		},
		"apps under environments": {
			repository{}.over("base/a", "overlays/dev/a", "overlays/prod/a").over("base/b", "overlays/dev/b", "overlays/prod/b"),
			[]string{"dev openshift: overlays/dev/*", "prod openshift: overlays/prod/*"},
		},
		"names that several apps share": {
			repository{}.app("a", "east", "west").app("b", "east", "west"),
			[]string{"east openshift: */overlays/east", "west openshift: */overlays/west"},
		},
		"a catalogue's channels are not clusters": {
			repository{}.app("a", "stable", "fast").app("b", "stable", "fast"),
			[]string{
				"a-fast openshift: a/overlays/fast", "a-stable openshift: a/overlays/stable",
				"b-fast openshift: b/overlays/fast", "b-stable openshift: b/overlays/stable",
			},
		},
		"alternatives of one environment are kept apart, each with the grants": {
			repository{}.over("db/base", "db/ha/prod", "db/single/prod").plain("grants/prod"),
			[]string{"db-ha-prod openshift: db/ha/prod grants/prod", "db-single-prod openshift: db/single/prod grants/prod"},
		},
		"copies are alternatives without a common base": {
			repository{}.holding("new", "{apiVersion: v1, kind: Pod, metadata: {name: a}}").holding("old", "{apiVersion: v1, kind: Pod, metadata: {name: a}}"),
			[]string{"new openshift: new", "old openshift: old"},
		},
		"without variants there is one cluster, which examples do not join": {
			repository{}.plain("apps/a", "apps/b", "cluster-scope", "examples/prod"),
			[]string{"examples-prod openshift: examples/prod", "main openshift: apps/* cluster-scope"},
		},
		"cluster directories": {
			repository{}.plain("clusters/one/a", "clusters/one/b", "clusters/aws/dev", "clusters/aws/prod").over("apps/a/overlays/prod", "clusters/two"),
			[]string{"aws-dev openshift: clusters/aws/dev", "aws-prod openshift: clusters/aws/prod", "one openshift: clusters/one/*", "two openshift: clusters/two"},
		},
		"cluster directories under overlays": {
			repository{}.plain("clusters/overlays/hub/a", "clusters/overlays/hub/b", "clusters/overlays/edge/a"),
			[]string{"edge openshift: clusters/overlays/edge/a", "hub openshift: clusters/overlays/hub/*"},
		},
		"unused bases and features are no overlays, and a platform's variant is on no other cluster": {
			repository{}.app("a", "dev", "prod").plain("a/base/spare", "a/overlays/prod/feature", "cluster-scope/overlays/lab"),
			[]string{"cluster-scope-lab openshift: cluster-scope/overlays/lab", "dev openshift: a/overlays/dev", "prod openshift: a/overlays/prod"},
		},
		"Kubebuilder": {
			repository{}.over("config/manager", "config/default").over("config/default", "config/manifests").plain("config/prometheus", "config/samples"),
			[]string{"config-samples openshift: config/samples", "main openshift: config/default"},
		},
		"no glob that would match a base": {
			repository{}.app("apps/a", "prod").app("apps/b", "prod").app("apps/c", "prod").over("apps/c/overlays/prod", "apps/c/overlays/prod-eu"),
			[]string{"prod openshift: apps/a/overlays/prod apps/b/overlays/prod", "prod-eu openshift: apps/c/overlays/prod-eu"},
		},
		"a test does not make a base of an overlay": {
			repository{}.app("a", "prod").over("a/overlays/prod", "e2e"),
			[]string{"e2e openshift: e2e", "prod openshift: a/overlays/prod"},
		},
		"nested outputs": {
			repository{}.plain(".", "a", "a/b", "a-root"),
			[]string{"main openshift: .>root a>a-root-2 a-root a/b"},
		},
		"names stay text": {
			repository{}.plain("clusters/no/[a]", "clusters/1.10/b, #c", "clusters/~/&é {d}"),
			[]string{"1.10 openshift: clusters/1.10/b, #c", "no openshift: clusters/no/[a]", "~ openshift: clusters/~/&é {d}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := test.files.mustInit(t, adopt.Options{Distro: "openshift"})
			if diff := cmp.Diff(test.want, declared(t, result)); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, summary(result))
			}
		})
	}
}
