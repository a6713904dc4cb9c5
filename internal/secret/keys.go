package secret

import (
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

var (
	// What the API server allows, and the variables that tools fill in before it looks.
	validKey = lazyregexp.Matcher(`^([-._a-zA-Z0-9]|\$\{\w+\}|\{\{[^{}]*\}\})+$`)
	// One long word of letters and digits, with a digit in its midst.
	tokenLike = lazyregexp.Matcher(`^([a-z]{2,6}[_-])?[a-zA-Z0-9]*[a-zA-Z][0-9]+[a-zA-Z]+[0-9][a-zA-Z0-9]*$`)
)

const minTokenLength = 20

// misreadKeys finds the keys that are really values. Kustomize cuts each line of
// an env file at its first "=", whatever the line is: "password: x", a bare
// token, or one line of a quoted value that runs over several.
func misreadKeys(values map[string]any, encoded bool) map[string]bool {
	misread := map[string]bool{}
	var bare []string
	broken := false
	for key, value := range values {
		text := textOf(value, encoded)
		switch {
		case !validKey(key):
			misread[key], broken = true, true
		case text == "=", text == "" && len(key) >= minTokenLength && tokenLike(key): // "=" is base64's padding
			misread[key] = true
		case text == "":
			bare = append(bare, key)
		case strings.HasPrefix(text, `"`) && strings.Count(text, `"`) == 1, strings.HasPrefix(text, "'") && strings.Count(text, "'") == 1:
			broken = true
		}
	}
	if broken {
		for _, key := range bare {
			misread[key] = true
		}
	}
	return misread
}
