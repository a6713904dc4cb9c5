package fetch

import (
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

// A Route says where a URL's content comes from. One of its fields is set.
type Route struct {
	URL  string // allowed
	Path string // in the client's Root
}

// Route applies the mirror with the longest prefix, if any. A directory needs no
// permission. Another URL needs that either it or the one that it mirrors is allowed.
func (c *Client) Route(raw string) (Route, error) {
	target, _ := parseAddress(raw)
	mirror, depth := "", -1
	for _, written := range slices.Sorted(maps.Keys(c.Mirrors)) {
		if prefix, ok := parseAddress(written); ok && target.within(prefix) && len(prefix.segments) > depth {
			mirror, depth = strings.TrimSuffix(c.Mirrors[written], "/"), len(prefix.segments)
		}
	}
	if depth < 0 {
		return Route{URL: raw}, c.Allow(raw)
	}
	rest := strings.Join(target.segments[depth:], "/")
	if !IsURL(mirror) {
		name, err := url.PathUnescape(rest)
		return Route{Path: path.Join(mirror, name)}, err
	}
	routed := mirror
	if rest != "" {
		if routed += "/" + rest; strings.HasSuffix(raw, ".git") {
			routed += ".git"
		}
	}
	if _, query, ok := strings.Cut(raw, "?"); ok {
		routed += "?" + query
	}
	if c.Allow(raw) == nil && c.Allow(routed) != nil {
		c.allowed = append(c.allowed, mirror)
	}
	return Route{URL: routed}, c.Allow(routed)
}

// IsURL reports whether a text can be a prefix of URLs.
func IsURL(text string) bool {
	_, ok := parseAddress(text)
	return ok
}

// FromMirror reads from the Root, or else the Spare, what stands in for a URL. The
// error of read wraps [fs.ErrNotExist] if it does not find that, which wanted names.
func FromMirror[T any](c *Client, raw, wanted string, read func(root fs.FS) (T, error)) (T, error) {
	got, err := read(source.Confine(c.Root))
	if errors.Is(err, fs.ErrNotExist) && c.Spare != nil {
		c.moving = true
		got, err = read(source.Confine(c.Spare))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return got, &Error{URL: Display(raw), Cause: "its mirror has no " + wanted, Advice: "put it there, or correct mirrors in ensemble.yaml"}
	} else if err != nil {
		return got, Failed(raw, err)
	}
	return got, nil
}

// openMirrored takes the directory DIR@REF if there is one, and else DIR.
func (c *Client) openMirrored(raw, dir, ref string) (fs.FS, error) {
	return FromMirror(c, raw, "directory "+dir, func(root fs.FS) (fs.FS, error) {
		for _, name := range []string{dir + "@" + strings.ReplaceAll(shortRef(ref), "/", "-"), dir} {
			if resolved, mode, err := source.Confine(root).Resolve(name); err == nil && mode.IsDir() {
				return fs.Sub(root, resolved)
			}
		}
		return nil, fs.ErrNotExist
	})
}

// shortRef gives a branch or a tag without what says which it is.
func shortRef(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/tags/"), "refs/heads/")
}
