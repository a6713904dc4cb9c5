package render

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// fileFields spells, for each field that can name a file, a kustomization that names REF.
var fileFields = []string{
	"resources: ['REF']", "bases: ['REF']", "crds: ['REF']", "configurations: ['REF']", "openapi: {path: 'REF'}",
	"patches: [{path: 'REF'}]", "patchesJson6902: [{path: 'REF'}]", "patchesStrategicMerge: ['REF']", "replacements: [{path: 'REF'}]",
	"generators: ['REF']", "transformers: ['REF']", "validators: ['REF']", "components: ['REF']", "PATCHES: [{Path: 'REF'}]",
	"configMapGenerator: [{name: a, files: ['REF']}]", "configMapGenerator: [{name: a, envs: ['REF']}]",
	"secretGenerator: [{name: a, files: ['key=REF']}]", "secretGenerator: [{name: a, env: 'REF'}]",
	builtin("transformers", "PatchTransformer", "path: 'REF'"), builtin("validators", "PatchTransformer", "PATH: 'REF'"),
	builtin("transformers", "PatchJson6902Transformer", "path: 'REF'"), builtin("transformers", "PatchStrategicMergeTransformer", "paths: ['REF']"),
	builtin("transformers", "ReplacementTransformer", "replacements: [{path: 'REF'}]"), builtin("transformers", "ValueAddTransformer", "targetFilePath: 'REF'"),
	builtin("generators", "ConfigMapGenerator", "files: ['REF']"), builtin("generators", "SecretGenerator", "envs: ['REF']"),
}

func builtin(list, kind, fields string) string {
	return list + `: ["{apiVersion: builtin, kind: ` + kind + ", metadata: {name: a}, " + fields + `}"]`
}

// The file system here follows links out of the root, so only the build's own checks stand in the way.
func TestReadsStayInsideTheRoot(t *testing.T) {
	root := files{
		top: "", "app/up": "-> ../..", "app/out.yaml": "-> ../../outside.yaml", "app/git": "-> ../.git", "app/loop": "-> loop",
		".git/config": secret, "sub/.GiT/config": secret, "sub/.git./config": secret, "sub/GIT~1/config": secret, "sub/.g\u200cit/config": secret,
	}.onDisk(t)
	outside := filepath.Join(root, "..", "outside.yaml")
	if err := os.WriteFile(outside, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(root, "app", "absolute")); err != nil {
		t.Fatal(err)
	}
	for ref, want := range map[string]string{
		"../../outside.yaml": "outside the root", "../../root/app/x": "outside the root", "up/outside.yaml": "outside the root", "out.yaml": "outside the root",
		outside: "absolute path", rootMount + "/app/x": "absolute path", "absolute": "absolute path", "loop": "loop of symbolic links",
		"../.git/config": "in .git", "git/config": "in .git", "../sub/.GiT/config": "in .git", "../sub/.git./config": "in .git",
		"../sub/GIT~1/config": "in .git", "../sub/.g\u200cit/config": "in .git",
	} {
		for _, field := range fileFields {
			if err := os.WriteFile(filepath.Join(root, top), []byte(strings.ReplaceAll(field, "REF", ref)), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := Build(t.Context(), os.DirFS(root), "app", Options{})
			if err == nil || !strings.HasPrefix(err.Error(), top+":1: ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s with %s: got %v, want %q", field, ref, err, want)
			}
		}
	}
	for overlay, want := range map[string]string{"..": "outside the root", "app/up": "outside the root", "none": "does not exist", top: "is a file", "sub": "has no kustomization"} {
		if _, err := Build(t.Context(), os.DirFS(root), overlay, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("overlay %s: got %v, want %q", overlay, err, want)
		}
	}
}

type unreadableFS struct {
	fstest.MapFS

	name string
}

func (u unreadableFS) Open(name string) (fs.File, error) {
	if name == u.name {
		return nil, &fs.PathError{Op: "open", Path: "/machine/" + name, Err: fs.ErrPermission}
	}
	return u.MapFS.Open(name)
}

func (u unreadableFS) ReadFile(name string) ([]byte, error) {
	return fs.ReadFile(struct{ fs.FS }{u}, name)
}

