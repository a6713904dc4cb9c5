package render

import (
	"encoding/base64"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/kustomize/api/resource"
)

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

func TestSavedFormsGiveTheCleanOutput(t *testing.T) {
	want := everyField().output(t, Options{})
	for name, form := range map[string]struct {
		save func(string) string
		env  bool
	}{
		"BOM":             {func(text string) string { return "\ufeff" + text }, true},
		"CRLF":            {strings.NewReplacer("\n", "\r\n").Replace, true},
		"CR":              {strings.NewReplacer("\n", "\r").Replace, true},
		"UTF-16LE":        {utf16(unicode.LittleEndian), true},
		"UTF-16BE":        {utf16(unicode.BigEndian), true},
		"no last newline": {func(text string) string { return strings.TrimSuffix(text, "\n") }, true},
		"end markers":     {func(text string) string { return strings.ReplaceAll(text, "\n---\n", "\n... # end\n") + "...\n" }, false},
		"empty documents": {func(text string) string { return "---\n# none\n---\n---\n" + text + "---\n---\n# none\n" }, false},
		"directives":      {func(text string) string { return "%YAML 1.1\n---\n" + text }, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := everyField()
			for file, text := range f {
				if path.Ext(file) == ".yaml" || form.env && path.Ext(file) == ".env" {
					f[file] = form.save(text)
				}
			}
			same(t, want, f.output(t, Options{}))
		})
	}
}

func TestJSONMayEscapeSlashesAndEmoji(t *testing.T) {
	saved := func(value string) string {
		return files{
			top:          `{"resources": ["a.json"], "commonAnnotations": {"a": "` + value + `"}}`,
			"app/a.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "` + value + `"}}`,
		}.output(t, Options{})
	}
	same(t, saved(`a/b 😀 \\/ \\ud83d é \"`), saved(`a\/b \ud83d\ude00 \\\/ \\ud83d \u00e9 \"`))
}

func TestAnEmptyPluginEntryIsIgnored(t *testing.T) {
	f := files{top: "resources: [a.yaml]\ntransformers:\n-\n", "app/a.yaml": configMap("a")}
	same(t, configMap("a"), f.output(t, Options{}))
}

func TestDocumentOnAMarkersLineIsKept(t *testing.T) {
	f := files{top: "resources: [a.yaml]", "app/a.yaml": configMap("a") + "--- " + strings.TrimSpace(widget("[]"))}
	if got := len(f.build(t, Options{}).Objects); got != 2 {
		t.Errorf("got %d objects", got)
	}
}

func TestOneFileAsManifestAndAsData(t *testing.T) {
	saved := utf16(unicode.LittleEndian)(configMap("a") + "---\n" + configMap("b"))
	const kustomization = "resources: [a.yaml]\r\nsecretGenerator: [{name: s, files: [a.yaml, kustomization.yaml]}]\r\n"
	objects := files{top: kustomization, "app/a.yaml": saved}.build(t, Options{}).Objects
	if len(objects) != 3 {
		t.Fatalf("got %d objects", len(objects))
	}
	for _, text := range []string{saved, kustomization} {
		if data := strings.ReplaceAll(string(objects[2].JSON), `\n`, ""); !strings.Contains(data, base64.StdEncoding.EncodeToString([]byte(text))) {
			t.Errorf("%s lacks the bytes %q", data, text)
		}
	}
}

func TestIntegersKeepTheirDigits(t *testing.T) {
	const touch = "patches: [{target: {kind: Widget}, patch: '[{\"op\": \"add\", \"path\": \"/x\", \"value\": 9007199254740995}]'}]\n"
	const parts = "[123456789012345678901234567890, -9007199254740993, 9223372036854775807, 1.5e+300]"
	const want = `"parts":[123456789012345678901234567890,-9007199254740993,9223372036854775807,1.5e+300]`
	for name, f := range map[string]files{
		"plain":      {top: "resources: [a.yaml]", "app/a.yaml": widget(parts)},
		"JSON patch": {top: touch + "resources: [a.yaml]", "app/a.yaml": widget(parts)},
		"list":       {top: "resources: [a.yaml]", "app/a.yaml": "{kind: WidgetList, items: [" + widget(parts) + "]}"},
	} {
		t.Run(name, func(t *testing.T) {
			object := f.build(t, Options{}).Objects[0]
			if !strings.Contains(string(object.JSON), want) || !strings.Contains(string(object.YAML), "- 123456789012345678901234567890\n") ||
				name == "JSON patch" && !strings.Contains(string(object.YAML), "x: 9007199254740995\n") {
				t.Errorf("%s\n%s", object.JSON, object.YAML)
			}
		})
	}
	t.Run("two that round alike", func(t *testing.T) {
		files{top: touch + "resources: [a.yaml]", "app/a.yaml": widget("[9007199254740996]")}.
			fails(t, Options{}, "app/a.yaml:1: Kustomize rounds this number", top+":1")
	})
	t.Run("copied into text", func(t *testing.T) {
		files{
			top:          touch + "resources: [a.yaml]\nreplacements: [{source: {kind: Widget, fieldPath: x}, targets: [{select: {kind: Widget}, fieldPaths: [parts]}]}]",
			"app/a.yaml": widget("text"),
		}.fails(t, Options{}, top+":1: Kustomize rounds this number, and then copies it")
	})
}

