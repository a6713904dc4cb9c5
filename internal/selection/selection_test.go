package selection_test

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/selection"
)

// sources has a kustomization in each directory. With no text there is no ensemble.yaml.
func sources(t *testing.T, text string, dirs ...string) selection.Sources {
	t.Helper()
	files := fstest.MapFS{"plain/pod.yaml": {}}
	for _, dir := range dirs {
		files[dir+"/kustomization.yaml"] = &fstest.MapFile{}
	}
	settings, err := config.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return selection.Sources{Files: files, Dir: "/repo", Config: settings, Configured: text != "", Shown: func(name string) string { return name }}
}

// clusters writes an ensemble.yaml from entries such as "prod: apps/*, db".
func clusters(entries ...string) string {
	text := "clusters:\n"
	for _, entry := range entries {
		name, overlays, _ := strings.Cut(entry, ": ")
		text += fmt.Sprintf("  %s: {distro: kubernetes, overlays: [%s]}\n", name, overlays)
	}
	return text
}

func paths(names ...string) (all []selection.Path) {
	for _, name := range names {
		all = append(all, selection.Path{Arg: name, Absolute: path.Join("/repo", name), Name: name})
	}
	return all
}

// current lists the linted clusters' overlays, with a ! on those that the run is about.
func current(chosen selection.Selection) (lines []string) {
	for _, c := range chosen.Linted() {
		line := c.Name + ":"
		for _, overlay := range c.Current {
			line += " " + overlay.Path + map[bool]string{true: "!"}[overlay.Named]
		}
		lines = append(lines, line)
	}
	return lines
}

