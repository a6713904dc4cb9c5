package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// A Reference names a chart in a repository.
type Reference struct {
	Repo    string // starts with https://, http:// or oci://
	Name    string
	Version string // exact, a range, or empty for the newest
	Devel   bool   // whether the newest may be a pre-release
}

// Pull returns a chart's archive, for [Unpack]. Only an OCI registry needs the
// helm program.
func Pull(ctx context.Context, client *fetch.Client, ref Reference) ([]byte, error) {
	ref.Repo = strings.TrimSuffix(ref.Repo, "/")
	switch {
	case strings.HasPrefix(ref.Repo, "oci://"):
		return pullFromRegistry(ctx, client, ref)
	case fetch.IsHTTP(ref.Repo):
		return pullByIndex(ctx, client, ref)
	}
	return nil, errors.New("its repo must start with https://, http:// or oci://")
}

// maxCause bounds how much of a registry's answer an error shows.
const maxCause = 300

func pullFromRegistry(ctx context.Context, client *fetch.Client, ref Reference) ([]byte, error) {
	address := ref.Repo + "/" + ref.Name
	if err := client.Allow(address); err != nil {
		return nil, err
	}
	program, err := newProgram(client)
	if err != nil {
		return nil, err
	}
	_, err = run(ctx, program, "pull", address, "--version="+ref.Version, fmt.Sprintf("--devel=%t", ref.Devel))
	if failed, ok := errors.AsType[*Error](err); ok {
		err = fmt.Errorf("%.*s", maxCause, failed.Cause) // a pull is given no values to quote
	}
	if err != nil {
		return nil, fetch.Failed(address, err)
	}
	names, err := fs.Glob(program.Dir.FS(), "*.tgz")
	if err != nil || len(names) != 1 {
		return nil, fetch.Failed(address, errors.New("helm pull wrote no archive"))
	}
	return program.Dir.ReadFile(names[0])
}

// An indexEntry is one version of a chart in a repository's index.yaml.
type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
}

// pullByIndex does not use `helm pull`, which would follow the index and its
// redirects to any URL.
func pullByIndex(ctx context.Context, client *fetch.Client, ref Reference) ([]byte, error) {
	text, err := client.Download(ctx, ref.Repo+"/index.yaml")
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]indexEntry `json:"entries"`
	}
	if k8syaml.Unmarshal(text, &index) != nil {
		return nil, fetch.Failed(ref.Repo, errors.New("it is not a chart repository"))
	}
	entry, ok := chooseVersion(index.Entries[ref.Name], ref)
	if !ok {
		return nil, fmt.Errorf("%s has no such chart or version; check both", fetch.Display(ref.Repo))
	}
	address, err := url.Parse(ref.Repo + "/")
	if err == nil {
		address, err = address.Parse(entry.URLs[0])
	}
	if err != nil {
		return nil, fetch.Failed(ref.Repo, errors.New("its index gives no valid URL for the chart"))
	}
	if address.Scheme == "oci" {
		ref.Repo, ref.Version = "oci://"+address.Host+path.Dir(address.Path), entry.Version
		return pullFromRegistry(ctx, client, ref)
	}
	return client.Download(ctx, address.String())
}

// chooseVersion takes the version that is spelled as asked, or else the newest
// in the range, as Helm does (pkg/repo/v1/index.go, IndexFile.Get).
func chooseVersion(entries []indexEntry, ref Reference) (chosen indexEntry, ok bool) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	if i := slices.IndexFunc(entries, func(entry indexEntry) bool { return entry.Version == ref.Version }); i >= 0 {
		return entries[i], true
	}
	anyVersion := "*"
	if ref.Devel {
		anyVersion = ">0.0.0-0"
	}
	wanted, err := semver.NewConstraint(cmp.Or(ref.Version, anyVersion))
	if err != nil {
		return indexEntry{}, false
	}
	var newest *semver.Version
	for _, entry := range entries {
		version, err := semver.NewVersion(entry.Version)
		if err == nil && wanted.Check(version) && (newest == nil || version.GreaterThan(newest)) {
			chosen, newest = entry, version
		}
	}
	return chosen, newest != nil
}
