package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/phrase"
)

const (
	// GitHub refuses a comment of over 65,536 characters. The rest is room for
	// the summary, and for what a workflow adds.
	commentBudget = 56_000
	// No one object may crowd out the others.
	objectBudget = 8_000
	maxSpan      = 500
)

func markdownDiff(d *diff, style Style) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s diff\n\n**%s**\n\n", style.program(), d.summary())

	versions := markdownVersions(d.versions)
	out.WriteString(versions)
	comment := fitComment(d, commentBudget-len(defuse(versions)))
	for _, entries := range d.sections {
		if comment.clusters[entries[0].section()] {
			out.WriteString(markdownCluster(entries))
		}
		for _, entry := range entries {
			out.WriteString(comment.headings[entry] + comment.bodies[entry])
		}
	}
	if cut := comment.cut(d); cut != "" {
		fmt.Fprintf(&out, "**Cut to fit a comment:** %s. `%s diff` prints everything.\n\n", cut, style.program())
	}

	r := d.report
	fmt.Fprintf(&out, "Checked %s on %s: %s. %s", r.Checked.subject(false),
		phrase.Count(len(r.Checked.Clusters), "cluster"), phrase.Count(r.Checked.Objects, "object"), baseline(r, code))
	if len(r.Unseen) > 0 {
		fmt.Fprintf(&out, " Not shown: the manifests deployed by %s, such as %s.", phrase.Count(len(r.Unseen), "object"), code(r.Unseen[0].Object.String()))
	}
	return out.String() + "\n"
}

// A comment holds the parts of a diff that fit.
type comment struct {
	clusters         map[string]bool
	headings, bodies map[*diffEntry]string
	room             int
}

// fitComment spends the room on dangerous entries first, and within each class
// names every object before it shows any lines.
func fitComment(d *diff, room int) *comment {
	c := &comment{map[string]bool{}, map[*diffEntry]string{}, map[*diffEntry]string{}, room}
	clusterHeadings := map[string]string{}
	for _, entries := range d.sections {
		clusterHeadings[entries[0].section()] = markdownCluster(entries)
	}
	for _, class := range groupBy(d.entries, (*diffEntry).dangerous) {
		for _, entry := range class {
			heading, opening := markdownHeading(entry), clusterHeadings[entry.section()]
			if c.clusters[entry.section()] {
				opening = ""
			}
			if !c.take(opening + heading) {
				return c
			}
			c.clusters[entry.section()], c.headings[entry] = true, heading
		}
		for _, entry := range class {
			if body := markdownBody(entry); c.take(body) {
				c.bodies[entry] = body
			}
		}
	}
	return c
}

func (c *comment) take(text string) bool {
	size := len(defuse(text))
	if size > c.room {
		return false
	}
	c.room -= size
	return true
}

// cut says what was left out, if anything was.
func (c *comment) cut(d *diff) string {
	var objects, dangerous, bodies int
	for _, entry := range d.entries {
		switch {
		case c.headings[entry] == "":
			objects += entry.objects()
			if entry.dangerous() {
				dangerous++
			}
		case c.bodies[entry] == "" && len(entry.lines) > 0:
			bodies++
		case c.bodies[entry] == "":
			objects += len(entry.listed)
		}
	}
	var parts []string
	if objects > 0 {
		parts = append(parts, fmt.Sprintf("%s (%d dangerous)", phrase.Count(objects, "more object"), dangerous))
	}
	if bodies > 0 {
		parts = append(parts, "the lines of "+phrase.Count(bodies, "object")+" named above")
	}
	return strings.Join(parts, ", and ")
}

func (e *diffEntry) dangerous() bool {
	return e.severity < warning
}

func markdownCluster(entries []*diffEntry) string {
	const maxNames = 50
	names := entries[0].clusters
	if len(names) == 1 && names[0] == "" {
		return ""
	}
	listed := strings.Join(convert(names[:min(len(names), maxNames)], code), ", ")
	if len(names) > maxNames {
		listed += fmt.Sprintf(" and %d more", len(names)-maxNames)
	}
	return fmt.Sprintf("### %s %s: %s\n\n", entries[0].clusterNoun(), listed, entryActions(entries))
}

func markdownVersions(lines []versionLine) string {
	if len(lines) == 0 {
		return ""
	}
	var out strings.Builder
	for i, line := range lines {
		if out.Len() > objectBudget {
			out.WriteString("- and " + phrase.Count(len(lines)-i, "more version") + "\n")
			break
		}
		out.WriteString("- " + join(" on ", line.describe(code), clusterList(convert(line.clusters, code))) + "\n")
	}
	return "### Versions\n\n" + out.String() + "\n"
}

func markdownHeading(e *diffEntry) string {
	const maxFindings = 8
	var heading string
	if name := e.name(code); name != "" {
		heading = join(": ", fmt.Sprintf("**%s** %s in %s", e.verb(), name, phrase.Some(convert(e.overlays, code))), e.remark()) + "\n"
	}
	items := slices.Concat(
		convert(e.findings, func(f Finding) string {
			return fmt.Sprintf("- **%s** %s: %s\n", f.Level, code(f.Rule), code(f.Message))
		}),
		convert(e.waived, func(f Finding) string {
			return fmt.Sprintf("- **waived** %s: %s Reason: %s\n", code(f.Rule), code(f.Message), code(f.Reason))
		}),
	)
	if len(items) > maxFindings {
		items = append(items[:maxFindings], "- and "+phrase.Count(len(items)-maxFindings, "more finding")+"\n")
	}
	return heading + strings.Join(items, "") + "\n"
}

// markdownList shows what goes, and tucks away what only follows from other edits.
func markdownList(e *diffEntry) string {
	var items strings.Builder
	for i, id := range e.listed {
		if items.Len() > objectBudget {
			items.WriteString("- and " + phrase.Count(len(e.listed)-i, "more object") + "\n")
			break
		}
		items.WriteString("- " + code(id.String()) + "\n")
	}
	if e.action == Removed {
		return items.String() + "\n"
	}
	return "<details><summary>Which</summary>\n\n" + items.String() + "\n</details>\n\n"
}

func markdownBody(e *diffEntry) string {
	if len(e.listed) > 0 {
		return markdownList(e)
	}
	if len(e.lines) == 0 {
		return ""
	}
	var block strings.Builder
	signs := map[byte]int{}
	shown := 0
	for _, line := range e.lines {
		signs[line[0]]++
		if block.Len() < objectBudget {
			block.WriteString(strings.ReplaceAll(clip(line, maxSpan), "```", "``\\x60") + "\n")
			shown++
		}
	}
	summary, open := fmt.Sprintf("+%d -%d", signs['+'], signs['-']), ""
	if shown < len(e.lines) {
		summary += fmt.Sprintf(", the last %s cut", phrase.Count(len(e.lines)-shown, "line"))
	}
	if slices.ContainsFunc(e.lines[:shown], func(line string) bool { return clip(line, maxSpan) != line }) {
		summary += ", long lines cut"
	}
	if e.dangerous() {
		open = " open"
	}
	return fmt.Sprintf("<details%s><summary>%s</summary>\n\n```diff\n%s```\n\n</details>\n\n", open, summary, block.String())
}

// code puts users' text in a code span, where no host reads HTML, links or mentions.
func code(text string) string {
	text = strings.ReplaceAll(visible(clip(strings.TrimSpace(text), maxSpan)), "`", `\x60`)
	if text == "" {
		return "` `"
	}
	return "`" + text + "`"
}
