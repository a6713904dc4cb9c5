package report

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func textReport(r *Report, style Style) string {
	var out strings.Builder
	groups := groupFindings(r.Findings)
	waiverShown := false
	for _, alike := range byRemoval(groups) {
		const shown = 3
		for i, g := range alike {
			if i == shown && len(alike) > shown+1 {
				fmt.Fprintf(&out, "%s: the same in %d more places (--format json lists them)\n\n", label(g[0], style), len(alike)-i)
				break
			}
			out.WriteString(diagnostic(g, style))
			if severity(g[0]) == changeError && g.waivable() {
				fmt.Fprintf(&out, "If this change is intended, add to %sensemble.yaml:\n%s\n", visible(style.Root), g.waivers())
				waiverShown = true
			}
		}
	}
	if hint := waiveHint(r, groups, style); hint != "" {
		out.WriteString(hint)
	} else if i := slices.IndexFunc(groups, group.waivable); i >= 0 && !waiverShown && (r.Strict || groups[i][0].Level == check.Error) {
		fmt.Fprintf(&out, "To accept a finding as it is, add a waiver to %sensemble.yaml:\n%s\n", visible(style.Root), groups[i][:1].waivers())
	}
	for _, line := range slices.Concat(remarks(r), coverage(r)) {
		out.WriteString(line + "\n")
	}
	out.WriteString(outcome(r, style))
	return out.String()
}

// diagnostic gives one group's consequence, place, excerpt and remedy.
func diagnostic(g group, style Style) string {
	var out strings.Builder
	f := g[0]
	fmt.Fprintf(&out, "%s: %s\n", label(f, style), style.paint(bold, visible(f.Message)))

	number := fmt.Sprintf("%2d", f.Location.Line)
	gutter := strings.Repeat(" ", len(number))
	if f.Location.File != "" {
		fmt.Fprintf(&out, "%s%s %s\n", gutter, style.paint(boldBlue, "-->"), visible(position(f.Location, style)))
	}
	if f.Excerpt != "" && f.Location.Line > 0 {
		bar := style.paint(boldBlue, "|")
		line, indent, carets := excerpt(f)
		fmt.Fprintf(&out, "%s %s\n%s %s %s\n", gutter, bar, style.paint(boldBlue, number), bar, line)
		if carets > 0 {
			fmt.Fprintf(&out, "%s %s %s%s\n", gutter, bar, strings.Repeat(" ", indent), style.paint(levelColor(f), strings.Repeat("^", carets)))
		}
	}
	note := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%s %s %s: %s\n", gutter, style.paint(boldBlue, "="), name, visible(text))
		}
	}
	if f.Excerpt == "" {
		note("field", f.Path.String())
	}
	for _, place := range g.places() {
		note("in", place)
	}
	note("template", f.madeBy())
	note("see", f.see(style))
	note("help", f.Help)
	return out.String() + "\n"
}

func label(f Finding, style Style) string {
	return style.paint(levelColor(f), visible(string(f.Level)+"["+f.Rule+"]"))
}

func levelColor(f Finding) color {
	if f.Level == check.Error {
		return boldRed
	}
	return boldYellow
}

// see names a finding's related place, if it has one.
func (f Finding) see(style Style) string {
	if f.Related == nil {
		return ""
	}
	return position(f.RelatedAt, style) + ": " + f.relatedText()
}

func (f Finding) relatedText() string {
	return objectName(f.Related.Object) + " " + f.Related.Message
}

// position gives "file:line:column", as far as each is known.
func position(at manifest.Location, style Style) string {
	text := under(style.Root, at.File)
	if at.Line > 0 {
		text += ":" + strconv.Itoa(at.Line)
		if at.Column > 0 {
			text += ":" + strconv.Itoa(at.Column)
		}
	}
	return text
}

// under puts a prefix before a path that is relative to the root.
func under(prefix, file string) string {
	if prefix == "" || path.IsAbs(file) || file == "-" || file == "<stdin>" {
		return file
	}
	return path.Join(prefix, file)
}
