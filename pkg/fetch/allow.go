package fetch

import (
	"net/url"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// An address is a URL reduced to what decides where a request goes.
type address struct {
	scheme, host string
	segments     []string
}

var (
	scpStyle     = lazyregexp.New(`^([A-Za-z][\w.-]*@[A-Za-z0-9][\w.-]*):(.*)$`)
	defaultPorts = map[string]string{"http": ":80", "https": ":443", "ssh": ":22"}
)

// parseAddress fails for a URL that Git, a server and we might read differently.
func parseAddress(raw string) (address, bool) {
	if parts := scpStyle().FindStringSubmatch(raw); parts != nil {
		raw = "ssh://" + parts[1] + "/" + strings.TrimPrefix(parts[2], "/")
	} else if strings.HasPrefix(strings.ToLower(raw), "github.com/") {
		raw = "https://" + raw
	}
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Scheme == "" || parsed.Opaque != "" || strings.ContainsAny(raw, `\#`) ||
		(parsed.Host == "") != (parsed.Scheme == "file") || strings.HasPrefix(parsed.Host, "-") {
		return address{}, false
	}
	// Git decodes an SSH URL before it splits it, and looks for "@[" anywhere in it.
	if parsed.Scheme == "ssh" && (strings.Contains(raw, "%") || strings.Count(raw, "@") > 1 || strings.ContainsAny(parsed.Path, "@[")) {
		return address{}, false
	}
	a := address{scheme: parsed.Scheme, host: strings.TrimSuffix(strings.ToLower(parsed.Host), defaultPorts[parsed.Scheme])}
	for piece := range strings.FieldsFuncSeq(parsed.Path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) }) {
		if strings.Trim(piece, ". ") == "" || strings.Contains(strings.ToLower(piece), "%2e") {
			return address{}, false
		}
	}
	for segment := range strings.FieldsFuncSeq(parsed.EscapedPath(), func(r rune) bool { return r == '/' }) {
		a.segments = append(a.segments, strings.TrimSuffix(segment, ".git"))
	}
	return a, true
}

func (a address) within(prefix address) bool {
	return a.scheme == prefix.scheme && a.host == prefix.host &&
		len(prefix.segments) <= len(a.segments) && slices.Equal(prefix.segments, a.segments[:len(prefix.segments)])
}

// Allow returns a [*NotAllowedError] unless the URL is under one of the allowed prefixes.
func (r *Router) Allow(raw string) error {
	target, ok := parseAddress(raw)
	if !ok {
		return &NotAllowedError{URL: Display(raw)}
	}
	for _, allowed := range r.allowed {
		if prefix, ok := parseAddress(allowed); ok && target.within(prefix) {
			return nil
		}
	}
	// On most hosts two segments name a repository; a file's own name is left out.
	segments := target.segments
	if NamesFile(raw) && len(segments) > 0 {
		segments = segments[:len(segments)-1]
	}
	if target.scheme != "file" {
		segments = segments[:min(2, len(segments))]
	}
	return &NotAllowedError{URL: Display(raw), Prefix: target.scheme + "://" + target.host + "/" + strings.Join(segments, "/")}
}

// visit is Allow for a URL that is about to be requested.
func (r *Router) visit(raw string) error {
	r.visited = append(r.visited, Display(raw))
	return r.Allow(raw)
}

var fileURL = lazyregexp.New(`(?i)^[^?]*\.(ya?ml|json|tgz)(\?.*)?$`)

// NamesFile reports whether a URL ends as that of a manifest or a chart does.
func NamesFile(raw string) bool { return fileURL().MatchString(raw) }
