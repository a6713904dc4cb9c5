package check

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// exampleFiles introduces the parts of an example.
var exampleFiles = map[string]string{
	"cluster.yaml":   "The cluster, in `ensemble.yaml`:",
	"context.yaml":   "Already on the cluster, as `context`:",
	"owner.yaml":     "What deploys the overlay:",
	"previous.yaml":  "Deployed:",
	"manifests.yaml": "The overlay:",
	"other.yaml":     "Another overlay of the cluster:",
}

// pageHead gives what a rule's metadata says.
func pageHead(r Rule, distros []string) string {
	facts := "Level: " + string(r.Level) + "."
	if len(distros) > 0 {
		facts += " Distros: " + strings.Join(distros, ", ") + "."
	}
	if r.Baseline {
		facts += " It compares with the baseline."
	}
	return paragraphs("# "+r.ID, strings.TrimSuffix(r.Title, ".")+". "+r.Description, facts)
}

// BuiltInPage joins a rule's metadata with the about.md and examples in its folder
// of rules/. The tests of package policies see to it that no part is missing.
func BuiltInPage(fsys fs.FS, r Rule, distros []string) string {
	read := func(name string) []byte {
		data, _ := fs.ReadFile(fsys, path.Join("rules", r.ID, name))
		return data
	}
	cause, rest, _ := strings.Cut(string(read("about.md")), "## Remedy")
	remedy, notes, hasNotes := strings.Cut(rest, "\n## ")
	if hasNotes {
		notes = "## " + notes
	}
	bad, good := txtar.Parse(read("bad.txtar")), txtar.Parse(read("good.txtar"))
	return paragraphs(
		pageHead(r, distros), cause,
		"## Bad", example(bad, nil),
		"## Remedy", remedy,
		"## Good", example(good, bad.Files),
		notes,
	)
}

// example shows the parts of a case that the reader has not seen yet.
func example(archive *txtar.Archive, seen []txtar.File) string {
	var parts []string
	for _, file := range archive.Files {
		same := func(other txtar.File) bool { return other.Name == file.Name && bytes.Equal(other.Data, file.Data) }
		caption, ok := exampleFiles[file.Name]
		if strings.Contains(file.Name, "/") || file.Name == "ensemble.yaml" {
			caption, ok = "`"+file.Name+"`:", true
		}
		if ok && !slices.ContainsFunc(seen, same) {
			parts = append(parts, caption, fmt.Sprintf("```yaml\n%s\n```", bytes.TrimSpace(file.Data)))
		}
	}
	return paragraphs(parts...)
}

// CustomPage is the page of a user's rule.
func CustomPage(r Rule, distros []string, file string) string {
	return paragraphs(pageHead(r, distros), "## Remedy", cmp.Or(r.Help, "The rule's messages say what to change."), "## Source", "`"+file+"`")
}

func paragraphs(parts ...string) string {
	kept := make([]string, 0, len(parts))
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n") + "\n"
}
