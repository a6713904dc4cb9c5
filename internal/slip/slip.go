// Package slip finds names that are one slip of the hand apart: a letter left out, added, mistyped or swapped.
//
// Names that people choose to differ so, such as db-1 and db-2 or team-a and team-b, are not slips.
package slip

import "strings"

const (
	shortestName = 4
	longestName  = 253 // that of a Kubernetes object
)

// Find maps each wanted key to the least known key that is a slip away. A key is a scope, a slash and a name,
// and only names of one scope are compared. The cost is linear in the number of keys.
func Find(wanted, known []string) map[string]string {
	// Two names are one edit apart only if they become the same when each loses at most one letter.
	index, scopes := map[string][]string{}, map[string]bool{}
	for _, key := range wanted {
		scope, name := split(key)
		scopes[scope] = true
		shortenings(scope, name, func(short []byte) { index[string(short)] = append(index[string(short)], key) })
	}
	found := map[string]string{}
	for _, key := range known {
		scope, name := split(key)
		if !scopes[scope] {
			continue
		}
		shortenings(scope, name, func(short []byte) {
			for _, candidate := range index[string(short)] {
				if best, ok := found[candidate]; (!ok || key < best) && isSlip(candidate[len(scope):], name) {
					found[candidate] = key
				}
			}
		})
	}
	return found
}

func split(key string) (scope, name string) {
	i := strings.LastIndexByte(key, '/') + 1
	return key[:i], key[i:]
}

// shortenings calls use with the key, and with the key less each letter of its name.
func shortenings(scope, name string, use func([]byte)) {
	if len(name) < shortestName-1 || len(name) > longestName {
		return
	}
	key := []byte(scope + name)
	use(key)
	for i := range len(name) {
		key = append(append(key[:len(scope)], name[:i]...), name[i+1:]...)
		use(key)
	}
}

func isSlip(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	start := 0
	for start < len(b) && a[start] == b[start] {
		start++
	}
	x, y := a[start:], b[start:]
	for y != "" && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	if len(a) < shortestName || strings.ContainsAny(x+y, "0123456789") {
		return false
	}
	// A short word that differs is another word: ro and rw, api and app.
	word := len(wordAt(a, start))
	switch {
	case len(x) == 1 && y == "":
		return word >= 3
	case len(x) == 1 && len(y) == 1:
		return word >= 4
	}
	return len(x) == 2 && len(y) == 2 && x[0] == y[1] && x[1] == y[0] && word >= 3
}

// wordAt gives the word around a position. A separator there joins its two neighbours.
func wordAt(name string, at int) string {
	const separators = "-._:"
	if at >= len(name) {
		return ""
	}
	start, end := strings.LastIndexAny(name[:at], separators)+1, len(name)
	if i := strings.IndexAny(name[at+1:], separators); i >= 0 {
		end = at + 1 + i
	}
	return name[start:end]
}