func TestFailedReadIsTheError(t *testing.T) {
	for name := range everyField() {
		_, err := Build(t.Context(), unreadableFS{everyField().fs(), name}, "app", Options{})
		if err == nil || !strings.HasSuffix(err.Error(), "cannot be read: permission denied") || !strings.Contains(err.Error(), filepath.Base(name)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyRegularFilesAreRead(t *testing.T) {
	fsys := files{top: "resources: [pipe]"}.fs()
	fsys["app/pipe"] = &fstest.MapFile{Mode: fs.ModeNamedPipe, Data: []byte(secret)}
	if _, err := Build(t.Context(), fsys, "app", Options{}); err == nil || !strings.Contains(err.Error(), "pipe is not a regular file") {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	bomb := "{kind: A, metadata: {name: a}, a0: &a0 [x,x,x,x,x,x,x,x,x]"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf(", a%d: &a%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	bomb += "}"
	diamonds := files{top: "resources: [../0]", "30/kustomization.yaml": "resources: []"}
	for i := range 30 {
		diamonds[fmt.Sprint(i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%d, ../%[1]d]", i+1)
	}
	const expands = "aliases expand past the limit"
	for name, test := range map[string]struct {
		files
		want string
	}{
		"bomb in a resource":      {files{top: "resources: [a]", "app/a": bomb}, expands},
		"bomb in a kustomization": {files{top: bomb}, expands},
		"bomb in a patch file":    {files{top: "patches: [{path: a}]", "app/a": bomb}, expands},
		"bomb in a schema":        {files{top: "openapi: {path: a}", "app/a": bomb}, expands},
		"bomb in an inline patch": {files{top: "patches: [{patch: '" + bomb + "'}]"}, expands},
		"bomb in a merge patch":   {files{top: "patchesStrategicMerge: ['" + bomb + "']"}, expands},
		"bomb in a plugin":        {files{top: "transformers: ['" + bomb + "']"}, expands},
		"bomb in a plugin's text": {files{top: builtin("transformers", "PatchJson6902Transformer", "jsonOp: '"+bomb+"'")}, expands},
		"self-referring alias":    {files{top: "resources: [a]", "app/a": configMap("a") + "spec: &s {a: *s}"}, "app/a:5: an alias refers to a value that contains it"},
		"copy bomb": {files{
			top:     "{resources: [a], patches: [{path: p, target: {kind: Widget}}]}",
			"app/a": widget("[" + strings.Repeat("x", 1000) + "]"), "app/p": strings.Repeat("- {op: copy, from: /parts, path: /parts/-}\n", 32),
		}, "app/p: the patch copies more than the limit"},
		"cycle":        {files{top: "resources: [../b]", "b/kustomization.yaml": "resources: [../app]"}, "b/kustomization.yaml:1: cycle of bases: app includes itself"},
		"base above":   {files{top: "resources: [..]", "kustomization.yaml": "resources: []"}, top + ":1: cycle of bases, as Kustomize sees it"},
		"diamonds":     {diamonds, "limit of 2000 kustomizations"},
		"large file":   {files{top: "configMapGenerator: [{name: a, files: [a]}]", "app/a": strings.Repeat("x", manifest.MaxFileSize+1)}, "app/a: larger than the limit of 32 MiB"},
		"large build":  {files{top: "configMapGenerator: [{name: a, files: [" + strings.Repeat("a,", 300) + "]}]", "app/a": strings.Repeat("x", 1<<20)}, "limit of 256 MiB"},
		"many objects": {files{top: "resources: [a, a]", "app/a": strings.Repeat(widget("[]")+"---\n", manifest.MaxObjects/2+1)}, "limit of 20000 objects"},
	} {
		t.Run(name, func(t *testing.T) { test.fails(t, Options{}, test.want) })
	}
}

func TestPluginsRunNoProgram(t *testing.T) {
	const function = `{apiVersion: example.com/v1, kind: Run, metadata: {name: a, annotations: {config.kubernetes.io/function: "exec: {path: ./run}"}}}`
	const refused = "not one of Kustomize's builtin plugins"
	files{top: "generators: [g.yaml]", "app/g.yaml": function}.fails(t, Options{}, "app/g.yaml:1: ", refused)
	files{top: "validators: ['" + function + "']"}.fails(t, Options{}, top+":1: ", refused)
	patchedPlugin("/apiVersion", "example.com/v1").fails(t, Options{}, refused)
	patchedPlugin("/kind", "HelmChartInflationGenerator").fails(t, Options{Helm: true}, "cannot be configured in a directory")
	patchedPlugin("/files", `["../../outside.yaml"]`).fails(t, Options{}, "changed by a patch")
}

func TestOnlyGeneratorsAreSkipped(t *testing.T) {
	const plugin, account = "{apiVersion: example.com/v1, kind: Run, metadata: {name: a}}", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}"
	skip := Options{SkipGenerators: true}
	result, err := Build(t.Context(), files{
		top:          "resources: [a.yaml]\ngenerators: [g.yaml]",
		"app/a.yaml": account,
		"app/g.yaml": "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: b}}\n---\n" + plugin,
	}.fs(), "app", skip)
	if err != nil {
		t.Fatal(err)
	}
	if left := result.Generators; len(result.Objects) != 2 || len(left) != 1 || left[0].ID.Kind != "Run" || left[0].At.Line != 3 {
		t.Errorf("got %d objects, and skipped %+v", len(result.Objects), left)
	}
	files{top: "resources: [a.yaml]\ntransformers: ['" + plugin + "']", "app/a.yaml": account}.fails(t, skip, "not one of Kustomize's builtin plugins")
}

// patchedPlugin has a generator whose configuration changes after it is checked.
func patchedPlugin(path, value string) files {
	return files{
		top:                        "generators: [g]",
		"app/g/kustomization.yaml": "{resources: [g.yaml], patches: [{path: p.yaml, target: {name: a}}]}",
		"app/g/g.yaml":             "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}}",
		"app/g/p.yaml":             "- {op: add, path: " + path + ", value: " + value + "}",
	}
}

// Kustomize retries an entry that fails as a repository, if it reads like one.
func TestFailedEntryIsNeverCloned(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\n: >\"$0.ran\"\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	files{top: "resources: [a.yaml, team@v1/a/b.yaml]", "app/a.yaml": secret, "app/team@v1/a/b.yaml": secret}.fails(t, Options{}, "defined twice")
	files{top: `transformers: ["team@v1/a/b: 1\nkind: PatchTransformer\napiVersion: builtin\nmetadata: {name: a}\nx: 'a\n----\n'"]`}.fails(t, Options{}, top+":1: ")
	if _, err := os.Stat(filepath.Join(dir, "git.ran")); err == nil {
		t.Error("git ran")
	}
}
