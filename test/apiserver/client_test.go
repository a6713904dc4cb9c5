//go:build integration

package apiserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// A reply is the server's answer to one request.
type reply struct {
	code int
	body []byte
}

func (r reply) ok() bool { return r.code < http.StatusMultipleChoices }

func (r reply) String() string {
	var status struct{ Message string }
	_ = json.Unmarshal(r.body, &status) // only a refusal has a message
	return fmt.Sprintf("%s %.300s", http.StatusText(r.code), status.Message)
}

// must ends the test if the request was refused.
func (r reply) must(t *testing.T) reply {
	t.Helper()
	if !r.ok() {
		t.Fatal(r)
	}
	return r
}

func (s *server) try(ctx context.Context, method, target string, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+target, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	if s.user != "" {
		request.Header.Set("Impersonate-User", s.user)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, answer}, err
}

func (s *server) send(t *testing.T, method, target string, body []byte) reply {
	t.Helper()
	answer, err := s.try(t.Context(), method, target, body)
	harness.Must(t, err)
	return answer
}

// A resource is one entry of the server's discovery.
type resource struct {
	Name, Kind string
	Namespaced bool
}

func discoveryPath(object manifest.Object) string {
	if object.Group == "" {
		return "/api/" + object.APIVersion
	}
	return "/apis/" + object.APIVersion
}

// awaitServed waits until discovery lists the kinds of some CRDs.
func (s *server) awaitServed(t *testing.T, definitions ...manifest.Object) {
	t.Helper()
	for _, definition := range definitions {
		plural, group, _ := strings.Cut(definition.Name, ".")
		harness.Await(t, definition.Name+" to be served", func() bool {
			return bytes.Contains(s.send(t, http.MethodGet, "/apis/"+group+"/v1", nil).body, []byte(`"`+plural+`"`))
		})
	}
}

// collection returns the path under which objects like this one live.
func (s *server) collection(t *testing.T, object manifest.Object) string {
	t.Helper()
	prefix := discoveryPath(object)
	if s.resources[object.APIVersion] == nil {
		var list struct{ Resources []resource }
		harness.Must(t, json.Unmarshal(s.send(t, http.MethodGet, prefix, nil).must(t).body, &list))
		s.resources[object.APIVersion] = list.Resources
	}
	for _, r := range s.resources[object.APIVersion] {
		switch {
		case r.Kind != object.Kind || strings.Contains(r.Name, "/"):
		case r.Namespaced:
			return path.Join(prefix, "namespaces", object.Namespace, r.Name)
		default:
			return path.Join(prefix, r.Name)
		}
	}
	t.Fatalf("the server has no %s in %s", object.Kind, object.APIVersion)
	return ""
}

func (s *server) path(t *testing.T, object manifest.Object) string {
	t.Helper()
	return s.collection(t, object) + "/" + object.Name
}

// applyQuery makes a patch a server-side apply, as Flux sends it.
const applyQuery = "?fieldManager=gitops&force=true&fieldValidation=Strict"

func (s *server) apply(t *testing.T, object manifest.Object) reply {
	t.Helper()
	return s.send(t, http.MethodPatch, s.path(t, object)+applyQuery, object.JSON)
}

func (s *server) applyAll(t *testing.T, objects ...manifest.Object) {
	t.Helper()
	for _, object := range objects {
		s.apply(t, object).must(t)
	}
}

func (s *server) deleteAll(t *testing.T, objects ...manifest.Object) {
	t.Helper()
	for _, object := range objects {
		s.send(t, http.MethodDelete, s.path(t, object), nil).must(t)
	}
}

// dryCreate runs admission and validation, and stores nothing.
func (s *server) dryCreate(t *testing.T, object manifest.Object) reply {
	t.Helper()
	return s.send(t, http.MethodPost, s.collection(t, object)+"?dryRun=All&fieldValidation=Strict", object.JSON)
}

// parse reads one object from YAML, after [fmt.Sprintf].
func parse(t *testing.T, format string, args ...any) manifest.Object {
	t.Helper()
	objects, err := manifest.Read("test", fmt.Appendf(nil, format, args...))
	harness.Must(t, err)
	return objects[0]
}

func toJSON(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	harness.Must(t, err)
	return data
}

func namespace(t *testing.T, name string) manifest.Object {
	t.Helper()
	return parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, name)
}
