package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

// A Source is a tree of files that a controller fetches: a Git repository, or an
// OCI artifact if its URL starts with oci://.
type Source struct {
	URL string
	Ref string // a branch, a tag, a commit or a digest; empty for the default branch, or the tag "latest"

	// Range chooses the newest tag within it, in place of Ref. Only tags that match
	// the regular expression TagFilter count.
	Range, TagFilter string

	Submodules bool   // of a Git repository
	MediaType  string // of an artifact's layer; empty for the first
	PlainHTTP  bool   // whether the registry is asked without TLS
}

// Open returns the files of a source.
func (c *Client) Open(ctx context.Context, from Source) (fs.FS, error) {
	to, err := c.Route(from.URL)
	if err != nil {
		return nil, err
	}
	if to.Path != "" {
		return c.openMirrored(from.URL, to.Path, from.Ref)
	}
	written := from.URL
	from.URL = to.URL
	ref, err := c.resolve(ctx, from)
	if err != nil {
		return nil, err
	}
	if !IsOCI(from.URL) {
		return c.Clone(ctx, Repository{URL: written, Ref: ref, Submodules: from.Submodules})
	}
	return c.rememberTree(ctx, []string{from.URL, "artifact", from.MediaType}, ref, func() ([]byte, error) {
		layer, err := c.pullLayer(ctx, from, ref)
		if err != nil {
			return nil, err
		}
		packed, err := packLayer(layer, c.MaxSize)
		if err != nil {
			return nil, Failed(from.URL, err)
		}
		return packed, nil
	})
}

// rememberTree is [Client.Remember] for the tree that get packs. A branch may be named like a version.
func (c *Client) rememberTree(ctx context.Context, name []string, ref string, get func() ([]byte, error)) (fs.FS, error) {
	packed, err := c.Remember(ctx, Request{Name: append(name, ref), Fixed: IsFixed(ref), Moves: isOfBranch}, get)
	if err != nil {
		return nil, err
	}
	t, err := openTree(packed)
	return source.FS{Store: t}, err
}

// resolve returns the ref to fetch from a routed source.
func (c *Client) resolve(ctx context.Context, from Source) (string, error) {
	if from.Range == "" && IsOCI(from.URL) {
		return cmp.Or(from.Ref, "latest"), nil
	} else if from.Range == "" {
		return from.Ref, nil
	}
	filter, err := regexp.Compile(from.TagFilter)
	if err != nil {
		return "", fmt.Errorf("the filter on the tags of %s is no regular expression", Display(from.URL))
	}
	request := Request{Name: []string{from.URL, "range", from.Range, from.TagFilter}}
	ref, err := c.Remember(ctx, request, func() ([]byte, error) {
		var tags []string
		var err error
		prefix := ""
		if IsOCI(from.URL) {
			tags, err = c.registryTags(ctx, from)
		} else {
			tags, err = c.gitTags(ctx, from.URL)
			prefix = "refs/tags/"
		}
		if err != nil {
			return nil, err
		}
		tags = slices.DeleteFunc(tags, func(tag string) bool { return !filter.MatchString(tag) })
		if i := Newest(tags, from.Range); i >= 0 {
			return []byte(prefix + tags[i]), nil
		}
		return nil, fmt.Errorf("%s has no version in the range %s; check both", Display(from.URL), from.Range)
	})
	return string(ref), err
}

// Newest returns the index of the version that is spelled as asked, or else of the
// newest in that range, or -1. Helm chooses so (pkg/repo/v1/index.go, IndexFile.Get).
func Newest(versions []string, wanted string) int {
	chosen := slices.Index(versions, wanted)
	within, err := semver.NewConstraint(wanted)
	if chosen >= 0 || err != nil {
		return chosen
	}
	var newest *semver.Version
	for i, text := range versions {
		version, err := semver.NewVersion(strings.ReplaceAll(text, "_", "+")) // a tag cannot hold a plus
		if err == nil && within.Check(version) && (newest == nil || version.GreaterThan(newest)) {
			chosen, newest = i, version
		}
	}
	return chosen
}
