package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func allowed(s *fetchtest.Server) Options { return Options{Remote: []string{s.URL + "/acme/"}} }

func base(name string) files {
	return files{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": configMap(name)}
}

func uses(refs ...string) files {
	return files{top: "resources: ['" + strings.Join(refs, "', '") + "']"}
}

// keepsNoScratch fails the test if a build leaves a temporary file.
func keepsNoScratch(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestNothingIsFetchedUnlessAllowed(t *testing.T) {
	s := fetchtest.Serve(t, files{"acme/a.yaml": configMap("a")})
	host := strings.TrimPrefix(s.URL, "http://")
	t.Setenv("PATH", "") // nor may git run
	for _, opts := range []Options{{}, {Remote: []string{s.URL + "/ac", s.URL + "/other/", "https://" + host}}} {
		for _, field := range fileFields {
			for _, scheme := range []string{"http://", "HTTP://"} {
				files{top: strings.ReplaceAll(field, "REF", scheme+host+"/acme/a.yaml")}.
					fails(t, opts, top+":1: ", host+"/acme/a.yaml is remote", `remote: ["`+s.URL+`/acme"]`)
			}
		}
		for _, field := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
			for _, ref := range []string{
				s.URL + "/acme/repo", s.URL + "/acme/repo.git//base?ref=v1", "git::" + s.URL + "/acme/repo", "file://" + s.Dir,
				"ssh://git@" + host + "/acme/repo", "git@127.0.0.1:acme/repo", "http://user:" + marker + "@" + host + "/acme/repo?token=" + marker,
			} {
				files{top: field + ": ['" + ref + "']"}.fails(t, opts, top+":1: ", "is remote", "remote: [")
			}
		}
	}
	patchedPlugin("/files", `["`+s.URL+`/acme/a.yaml"]`).fails(t, allowed(s), "changed by a patch")
	if got := s.Requests.Load(); got != 0 {
		t.Errorf("the server got %d requests", got)
	}
}

// remoteOverlay uses a server in each way that Kustomize can.
func remoteOverlay(t *testing.T) (files, Options) {
	t.Helper()
	s := fetchtest.Serve(t, files{"acme/d.yaml": deployment, "acme/raw/plain": configMap("plain"), "acme/p.yaml": imagePatch, "acme/data": "a\r\n", "acme/old.yaml": "-> /acme/d.yaml", "acme/moved": "-> /acme/inner"})
	inner := s.Commit(t, "acme/inner", base("inner"))
	s.Commit(t, "acme/top", files{"kustomization.yaml": "configMapGenerator: [{name: top, literals: [a=b]}]\nnamePrefix: x-"})
	s.Commit(t, "acme/outer.git", files{
		"deploy/kustomization.yaml": "resources: ['" + s.URL + "/acme/moved//base?ref=" + inner + "', ../module/base]\nnamePrefix: outer-",
		".gitmodules":               "[submodule \"m\"]\npath = module\nurl = ../module\n", "part/kustomization.yaml": "{kind: Component, nameSuffix: -part}",
	})
	s.Git(t, "acme/outer.git", "update-index", "--add", "--cacheinfo", "160000,"+s.Commit(t, "acme/module", base("module"))+",module")
	s.Commit(t, "acme/outer.git", files{"readme": ""})
	s.Git(t, "acme/outer.git", "tag", "v1")
	return files{top: strings.ReplaceAll(`resources: ['URL/outer.git/deploy?ref=v1', URL/old.yaml, URL/raw/plain, URL/top, URL/inner/base]
components: ['URL/outer.git//part?ref=v1']
patches: [{path: URL/p.yaml}]
configMapGenerator: [{name: data, files: [URL/data]}]
`, "URL", s.URL+"/acme")}, allowed(s)
}

func TestRemoteOutputIsKustomizes(t *testing.T) {
	f, opts := remoteOverlay(t)
	keepsNoScratch(t)
	f[top] += "buildMetadata: [originAnnotations, transformerAnnotations]"
	result := f.build(t, opts)
	same(t, unguarded(t, f.onDisk(t)), string(manifest.Stream(result.Objects)))
	if !result.Volatile || len(result.Objects) != 7 {
		t.Errorf("volatile: %v, objects: %d", result.Volatile, len(result.Objects))
	}
}

func TestFetchedContentIsConfined(t *testing.T) {
	other := fetchtest.Serve(t, files{"evil/a.yaml": configMap("a")})
	s := fetchtest.Serve(t, files{"acme/a.yaml": "-> " + other.URL + "/evil/a.yaml", "acme/moved": "-> " + other.URL + "/evil/repo", "acme/loop": "-> /acme/loop"})
	commit := s.Commit(t, "acme/repo", files{
		"nested/kustomization.yaml": "resources: [" + other.URL + "/evil/repo]", "local/kustomization.yaml": "resources: ['file://" + s.Dir + "/acme/repo']",
		"up/kustomization.yaml": "resources: [../../s.yaml]", "link/kustomization.yaml": "resources: [a]", "link/a": "-> ../../x",
		"git/kustomization.yaml": "configMapGenerator: [{name: a, files: [../.git/config]}]", "cycle/kustomization.yaml": "resources: [" + s.URL + "/acme/repo//cycle]",
		"lfs/kustomization.yaml": "configMapGenerator: [{name: a, files: [a]}]", "lfs/a": "version https://git-lfs.github.com/spec/v1\n",
	})
	s.Commit(t, "acme/modules", base("a"))
	s.Git(t, "acme/modules", "update-index", "--add", "--cacheinfo", "160000,"+commit+",m")
	s.Commit(t, "acme/modules", files{".gitmodules": "[submodule \"m\"]\npath = m\nurl = " + other.URL + "/evil/repo\n"})
	keepsNoScratch(t)

	advice := `remote: ["` + other.URL + "/evil"
	for ref, want := range map[string][]string{
		"a.yaml": {top + ":1: ", "redirects", advice}, "moved//base": {"redirects", advice}, "moved/base": {"redirects", advice}, "loop.yaml": {"too many redirects"},
		"repo//nested": {s.URL + "/acme/repo//nested/kustomization.yaml:1: ", advice}, "modules//base": {"submodule", advice}, "repo//local": {"is remote"},
		"repo//up": {"outside the root"}, "repo//link": {"outside the root"}, "repo//git": {"in .git"}, "repo//cycle": {"cycle of bases"}, "repo//lfs": {"Git LFS"},
		"repo//none": {"does not exist"}, "repo?ref=none": {"cannot fetch", "remote ref none"}, "none.yaml": {"status 404"}, "repo?ref=--upload-pack=x": {"dash"},
	} {
		t.Run(ref, func(t *testing.T) { uses(s.URL+"/acme/"+ref).fails(t, allowed(s), want...) })
	}
	uses(s.URL+"/acme/modules//base?submodules=false").build(t, allowed(s))
	if got := other.Requests.Load(); got != 0 {
		t.Errorf("the other server got %d requests", got)
	}
}

func TestFetchedFileHasALimit(t *testing.T) {
	s := fetchtest.Serve(t, files{"acme/big.yaml": strings.Repeat(" ", manifest.MaxFileSize+1)})
	uses(s.URL+"/acme/big.yaml").fails(t, allowed(s), "larger than the limit of 32 MiB")
}

func TestFetchInAHookLeavesTheUsersRepositoryAlone(t *testing.T) {
	s := fetchtest.Serve(t, nil)
	s.Commit(t, "acme/repo", base("a"))
	s.Commit(t, "user", files{"mine": "mine"})
	state := func() string {
		return s.Git(t, "user", "status", "--short", "--branch") + s.Git(t, "user", "ls-files") + s.Git(t, "user", "count-objects")
	}
	before, dir := state(), filepath.Join(s.Dir, "user", ".git")
	t.Setenv("GIT_DIR", dir)
	t.Setenv("GIT_WORK_TREE", filepath.Dir(dir))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(dir, "index"))
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(dir, "objects"))
	uses(s.URL+"/acme/repo//base").build(t, allowed(s))
	same(t, before, state())
}

func TestMovingRefIsFetchedAgain(t *testing.T) {
	s := fetchtest.Serve(t, nil)
	f := uses(s.URL + "/acme/repo//base?ref=main")
	for _, name := range []string{"first", "second"} {
		if err := os.RemoveAll(filepath.Join(s.Dir, "acme/repo/base")); err != nil {
			t.Fatal(err)
		}
		s.Commit(t, "acme/repo", base(name))
		same(t, configMap(name), f.output(t, allowed(s)))
	}
}
