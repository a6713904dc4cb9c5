package main

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
}

// savedForms keep each line's number.
var savedForms = map[string]func(string) string{
	"BOM":             func(text string) string { return "\ufeff" + text },
	"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"UTF-16LE":        func(text string) string { return utf16(unicode.LittleEndian)(strings.ReplaceAll(text, "\n", "\r\n")) },
	"UTF-16BE":        utf16(unicode.BigEndian),
	"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"end markers":     func(text string) string { return strings.ReplaceAll(text, "\n---\n", "\n...\n") + "...\n" },
	"empty documents": func(text string) string { return text + "---\n---\n# nothing\n---\n" },
}

// ownProjects returns the ZooKeeper overlays and each example, as files.
func ownProjects(t *testing.T) map[string]map[string]string {
	t.Helper()
	const top = "../.."
	config, err := os.ReadFile(top + "/ensemble.yaml")
	if err != nil {
		t.Fatal(err)
	}
	projects := map[string]map[string]string{"zookeeper": {"ensemble.yaml": string(config)}}
	for _, dir := range []string{"base", "overlays"} {
		for name, content := range readTree(t, filepath.Join(top, dir)) {
			projects["zookeeper"][dir+"/"+name] = content
		}
	}
	configs, _ := filepath.Glob(top + "/examples/*/*/ensemble.yaml")
	if len(configs) == 0 {
		t.Fatal("no examples")
	}
	for _, config := range configs {
		projects[strings.TrimPrefix(filepath.Dir(config), top+"/")] = readTree(t, filepath.Dir(config))
	}
	return projects
}

type result struct {
	Findings []reportedFinding
	Status   int
	Rendered map[string]string
}

func resultOf(t *testing.T, files map[string]string) result {
	t.Helper()
	p := newProject(t, files)
	return result{p.findings(), p.run("render").Status, p.rendered()}
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	t.Parallel()
	for name, clean := range ownProjects(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := resultOf(t, clean)
			for form, save := range savedForms {
				files := maps.Clone(clean)
				for file, content := range files {
					if path.Ext(file) == ".yaml" && !strings.HasPrefix(file, "rendered/") {
						files[file] = save(content)
					}
				}
				if diff := cmp.Diff(want, resultOf(t, files)); diff != "" {
					t.Errorf("%s (-clean +saved):\n%s", form, diff)
				}
			}
		})
	}
}

func TestLinesAreCountedAsEditorsCountThem(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a, annotations: {b: 'c\u2028d'}}\n" +
		"spec: {containers: [{name: c, image: c}], securityContext: {runAsUser: 1}}\n"})
	if got := p.findings("--distro", "openshift", "pod.yaml"); len(got) != 1 || got[0].Location.Line != 4 || got[0].Location.Column != 72 {
		t.Errorf("got %+v, want one finding at 4:72", got)
	}
}
