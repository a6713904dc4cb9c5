package render

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// A repository is a reference that Kustomize would clone.
type repository struct {
	fetch.Repository
	dir string // within it
}

// parseRepository asks Kustomize's own parser, which is internal and which only
// Origin.Append exposes (api/resource/origin.go, api/internal/git/repospec.go).
func parseRepository(ref string) (repository, bool) {
	if !strings.ContainsAny(ref, ":@") && !strings.Contains(strings.ToLower(ref), "github.com") {
		return repository{}, false
	}
	// Kustomize drops this prefix too, but logs a warning (repospec.go, ignoreForcedGitProtocol).
	for strings.HasPrefix(strings.ToLower(ref), "git::") {
		ref = ref[len("git::"):]
	}
	origin := new(resource.Origin).Append(ref)
	if origin.Repo == "" {
		return repository{}, false
	}
	dir := filepath.ToSlash(origin.Path)
	if placeholder := "notCloned"; !strings.Contains(ref, placeholder) { // what Append gives for the top directory
		dir = strings.TrimPrefix(strings.TrimPrefix(dir, placeholder), "/")
	}
	_, rawQuery, _ := strings.Cut(ref, "?")
	options, _ := url.ParseQuery(rawQuery)
	submodules, err := strconv.ParseBool(options.Get("submodules"))
	return repository{fetch.Repository{URL: origin.Repo, Ref: origin.Ref, Submodules: submodules || err != nil}, dir}, true
}

var repositoryMarker = lazyregexp.New(`^[^:]*://[^?]*(//|\.git($|[/?])|/_git/)`)

// namesRepository reports whether an HTTP URL says where its repository ends.
func namesRepository(ref string) bool { return repositoryMarker().MatchString(ref) }
