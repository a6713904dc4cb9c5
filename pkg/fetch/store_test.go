package fetch

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

type files = map[string]string

// read opens a source with a client of its own, as one build does.
func read(t *testing.T, store Store, from Source, name string) string {
	t.Helper()
	client := New([]string{from.URL})
	defer client.Close()
	client.Store = store
	tree, err := client.Open(t.Context(), from)
	if err != nil {
		t.Error(err)
		return ""
	}
	content, err := fs.ReadFile(tree, name)
	if err != nil {
		t.Error(err)
	}
	return string(content)
}

func TestWhenASourceIsLookedUpAgain(t *testing.T) {
	server, registry := fetchtest.Serve(t, nil), fetchtest.ServeRegistry(t)
	publish := func(version string) (commit, digest string) {
		_ = os.Remove(filepath.Join(server.Dir, "repo", "version"))
		commit = server.Commit(t, "repo", files{"version": version})
		server.Git(t, "repo", "tag", "v"+version)
		layer := fetchtest.Archive(t, ".", files{"version": version})
		registry.Push("repo", "latest", "any", layer)
		return commit, registry.Push("repo", version, "any", layer)
	}
	commit, digest := publish("1.0.0")
	git, oci := server.URL+"/repo", registry.URL+"/repo"
	moves := map[Source]bool{
		{URL: git, Ref: commit}: false, {URL: git, Ref: "v1.0.0"}: false, {URL: git, Ref: "main"}: true, {URL: git, Range: "1.x"}: true,
		{URL: oci, Ref: digest}: false, {URL: oci, Ref: "1.0.0"}: false, {URL: oci}: true, {URL: oci, Range: "1.x"}: true,
	}
	first := Store{Run: t.TempDir(), Kept: cache.Box{Dir: t.TempDir()}, MaxAge: time.Hour}
	for from := range moves {
		read(t, first, from, "version")
	}
	publish("1.1.0")
	for from, moving := range moves {
		before := server.Requests.Load() + registry.Requests.Load()
		for name, store := range map[string]Store{"the same run": {Run: first.Run, MaxAge: time.Hour}, "a run soon after": {Kept: first.Kept, MaxAge: time.Hour}} {
			if got := read(t, store, from, "version"); got != "1.0.0" || server.Requests.Load()+registry.Requests.Load() != before {
				t.Errorf("%+v in %s: got %s, or made a request", from, name, got)
			}
		}
		got := read(t, Store{Kept: first.Kept}, from, "version")
		asked := server.Requests.Load()+registry.Requests.Load() != before
		if asked != moving || (got == "1.1.0") != moving {
			t.Errorf("%+v in a later run: got %s, asked: %t", from, got, asked)
		}
	}
}

func TestWhatIsWrittenNeverComesFromAnOldBranch(t *testing.T) {
	for _, branch := range []string{"stable", "v1.2.3"} {
		server := fetchtest.Serve(t, nil)
		publish := func(version string) {
			_ = os.Remove(filepath.Join(server.Dir, "repo", "version"))
			server.Commit(t, "repo", files{"version": version})
			server.Git(t, "repo", "branch", "--force", branch)
		}
		from, kept := Source{URL: server.URL + "/repo", Ref: branch}, cache.Box{Dir: t.TempDir()}
		publish("old")
		read(t, Store{Kept: kept, MaxAge: Recent}, from, "version")
		publish("new")

		run := t.TempDir()
		checked, written := Store{Run: run, Kept: kept, MaxAge: Recent}, Store{Run: run, Kept: kept}
		got := []string{read(t, checked, from, "version"), read(t, written, from, "version"), read(t, checked, from, "version")}
		if !slices.Equal(got, []string{"old", "new", "old"}) {
			t.Errorf("%s: one run checked, wrote and checked %q", branch, got)
		}
		client := New([]string{from.URL})
		client.Store = written
		if _, err := client.Open(t.Context(), from); err != nil || !client.Moving() {
			t.Errorf("%s: a build of it would be cached (%v)", branch, err)
		}
	}
}

func TestWhatIsKeptIsSealed(t *testing.T) {
	const password = "kx83-Tq1v-zz0p"
	server := fetchtest.Serve(t, files{"v1.0.0/values.yaml": "password: " + password})
	from := Source{URL: server.URL + "/repo", Ref: server.Commit(t, "repo", files{password: "a"})}
	use := func(kept cache.Box) (requests int32) {
		before := server.Requests.Load()
		read(t, Store{Kept: kept}, from, password)
		client := New([]string{server.URL})
		defer client.Close()
		client.Store.Kept = kept
		if got, err := client.Download(t.Context(), server.URL+"/v1.0.0/values.yaml"); !strings.Contains(string(got), password) {
			t.Errorf("got %q, %v", got, err)
		}
		return server.Requests.Load() - before
	}
	kept := cache.Box{Dir: t.TempDir(), Secret: "mine"}
	first := use(kept)
	names, _ := filepath.Glob(filepath.Join(kept.Dir, "*"))
	for _, name := range names {
		if content, _ := os.ReadFile(name); strings.Contains(string(content), password) || strings.Contains(string(content), server.URL) {
			t.Errorf("%s can be read", name)
		}
	}
	if again, other := use(kept), use(cache.Box{Dir: kept.Dir, Secret: "another's"}); again != 0 || other != first {
		t.Errorf("%d requests, then %d with the secret and %d without", first, again, other)
	}
}