func TestMake(t *testing.T) {
	two := sources(t, clusters("dev: apps/a", "prod: apps/*, db"), "apps/a", "apps/b", "db", "other", "openshift")
	none := sources(t, "", "app", "openshift")
	broken := sources(t, clusters("prod: db, gone"), "db")
	for name, test := range map[string]struct {
		sources selection.Sources
		request selection.Request
		want    []string
		err     string
	}{
		"no path is everything":        {sources: two, want: []string{"dev: apps/a!", "prod: apps/a! apps/b! db!"}},
		"the root is everything":       {two, selection.Request{Paths: paths(".")}, []string{"dev: apps/a!", "prod: apps/a! apps/b! db!"}, ""},
		"an overlay has siblings":      {two, selection.Request{Paths: paths("db")}, []string{"prod: apps/a apps/b db!"}, ""},
		"its file names it":            {two, selection.Request{Paths: paths("db/kustomization.yaml")}, []string{"prod: apps/a apps/b db!"}, ""},
		"a directory of overlays":      {two, selection.Request{Paths: paths("apps"), Cluster: "prod"}, []string{"prod: apps/a! apps/b! db"}, ""},
		"one cluster":                  {two, selection.Request{Cluster: "dev"}, []string{"dev: apps/a!"}, ""},
		"output is for every cluster":  {two, selection.Request{Cluster: "dev", Output: true}, []string{"dev: apps/a!", "prod: apps/a! apps/b db"}, ""},
		"a distro for the undeclared":  {two, selection.Request{Paths: paths("other", "other"), Distro: "minikube"}, []string{"minikube: other!"}, ""},
		"a directory names its distro": {none, selection.Request{Paths: paths("openshift")}, []string{"openshift: openshift!"}, ""},
		"plain files on a cluster":     {two, selection.Request{Paths: paths("plain"), Cluster: "dev", AllowPlain: true}, []string{"dev: apps/a"}, ""},
		"a print ignores a bad entry":  {broken, selection.Request{Paths: paths("db"), OneOverlay: true}, []string{"prod: db!"}, ""},

		"a bad entry":           {sources: broken, err: `"gone" matches nothing`},
		"no guess once set up":  {two, selection.Request{Paths: paths("openshift")}, nil, "no cluster in ensemble.yaml lists"},
		"no distro":             {none, selection.Request{Paths: paths("app")}, nil, "its distro is unknown"},
		"a contradicted distro": {two, selection.Request{Paths: paths("db"), Distro: "openshift"}, nil, "--distro says openshift"},
		"another cluster's":     {two, selection.Request{Paths: paths("db"), Cluster: "dev"}, nil, "is on cluster prod, not on dev"},
		"a slip":                {two, selection.Request{Paths: paths("apps/c")}, nil, "no such file"},
		"plain files":           {two, selection.Request{Paths: paths("plain")}, nil, "use `lint` for plain files"},
		"a print of several":    {two, selection.Request{Paths: paths("apps"), OneOverlay: true}, nil, "holds several overlays"},
		"one folder for two":    {sources(t, clusters("prod: a, {path: b, output: A}"), "a", "b"), selection.Request{Output: true}, nil, "would both be written"},
		"a folder in a folder":  {sources(t, clusters("prod: a, a/b"), "a", "a/b"), selection.Request{Output: true}, nil, "lies inside"},
	} {
		t.Run(name, func(t *testing.T) {
			chosen, err := selection.Make(test.sources, test.request)
			if test.err != "" {
				if err == nil || !strings.Contains(err.Error(), test.err) {
					t.Errorf("got %v, want %q", err, test.err)
				}
			} else if diff := cmp.Diff(test.want, current(chosen)); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestWithBaseline(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		rendered      []string // the baseline's folders
		want          []string // "cluster: overlay < where it was deployed from"
	}{
		"unchanged":                      {clusters("prod: a"), clusters("prod: a"), []string{"rendered/a"}, []string{"prod: a < rendered/a"}},
		"no output is built":             {clusters("prod: a, b"), clusters("prod: a"), []string{"rendered/a"}, []string{"prod: a < rendered/a", "prod: b < b"}},
		"newly declared is new":          {clusters("prod: a"), clusters("prod: a, b"), nil, []string{"prod: a < a"}},
		"a renamed cluster":              {clusters("prod: a, b"), clusters("live: a"), nil, []string{"live: a < a", "live: b < b"}},
		"a removed cluster":              {clusters("dev: b", "prod: a"), clusters("prod: a"), nil, []string{"prod: a < a", "dev: b < b"}},
		"a split cluster":                {clusters("prod: a, b"), clusters("east: a", "west: b"), []string{"rendered/a", "rendered/b"}, []string{"east: a < rendered/a", "west: b < rendered/b"}},
		"moved between clusters":         {clusters("dev: a, b", "prod: c"), clusters("dev: a", "prod: b, c"), nil, []string{"dev: a < a", "dev: b < b", "prod: c < c"}},
		"a rename that keeps its folder": {clusters("prod: a"), clusters("prod: {path: b, output: a}"), []string{"rendered/a"}, []string{"prod: b < rendered/a"}},
		"another folder is a removal":    {clusters("prod: a"), clusters("prod: {path: a, output: x}"), []string{"rendered/a"}, []string{"prod: rendered/a < rendered/a"}},
		"but not if it had no output":    {clusters("prod: a"), clusters("prod: {path: a, output: x}"), nil, []string{"prod: a < a"}},
		"output that was never declared": {"", clusters("prod: a"), []string{"rendered/a", "rendered/gone"}, []string{"prod: a < rendered/a", "kubernetes: gone < rendered/gone"}},
	} {
		t.Run(name, func(t *testing.T) {
			today := sources(t, test.after, "a", "b", "c")
			chosen, err := selection.Make(today, selection.Request{})
			if err != nil {
				t.Fatal(err)
			}
			base := selection.Baseline{Sources: sources(t, test.before, "a", "b", "c"), Folders: test.rendered}
			var got []string
			for _, c := range selection.WithBaseline(chosen, today, base).Linted() {
				for _, was := range c.Previous {
					from := was.Folder
					if was.Source != "" {
						from = was.Source
					}
					got = append(got, fmt.Sprintf("%s: %s < %s", c.Name, was.Path, from))
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for _, c := range chosen.Clusters {
				if len(c.Previous) > 0 {
					t.Errorf("the selection that was passed in changed: %v", c)
				}
			}
		})
	}
}

func TestWithOrphans(t *testing.T) {
	today := sources(t, clusters("dev: a", "prod: b"), "a", "b", "by-distro")
	folders := []string{"rendered/a", "rendered/b", "rendered/by-distro", "rendered/gone"}
	base := selection.Baseline{Sources: sources(t, clusters("dev: a", "prod: b, gone")), Folders: folders}
	outputs := []selection.Output{{Config: today.Config, Folders: folders, IsOutput: func(string) bool { return true }}}
	for name, test := range map[string]struct {
		request selection.Request
		orphans int
		linted  []string
	}{
		"pruning lints the cluster that had it": {selection.Request{Paths: paths("a"), Prune: true}, 1, []string{"dev: a!", "prod: b"}},
		"another cluster's is left alone":       {selection.Request{Cluster: "dev"}, 0, []string{"dev: a!"}},
	} {
		t.Run(name, func(t *testing.T) {
			chosen, err := selection.Make(today, test.request)
			if err == nil {
				chosen, err = selection.WithOrphans(selection.WithBaseline(chosen, today, base), today, base, outputs, nil)
			}
			if diff := cmp.Diff(test.linted, current(chosen)); err != nil || diff != "" || len(chosen.Orphans) != test.orphans {
				t.Errorf("%v, orphans %v (-want +got):\n%s", err, chosen.Orphans, diff)
			}
		})
	}
}
