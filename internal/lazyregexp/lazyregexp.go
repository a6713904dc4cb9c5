// Package lazyregexp compiles a regular expression on first use. Most of ours
// serve errors and remote content, and every start of the program would
// otherwise pay for them all.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled expression.
func New(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Matcher is [New] for an expression that is only asked whether it matches.
func Matcher(expression string) func(string) bool {
	compiled := New(expression)
	return func(text string) bool { return compiled().MatchString(text) }
}
