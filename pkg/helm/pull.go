package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// A Reference names a chart in a repository.
type Reference struct {
	Repo      string // starts with https://, http:// or oci://
	Name      string
	Version   string // exact, a range, or empty for the newest
	Devel     bool   // whether the newest may be a pre-release
	PlainHTTP bool   // whether a registry is asked without TLS
}

// A Pulled is a chart, and what is known of where it came from.
type Pulled struct {
	Chart    Chart
	Home     fs.FS  // holds Dir
	Dir      string // if it was not packed
	Artifact string // the digest of its OCI manifest, if it has one
}

const chartMediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Pull gets a chart from its repository, or from that one's mirror.
func Pull(ctx context.Context, client *fetch.Client, ref Reference) (Pulled, error) {
	ref.Repo = strings.TrimSuffix(ref.Repo, "/")
	if !fetch.IsOCI(ref.Repo) && !fetch.IsHTTP(ref.Repo) {
		return Pulled{}, errors.New("its repo must start with https://, http:// or oci://")
	}
	if ref.Version == "" && ref.Devel {
		ref.Version = ">0.0.0-0"
	}
	ref.Version = cmp.Or(ref.Version, "*")
	address := ref.Repo + "/" + ref.Name
	to, err := client.Route(address)
	switch {
	case to.Path != "" && err == nil:
		return fetch.FromMirror(&client.Router, address, "version "+ref.Version+" at "+to.Path, func(root fs.FS) (Pulled, error) {
			return pullFromDirectory(root, to.Path, ref.Name, ref.Version)
		})
	case fetch.IsHTTP(to.URL):
		if fetch.IsOCI(ref.Repo) {
			ref.Repo = strings.TrimSuffix(to.URL, "/"+ref.Name)
		}
		return pullByIndex(ctx, client, ref) // which asks to be allowed the index
	case err != nil:
		return Pulled{}, err
	}
	from := fetch.Source{URL: to.URL, Range: ref.Version, MediaType: chartMediaType, PlainHTTP: ref.PlainHTTP}
	if fetch.IsFixed(ref.Version) {
		from.Ref, from.Range = strings.ReplaceAll(ref.Version, "+", "_"), "" // a tag cannot hold a plus
	}
	return pullLayer(ctx, client, from)
}

// PullArtifact gets the chart that an OCI artifact is.
func PullArtifact(ctx context.Context, client *fetch.Client, from fetch.Source) (Pulled, error) {
	to, err := client.Route(from.URL)
	if err != nil {
		return Pulled{}, err
	}
	if fetch.IsOCI(to.URL) {
		from.URL = to.URL
		return pullLayer(ctx, client, from)
	}
	// Any other mirror knows a chart by its version alone.
	version := cmp.Or(from.Range, strings.ReplaceAll(from.Ref, "_", "+"))
	if from.Range == "" && (version == "latest" || strings.HasPrefix(version, "sha256:")) {
		version = ""
	}
	slash := strings.LastIndex(from.URL, "/")
	return Pull(ctx, client, Reference{Repo: from.URL[:slash], Name: from.URL[slash+1:], Version: version})
}

func pullLayer(ctx context.Context, client *fetch.Client, from fetch.Source) (Pulled, error) {
	layer, err := client.PullLayer(ctx, from)
	if err != nil {
		return Pulled{}, err
	}
	chart, err := Unpack(layer.Content)
	return Pulled{Chart: chart, Artifact: layer.Artifact}, err
}

// An indexEntry is one version of a chart in a repository's index.yaml.
type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
}

// pullByIndex does not use Helm's downloader, which would follow the index and
// its redirects to any URL.
func pullByIndex(ctx context.Context, client *fetch.Client, ref Reference) (Pulled, error) {
	index := ref.Repo + "/index.yaml"
	to, err := client.Route(index)
	if err != nil {
		return Pulled{}, err
	}
	remember := func(what, version string, get func() ([]byte, error)) ([]byte, error) {
		name := []string{cmp.Or(to.URL, to.Path), what, ref.Name, version}
		return client.Remember(ctx, fetch.Request{Name: name, Fixed: fetch.IsFixed(version)}, get)
	}
	text, err := remember("entry", ref.Version, func() ([]byte, error) {
		entry, err := findEntry(ctx, client, ref)
		if err != nil {
			return nil, err
		}
		return k8syaml.Marshal(entry)
	})
	var entry indexEntry
	if err := cmp.Or(err, k8syaml.Unmarshal(text, &entry)); err != nil {
		return Pulled{}, err
	}
	address, err := url.Parse(index)
	if err == nil {
		address, err = address.Parse(entry.URLs[0])
	}
	if err != nil {
		return Pulled{}, fetch.Failed(ref.Repo, errors.New("its index gives no valid URL for the chart"))
	}
	if fetch.IsOCI(entry.URLs[0]) {
		name, _, _ := strings.Cut(address.Path, ":")
		tag := strings.ReplaceAll(entry.Version, "+", "_")
		return PullArtifact(ctx, client, fetch.Source{URL: "oci://" + address.Host + name, Ref: tag, MediaType: chartMediaType})
	}
	var chart Chart
	archive, err := remember("archive", entry.Version, func() ([]byte, error) {
		archive, err := client.Download(ctx, address.String())
		if err == nil {
			chart, err = Unpack(archive) // so that a damaged one is not kept
		}
		return archive, err
	})
	if err == nil && chart == nil {
		chart, err = Unpack(archive)
	}
	return Pulled{Chart: chart}, err
}

func findEntry(ctx context.Context, client *fetch.Client, ref Reference) (indexEntry, error) {
	text, err := client.Download(ctx, ref.Repo+"/index.yaml")
	if err != nil {
		return indexEntry{}, err
	}
	var index struct {
		Entries map[string][]indexEntry `json:"entries"`
	}
	if k8syaml.Unmarshal(text, &index) != nil {
		return indexEntry{}, fetch.Failed(ref.Repo, errors.New("it is not a chart repository"))
	}
	entries := slices.DeleteFunc(index.Entries[ref.Name], func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	if i := fetch.Newest(versions, ref.Version); i >= 0 {
		return entries[i], nil
	}
	return indexEntry{}, fmt.Errorf("%s has no such chart or version; check both", fetch.Display(ref.Repo))
}
