package fetch

import (
	"slices"
	"strings"
)

// SameRepository reports whether two URLs name one Git repository, by HTTPS or
// SSH alike. The common hosts ignore letter case, and serve SSH on any port.
func SameRepository(a, b string) bool {
	first, ok := parseAddress(a)
	second, alsoOK := parseAddress(b)
	if first.scheme != second.scheme {
		first.host, _, _ = strings.Cut(first.host, ":")
		second.host, _, _ = strings.Cut(second.host, ":")
	}
	return ok && alsoOK && first.host == second.host && slices.EqualFunc(first.segments, second.segments, strings.EqualFold)
}
