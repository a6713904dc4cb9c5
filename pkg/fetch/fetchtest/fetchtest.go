// Package fetchtest serves files, charts and Git repositories on loopback, for tests.
package fetchtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

// A Server serves until its test ends.
type Server struct {
	URL      string
	Dir      string // holds the repositories
	Requests atomic.Int32
}

// Serve serves files by their paths, and the repositories that [Server.Commit]
// makes. A content of "-> URL" redirects whatever lies under its name. A request
// with /stuck in its path is never answered.
func Serve(t *testing.T, files map[string]string) *Server {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Dir: t.TempDir()}
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + s.Dir, "GIT_HTTP_EXPORT_ALL=1"}}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		for name, text := range files {
			rest, under := strings.CutPrefix(r.URL.RequestURI(), "/"+name)
			if target, moved := strings.CutPrefix(text, "-> "); moved && under {
				http.Redirect(w, r, target+rest, http.StatusFound)
				return
			}
		}
		if text, ok := files[r.URL.Path[1:]]; ok {
			_, _ = io.WriteString(w, text)
		} else if strings.Contains(r.URL.Path, "/stuck") {
			<-r.Context().Done()
		} else {
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.URL = listener.URL
	return s
}

// Git runs git in one of the server's repositories, and returns what it prints.
func (s *Server) Git(t *testing.T, repo string, args ...string) string {
	t.Helper()
	options := []string{"-C", filepath.Join(s.Dir, repo), "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	command := exec.CommandContext(t.Context(), "git", append(options, args...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %s", args, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit adds files to a repository's main branch, and returns the commit.
func (s *Server) Commit(t *testing.T, repo string, files map[string]string) string {
	t.Helper()
	if err := os.CopyFS(filepath.Join(s.Dir, repo), FS(files)); err != nil {
		t.Fatal(err)
	}
	s.Git(t, repo, "init", "--quiet", "--initial-branch=main")
	s.Git(t, repo, "add", "--ignore-removal", ".")
	s.Git(t, repo, "commit", "--quiet", "--message=test")
	return s.Git(t, repo, "rev-parse", "HEAD")
}

// FS holds files by their paths. A content of "-> TARGET" makes a link.
func FS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

// Archive packs files under a directory, as a chart is packed.
func Archive(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	for name, text := range files {
		if err := writer.WriteHeader(&tar.Header{Name: dir + "/" + name, Size: int64(len(text)), Mode: 0o600}); err != nil {
			t.Fatal(err)
		}
		if _, err := writer.Write([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if writer.Close() != nil || zipped.Close() != nil {
		t.Fatal("cannot close the archive")
	}
	return archive.String()
}
