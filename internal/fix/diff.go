package fix

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var (
	mentionsSecret = regexp.MustCompile(`(?i)secret|stringData|\bdata\b|sourceValue`)
	// emptyList matches the one kind of old line that a repair changes and that holds no value.
	emptyList = regexp.MustCompile(`(?i)^-\s*(patches|transformers|resources):\s*(\[\s*\]|null|~)\s*$`)
)

// Diff returns the edit as a unified diff. For a kustomization that could hold
// a Secret's value, or that Git keeps private, it shows none of the lines that were already there.
func (e Edit) Diff() string {
	// Both were parsed before the edit was accepted.
	before, _ := manifest.Text(e.Before)
	after, _ := manifest.Text(e.After)
	from, to := "a/"+e.File, "b/"+e.File
	if !e.hidden && !mentionsSecret.Match(before) {
		return udiff.Unified(from, to, string(before), string(after))
	}

	old, edited := strings.TrimSuffix(string(before), "\n")+"\n", strings.TrimSuffix(string(after), "\n")+"\n"
	header := "--- " + from + "\n+++ " + to + "\n"
	diff, err := udiff.ToUnified(from, to, old, udiff.Lines(old, edited), 0)
	safe := err == nil
	for line := range strings.Lines(strings.TrimPrefix(diff, header)) {
		safe = safe && (line[0] == '+' || line[0] == '@' || emptyList.MatchString(line))
	}
	if safe {
		return diff
	}
	// A flow list shares its lines with whatever else is on them.
	var added strings.Builder
	for _, entry := range e.entries {
		added.WriteString("+" + entry.Flow + "\n")
	}
	return header + "@@ new entries only, as their lines could hold a Secret's value @@\n" + added.String()
}
