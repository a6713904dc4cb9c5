package owner

import (
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

var (
	wholeVariable = lazyregexp.Matcher(`(?m)(?:^|[:\[,]|- ) *["']?\$\{[^}]*\}["']? *(?:$|[,\]}])`)
	unquote       = strings.NewReplacer(`\n`, "\n", `\"`, `"`)
)

// HasWholeVariable reports whether some YAML or JSON, or the YAML quoted in it, has a variable that is a whole
// value, which may steer a template. One within a text only leaves that text unknown.
func HasWholeVariable(values string) bool {
	return wholeVariable(unquote.Replace(values))
}
