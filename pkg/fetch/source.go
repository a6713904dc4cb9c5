package fetch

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