func TestWhatKustomizeWouldLoseIsRefused(t *testing.T) {
	const resources = "resources: [a.yaml]\n"
	const allowList = "apiVersion: example.com/v1\nkind: AllowList\nmetadata: {name: a}\n"
	for want, f := range map[string]files{
		top + ":3: a second document":                   {top: resources + "---\nnamePrefix: a"},
		top + `:2: duplicate key "resources"`:           {top: resources + "resources: []"},
		top + ":2: duplicate key, set on line 1 in":     {top: resources + "Resources: []"},
		top + ":3: duplicate key, set on line 2 in":     {top: "patches:\n- path: a\n  PATH: b"},
		"app/p.yaml:3: a second document":               {top: "patches: [{path: p.yaml}]", "app/p.yaml": "[]\n---\n[]"},
		"app/r.yaml:3: a second document":               {top: "replacements: [{path: r.yaml}]", "app/r.yaml": "a: b\n---\na: b"},
		"app/a.yaml:1: Kustomize takes any kind":        {top: resources, "app/a.yaml": allowList + "items: []"},
		"app/a.yaml:2: Kustomize takes any kind":        {top: resources, "app/a.yaml": "kind: List\nitems: [{kind: AList, metadata: {name: a}, items: ~}]"},
		"app/a.yaml:4: a Unicode line break":            {top: resources, "app/a.yaml": strings.TrimSpace(configMap("a")) + "\u2028---\n" + configMap("b")},
		"app/e.env:2: Kustomize would drop this line":   {top: "secretGenerator: [{name: s, envs: [e.env]}]", "app/e.env": "A=1\nB=" + strings.Repeat("x", 1<<16) + "\nC=1"},
		"app/kustomization.yaml: kustomization.yml is ": {top: resources, "app/kustomization.yml": resources},
	} {
		t.Run(want, func(t *testing.T) { f.fails(t, Options{}, want) })
	}
	t.Run("the remedy for a kind that ends in List", func(t *testing.T) {
		got := files{top: resources + "patches: [{target: {name: a}, patch: '- {op: add, path: /items, value: []}'}]", "app/a.yaml": allowList}.output(t, Options{})
		if !strings.Contains(got, "items: []\nkind: AllowList") {
			t.Error(got)
		}
	})
}

// Whatever lies between two objects, a build that passes has as many as any YAML reader finds.
func TestNoDocumentIsLost(t *testing.T) {
	pieces := []string{"\n", "\n", "\n", "---", "---", "\n---\n", "\n---\n", "...", " ", "\t", "# c", "\r", "\r\n", "\u0085", "\u2028", "\ufeff", "null", "{}", "!!map", "&a", "%YAML 1.1"}
	random, passed := rand.New(rand.NewPCG(3, 4)), 0
	for range 20_000 {
		var text string
		for range 3 {
			for range random.IntN(4) {
				text += pieces[random.IntN(len(pieces))]
			}
			text += []string{"{kind: A, metadata: {name: a}}", "kind: A\nmetadata: {name: a}\n", ""}[random.IntN(3)]
		}
		clean, documents, err := new(inputSet).addYAML(site{}, asResources, []byte(text))
		if err != nil {
			continue
		}
		if read, err := new(resource.Factory).RNodesFromBytes(clean); err == nil {
			if passed++; len(read) != len(flatten(documents)) {
				t.Fatalf("Kustomize finds %d objects of %d in %q", len(read), len(flatten(documents)), text)
			}
		}
	}
	if passed < 1000 {
		t.Errorf("only %d inputs passed", passed)
	}
}
