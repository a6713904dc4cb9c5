package facts_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// format1 was written by the first release with snapshots. Users have such files in Git, so never edit it.
const format1 = "testdata/format-1.yaml"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// example trims testdata/cluster.yaml, as the live reader would.
func example() *facts.Snapshot {
	var objects []manifest.Object
	for _, object := range must(manifest.Read("cluster.yaml", must(os.ReadFile("testdata/cluster.yaml")))) {
		kind, _ := facts.KindOf(object.ID)
		if trimmed, ok := kind.Trim(object); ok {
			objects = append(objects, trimmed)
		}
	}
	return &facts.Snapshot{
		Identity: "kube-system:5f0c", Version: "1.30",
		Unknown: []string{"/ConfigMap"},
		Listed:  []string{"storage.k8s.io/StorageClass", "/Secret"},
		APIs:    map[string][]string{"v1": {"Secret", "Pod"}, "example.com/v1": {"Queue"}, "metrics.k8s.io/v1beta1": nil},
		Names:   map[string]map[string][]string{"/Secret": {"shop": {"no", "db", "123"}, "007": {"null"}}},
		Objects: facts.WithoutOrdinaryVolumes(objects),
	}
}

func load(content []byte, declared inventory.Cluster) facts.Facts {
	cluster := config.Cluster{Cluster: declared, Snapshot: config.Pattern{Path: "prod.yaml"}}
	return must(facts.Load(fstest.MapFS{"prod.yaml": {Data: content}}, cluster))
}

func inputOf(t *testing.T, f facts.Facts) (in inventory.Input) {
	t.Helper()
	if err := f.AddTo(&in); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestFormat1Opens(t *testing.T) {
	clean := must(os.ReadFile(format1))
	for name, content := range map[string][]byte{
		"as written": clean,
		"CRLF":       bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")),
		"UTF-16":     must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)),
		"markers":    slices.Concat([]byte("\ufeff---\n"), clean, []byte("---\n")),
	} {
		t.Run(name, func(t *testing.T) {
			in := inputOf(t, load(content, inventory.Cluster{}))
			var objects []string
			for _, object := range in.Snapshot.Objects {
				objects = append(objects, object.String())
			}
			wantObjects := []string{
				"CustomResourceDefinition queues.example.com", "Namespace shop", "Node a", "Node b",
				"PersistentVolume by-hand", "PersistentVolume retained", "RoleBinding shop/anyuid", "StorageClass fast",
			}
			if diff := cmp.Diff(wantObjects, objects); diff != "" {
				t.Errorf("objects (-want +got):\n%s", diff)
			}
			in.Snapshot.Objects = nil
			want := inventory.Input{
				Cluster: inventory.Cluster{Version: "1.30", Nodes: 2, ComputeZones: []string{"az1", "az2"}},
				Snapshot: inventory.Snapshot{
					Taken:  true,
					APIs:   []string{"example.com/v1", "example.com/v1/Queue", "metrics.k8s.io/v1beta1", "v1", "v1/Pod", "v1/Secret"},
					Listed: []string{"/Secret", "storage.k8s.io/StorageClass"},
					Names:  []string{"/Secret/007/null", "/Secret/shop/123", "/Secret/shop/db", "/Secret/shop/no"},
				},
			}
			if diff := cmp.Diff(want, in); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestEncodeIsStableAndExact(t *testing.T) {
	s := example()
	content := must(s.Encode("prod.yaml"))
	if bytes.Contains(content, []byte("private")) {
		t.Errorf("too much was saved:\n%s", content)
	}
	for _, kept := range []string{"description: kept", "maximum: 9007199254740993", `- "on"`} {
		if !bytes.Contains(content, []byte(kept)) {
			t.Errorf("the schema lost %q:\n%s", kept, content)
		}
	}
	slices.Reverse(s.Objects)
	slices.Reverse(s.Listed)
	slices.Reverse(s.Names["/Secret"]["shop"])
	if diff := cmp.Diff(string(content), string(must(s.Encode("prod.yaml")))); diff != "" {
		t.Errorf("the order of the server's answers reached the file:\n%s", diff)
	}
	slices.SortFunc(s.Objects, func(a, b manifest.Object) int { return a.Compare(b.ID) })
	if diff := cmp.Diff(s.Objects, must(facts.Parse("prod.yaml", content)).Objects); diff != "" {
		t.Errorf("objects (-saved +read):\n%s", diff)
	}
}

func TestBadFiles(t *testing.T) {
	good := string(must(os.ReadFile(format1)))
	beforeAPIs, _, _ := strings.Cut(good, "apis:")
	edit := func(old, with string) string { return strings.Replace(good, old, with, 1) }
	for want, content := range map[string]string{
		"has format 2, and this release reads up to 1; upgrade": edit("format: 1", "format: 2\nnews: true"),
		"is not a file that `ensemblectl snapshot` wrote":       "apiVersion: v1\nkind: List\nitems: []\n",
		"is not a file":                    "",
		"it has no format":                 edit("format: 1\n", ""),
		"it has no identity":               edit("identity:", "#"),
		"it has no apis":                   beforeAPIs,
		"version has a value of the wrong": edit(`"1.30"`, "1.30"),
		"not a Kubernetes minor":           edit(`"1.30"`, "latest"),
		`unknown field "lists"`:            edit("listed:", "lists:"),
		"entry 2 of objects lacks":         edit("  kind: Namespace\n", ""),
		"a merge conflict starts here":     edit("identity:", "<<<<<<< HEAD\nidentity:"),
	} {
		err := load([]byte(content), inventory.Cluster{}).AddTo(&inventory.Input{})
		if err == nil || !strings.HasPrefix(err.Error(), "prod.yaml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want prod.yaml: %s", err, want)
		}
	}
}

func TestDeclaredFactsOutrankSavedOnes(t *testing.T) {
	declared := inventory.Cluster{Version: "1.33", Nodes: 5, ComputeZones: []string{"az9"}}
	if diff := cmp.Diff(declared, inputOf(t, load(must(os.ReadFile(format1)), declared)).Cluster); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDigestCoversEveryFact(t *testing.T) {
	digests := map[string]bool{}
	for _, f := range []facts.Facts{
		must(facts.Load(nil, config.Cluster{})),
		load(nil, inventory.Cluster{}),
		load([]byte("not decoded"), inventory.Cluster{}),
		load([]byte("not decoded"), inventory.Cluster{Nodes: 2}),
	} {
		digests[f.Digest()] = true
	}
	if len(digests) != 4 {
		t.Errorf("four sets of facts have the digests %v", digests)
	}
}
