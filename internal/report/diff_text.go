package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/phrase"
)

func textDiff(d *diff, style Style) string {
	var out strings.Builder
	if len(d.versions) > 0 {
		out.WriteString(style.paint(bold, "Versions") + "\n")
		for _, line := range d.versions {
			out.WriteString("  " + join(" on ", line.describe(visible), visible(clusterList(line.clusters))) + "\n")
		}
		out.WriteString("\n")
	}
	for _, entries := range d.sections {
		if names := strings.Join(entries[0].clusters, ", "); names != "" {
			out.WriteString(style.paint(bold, visible(entries[0].clusterNoun()+" "+names+": "+entryActions(entries))) + "\n\n")
		}
		for _, entry := range entries {
			out.WriteString(textEntry(entry, style) + "\n")
		}
	}
	for _, line := range slices.Concat(remarks(d.report), coverage(d.report)) {
		out.WriteString(line + "\n")
	}
	return out.String() + style.paint(bold, d.summary()) + "\n"
}

func textEntry(e *diffEntry, style Style) string {
	var out strings.Builder
	if name := e.name(visible); name != "" {
		heading := e.verb() + " " + join(", ", name, visible(phrase.Some(convert(e.overlays, overlayName))))
		out.WriteString(join(": ", style.paint(bold, heading), e.remark()) + "\n")
	}
	for _, id := range e.listed {
		out.WriteString("  " + visible(id.String()) + "\n")
	}
	for _, f := range e.findings {
		fmt.Fprintf(&out, "  %s: %s\n", label(f, style), visible(f.Message))
		if f.Location.File != "" {
			fmt.Fprintf(&out, "    at: %s\n", visible(position(f.Location, style)))
		}
		if f.Help != "" {
			fmt.Fprintf(&out, "    help: %s\n", visible(f.Help))
		}
	}
	for _, f := range e.waived {
		fmt.Fprintf(&out, "  %s: %s\n    reason: %s\n", style.paint(boldYellow, visible("waived["+f.Rule+"]")), visible(f.Message), visible(strings.TrimSpace(f.Reason)))
	}
	shades := map[byte]color{'+': green, '-': red, '@': cyan}
	for _, line := range e.lines {
		if shade, ok := shades[line[0]]; ok {
			line = style.paint(shade, line)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
