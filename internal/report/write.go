package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/secret"
)

// Formats lists the formats that [Write] knows.
var Formats = []string{"text", "json", "sarif", "github", "gitlab", "junit"}

// DiffFormats lists the formats that [WriteDiff] knows.
var DiffFormats = []string{"text", "markdown"}

// A Style holds what a report needs to know of the program that prints it.
type Style struct {
	Color   bool
	Program string // "ensemblectl" or "flux ensemble"
	Version string

	FullDiff bool // a diff shows every line on every cluster

	// Root is the root as seen from the user's working directory: empty, or
	// ending in a slash. Text puts it before each path that is opened or pasted.
	Root string
	// RenderArgs follow "render" in a suggested command, so that it selects
	// what this run selected: such as "--distro", "openshift", "app".
	RenderArgs []string
}

// Write prints a report in one of [Formats].
func Write(w io.Writer, r *Report, format string, style Style) error {
	r = without(secret.NewValues(r.Secrets, r.SecretTexts), r)
	switch format {
	case "text":
		return writeText(w, textReport(r, style))
	case "json":
		return WriteJSON(w, newJSONReport(r))
	case "sarif":
		return WriteJSON(w, newSARIF(r, style))
	case "github":
		return writeGitHub(w, r, style)
	case "gitlab":
		return WriteJSON(w, newCodeQuality(r, style))
	case "junit":
		return writeJUnit(w, r, style)
	}
	return unknownFormat(format, Formats)
}

// WriteDiff prints what a change does to each cluster, in one of [DiffFormats].
func WriteDiff(w io.Writer, r *Report, changes []Change, format string, style Style) error {
	if !slices.Contains(DiffFormats, format) {
		return unknownFormat(format, DiffFormats)
	}
	d, err := newDiff(r, changes, style.FullDiff)
	if err != nil {
		return err
	}
	if format == "markdown" {
		return writeText(w, markdownDiff(d, style))
	}
	return writeText(w, textDiff(d, style))
}

func unknownFormat(format string, known []string) error {
	return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(known, ", "))
}

// writeText defuses the whole text, since two harmless fields can join into a command.
func writeText(w io.Writer, text string) error {
	_, err := io.WriteString(w, defuse(text))
	return err
}

func (s Style) program() string {
	return cmp.Or(s.Program, "ensemblectl")
}

// A color is the parameter of an ANSI graphics sequence.
type color string

const (
	bold       color = "1"
	red        color = "31"
	green      color = "32"
	cyan       color = "36"
	boldRed    color = "1;31"
	boldGreen  color = "1;32"
	boldYellow color = "1;33"
	boldBlue   color = "1;34"
)

func (s Style) paint(c color, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
