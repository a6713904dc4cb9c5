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

// A Router decides where each URL may be read from, and notes what was asked of it.
type Router struct {
	// Mirrors says where to fetch each URL prefix from instead: a URL, or a directory in Root.
	Mirrors map[string]string
	Root    fs.FS
	// Spare, if set, has the mirrors that Root lacks, as when Root is a commit from before they were added.
	Spare fs.FS

	allowed []string
	visited []string // each URL that was requested, as errors show it
	moving  bool
}

// Moving reports whether something was asked for that may differ in another run.
func (r *Router) Moving() bool { return r.moving }

// A Route says where a URL's content comes from. One of its fields is set.
type Route struct {
	URL  string // allowed
	Path string // in the client's Root
}

// Route applies the mirror with the longest prefix, if any. A directory needs no
// permission. Another URL needs that either it or the one that it mirrors is allowed.
func (r *Router) Route(raw string) (Route, error) {
	target, _ := parseAddress(raw)
	mirror, depth := "", -1
	for _, written := range slices.Sorted(maps.Keys(r.Mirrors)) {
		if prefix, ok := parseAddress(written); ok && target.within(prefix) && len(prefix.segments) > depth {
			mirror, depth = strings.TrimSuffix(r.Mirrors[written], "/"), len(prefix.segments)
		}
	}
	if depth < 0 {
		return Route{URL: raw}, r.Allow(raw)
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
	if r.Allow(raw) == nil && r.Allow(routed) != nil {
		r.allowed = append(r.allowed, mirror)
	}
	return Route{URL: routed}, r.Allow(routed)
}

// IsURL reports whether a text can be a prefix of URLs.
func IsURL(text string) bool {
	_, ok := parseAddress(text)
	return ok
}

// FromMirror reads from the Root, or else the Spare, what stands in for a URL. The
// error of read wraps [fs.ErrNotExist] if it does not find that, which wanted names.
func FromMirror[T any](r *Router, raw, wanted string, read func(root fs.FS) (T, error)) (T, error) {
	got, err := read(source.Confine(r.Root))
	if errors.Is(err, fs.ErrNotExist) && r.Spare != nil {
		r.moving = true
		got, err = read(source.Confine(r.Spare))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return got, &Error{URL: Display(raw), Cause: "its mirror has no " + wanted, Advice: "put it there, or correct mirrors in ensemble.yaml"}
	} else if err != nil {
		return got, Failed(raw, err)
	}
	return got, nil
}

// openMirrored takes the directory DIR@REF if there is one, and else DIR.
func (r *Router) openMirrored(raw, dir, ref string) (fs.FS, error) {
	return FromMirror(r, raw, "directory "+dir, func(root fs.FS) (fs.FS, error) {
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
