package secret

import "github.com/ensemblectl/ensemblectl/internal/lazyregexp"

var sharesLine = lazyregexp.Matcher(`\bSecret\b|secretGenerator|literals|sourceValue|stringData|\bdata["']?\s*:|/data/\S+\s+["']?value`)

// MayBeOn reports whether flow style could put a Secret's value on a line of a source file.
func MayBeOn(line string) bool {
	return sharesLine(line)
}

var holdsPatch = lazyregexp.Matcher(`(?i)\bpatch["']?\s*:\s*[^\s|>]`)

// MayBeInPatch reports whether a line of a kustomization holds a patch's own text, which may be for a Secret.
func MayBeInPatch(line string) bool {
	return holdsPatch(line)
}
