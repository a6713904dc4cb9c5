package fetchtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ChartLayer is the media type of a Helm chart in a registry.
const ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

const manifestType = "application/vnd.oci.image.manifest.v1+json"

// A Registry is an OCI registry without TLS, which serves until its test ends.
// Like public ones, it wants a token, and gives one to whoever asks.
type Registry struct {
	URL      string // starts with oci://
	Requests atomic.Int32
	Login    string // "user:password"; if set, only that user gets a token

	mu      sync.Mutex
	content map[string]string            // by digest
	tags    map[string]map[string]string // digests, by repository and tag
}

// ServeRegistry starts an empty registry.
func ServeRegistry(t *testing.T) *Registry {
	t.Helper()
	r := &Registry{content: map[string]string{}, tags: map[string]map[string]string{}}
	listener := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(listener.Close)
	r.URL = "oci" + strings.TrimPrefix(listener.URL, "http")
	return r
}

// Push adds an artifact of one layer, and returns its digest.
func (r *Registry) Push(repo, tag, mediaType, layer string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	add := func(content string) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		r.content[digest] = content
		return digest
	}
	digest := add(fmt.Sprintf(`{"schemaVersion": 2, "layers": [{"mediaType": %q, "digest": %q, "size": %d}]}`, mediaType, add(layer), len(layer)))
	if r.tags[repo] == nil {
		r.tags[repo] = map[string]string{}
	}
	r.tags[repo][tag] = digest
	return digest
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.Requests.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	user, password, _ := request.BasicAuth()
	if request.URL.Path == "/token" && (r.Login == "" || r.Login == user+":"+password) {
		_ = json.NewEncoder(w).Encode(map[string]string{"token": "granted"})
		return
	}
	if request.Header.Get("Authorization") != "Bearer granted" {
		w.Header().Set("Www-Authenticate", `Bearer realm="http://`+request.Host+`/token",service="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	name := strings.TrimPrefix(request.URL.Path, "/v2/")
	if repo, ok := strings.CutSuffix(name, "/tags/list"); ok {
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": slices.Sorted(maps.Keys(r.tags[repo]))})
		return
	}
	digest := name[strings.LastIndex(name, "/")+1:]
	if repo, tag, ok := strings.Cut(name, "/manifests/"); ok && r.tags[repo][tag] != "" {
		digest = r.tags[repo][tag]
	}
	content, ok := r.content[digest]
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", manifestType)
	w.Header().Set("Docker-Content-Digest", digest)
	http.ServeContent(w, request, "", time.Time{}, strings.NewReader(content))
}