func TestClientsOfOneRunFetchOnce(t *testing.T) {
	server := fetchtest.Serve(t, files{"a.yaml": "a"})
	store := Store{Run: filepath.Join(t.TempDir(), "run")}
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			client := New([]string{server.URL})
			client.Store = store
			if got, err := client.Download(t.Context(), server.URL+"/a.yaml"); string(got) != "a" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	clients.Wait()
	if got := server.Requests.Load(); got != 1 {
		t.Errorf("%d requests", got)
	}
}

func TestADamagedOrUnwritableStoreOnlyCostsTime(t *testing.T) {
	server := fetchtest.Serve(t, nil)
	from := Source{URL: server.URL + "/repo", Ref: server.Commit(t, "repo", files{"a": "sound"})}
	store := Store{Kept: cache.Box{Dir: t.TempDir()}}
	read(t, store, from, "a")
	kept, _ := filepath.Glob(filepath.Join(store.Kept.Dir, "*"))
	if len(kept) != 2 {
		t.Fatalf("kept %q, want a pin and its content", kept)
	}
	for i, store := range []Store{store, store, {Kept: cache.Box{Dir: filepath.Join(kept[0], "under a file")}}} {
		if err := os.WriteFile(kept[i%2], []byte("damaged"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := read(t, store, from, "a"); got != "sound" {
			t.Errorf("got %q", got)
		}
	}
}

func TestKeptContentNeedsWhatItsFetchNeeded(t *testing.T) {
	const object = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"
	storage := fetchtest.Serve(t, files{"a.yaml": object})
	server := fetchtest.Serve(t, files{"v1.0.0/a.yaml": "-> " + storage.URL + "/a.yaml"})
	store := Store{Kept: cache.Box{Dir: t.TempDir()}}
	download := func(allowed ...string) error {
		client := New(allowed)
		defer client.Close()
		client.Store = store
		_, err := client.Download(t.Context(), server.URL+"/v1.0.0/a.yaml")
		return err
	}
	if err := errors.Join(download(server.URL, storage.URL), download(server.URL, storage.URL)); err != nil || storage.Requests.Load() != 1 {
		t.Fatalf("got %v after %d requests", err, storage.Requests.Load())
	}
	if _, refused := errors.AsType[*NotAllowedError](download(server.URL)); !refused {
		t.Error("the store stood in for a URL that is no longer allowed")
	}
}

func TestMirrors(t *testing.T) {
	server := fetchtest.Serve(t, files{"copy/a.yaml": "served"})
	server.Commit(t, "copy/repo", files{"a.yaml": "cloned"})
	newClient := func(allowed ...string) *Client {
		client := New(allowed)
		t.Cleanup(client.Close)
		client.Root = fetchtest.FS(files{"vendor/a.yaml": "file", "vendor/repo/a.yaml": "any ref", "vendor/repo@v2/a.yaml": "v2"})
		client.Mirrors = files{"https://example.invalid/acme": server.URL + "/copy/", "https://example.invalid/acme/local": "vendor"}
		return client
	}
	for _, allowed := range []string{"https://example.invalid/acme", server.URL} {
		if got, err := newClient(allowed).Download(t.Context(), "https://example.invalid/acme/a.yaml"); string(got) != "served" {
			t.Errorf("with %s allowed: got %q, %v", allowed, got, err)
		}
	}
	if _, err := newClient().Download(t.Context(), "https://example.invalid/acme/a.yaml"); err == nil || !strings.Contains(err.Error(), `remote: ["`+server.URL) {
		t.Errorf("with nothing allowed: got %v", err)
	}
	if got, err := newClient().Download(t.Context(), "https://example.invalid/acme/local/a.yaml"); string(got) != "file" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := newClient().Download(t.Context(), "https://example.invalid/acme/local/b.yaml"); err == nil || !strings.Contains(err.Error(), "its mirror has no vendor/b.yaml") {
		t.Errorf("got %v", err)
	}
	for from, want := range map[Source]string{
		{URL: "https://example.invalid/acme/repo"}:                                "cloned",
		{URL: "https://example.invalid/acme/local/repo.git", Ref: "v1"}:           "any ref",
		{URL: "https://example.invalid/acme/local/repo.git", Ref: "refs/tags/v2"}: "v2",
	} {
		tree, err := newClient(server.URL).Open(t.Context(), from)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := fs.ReadFile(tree, "a.yaml"); string(got) != want {
			t.Errorf("%+v: got %q, %v", from, got, err)
		}
	}
}

func TestPrivateRegistry(t *testing.T) {
	registry := fetchtest.ServeRegistry(t)
	registry.Login = "me:word"
	registry.Push("repo", "1.0.0", "any", fetchtest.Archive(t, ".", files{"a": "private"}))
	from := Source{URL: registry.URL + "/repo", Ref: "1.0.0"}
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	client := New([]string{registry.URL})
	defer client.Close()
	if _, err := client.Open(t.Context(), from); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with no login: got %v", err)
	}
	dir := t.TempDir()
	logins := `{"auths": {"` + strings.TrimPrefix(registry.URL, "oci://") + `": {"auth": "` + base64.StdEncoding.EncodeToString([]byte(registry.Login)) + `"}}}`
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(logins), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(dir, "config.json"))
	if got := read(t, Store{}, from, "a"); got != "private" {
		t.Errorf("got %q", got)
	}
}
