package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// outcome closes a text report: the verdict, and what to do next.
func outcome(r *Report, style Style) string {
	verdict := cmp.Or(tally(r), "No findings")
	if len(r.Waived) > 0 {
		verdict += fmt.Sprintf(" (%d waived)", countFaults(r).Waived)
	}
	details := ""
	switch o := r.Output; {
	case o == nil:
		verdict += "."
	case r.Blocked() && o.Check:
		verdict += "."
	case r.Blocked():
		verdict += ", nothing written."
	case o.outOfDate():
		verdict += ", but " + o.folder(style) + " is out of date"
		if o.Staged {
			verdict += " in this commit"
		}
		if !o.Check && !o.Written {
			verdict += "; nothing written"
		}
		verdict += "."
	case len(o.Files) > 0:
		verdict += ". Wrote " + o.folder(style) + ": " + countActions(o.Files, func(f FileChange) Action { return f.Action }) + "."
	default:
		verdict += ". " + o.folder(style) + " is up to date."
	}
	// While an error stands, render would refuse: the findings come first.
	if !r.Blocked() && r.Output.outOfDate() {
		details = r.Output.listing(style) + r.Output.advice(style)
	}
	if repairable := countRepairable(r); repairable > 0 {
		details += fmt.Sprintf("`%s fix` may be able to repair %d of them.\n", style.program(), repairable)
	}
	shade := boldGreen
	if r.Failed() {
		shade = boldRed
	}
	return join(" ", style.paint(shade, visible(verdict)), explainHint(r, style)) + "\n" + details
}

// countRepairable is 0 where plain files were linted, since a repair is a patch in an overlay.
func countRepairable(r *Report) (n int) {
	for _, g := range groupFindings(r.Findings) {
		if slices.ContainsFunc(g, func(f Finding) bool { return len(f.Repair) > 0 }) && r.Checked.Plain == 0 {
			n++
		}
	}
	return n
}

func explainHint(r *Report, style Style) string {
	for _, g := range groupFindings(r.Findings) {
		if slices.ContainsFunc(r.Rules, func(rule check.Rule) bool { return rule.ID == g[0].Rule }) {
			return "More: " + style.program() + " explain " + shellWords(g[0].Rule)
		}
	}
	return ""
}

// countActions gives "2 added, 1 removed".
func countActions[T any](items []T, action func(T) Action) string {
	counts := map[Action]int{}
	for _, item := range items {
		counts[action(item)]++
	}
	var parts []string
	for _, a := range []Action{Added, Changed, Removed} {
		if counts[a] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[a], a))
		}
	}
	return strings.Join(parts, ", ")
}

func (o *Output) folder(style Style) string {
	return under(style.Root, o.Dir) + "/"
}

// stale returns the files that still differ from the build.
func (o *Output) stale() []FileChange {
	if o.Written {
		return nil
	}
	return o.Files
}

// staleness says what is wrong with a file that render would add, change or remove.
var staleness = map[Action]string{Added: "missing", Changed: "differs", Removed: "obsolete"}

func (o *Output) listing(style Style) string {
	const shown = 10
	var out strings.Builder
	list := func(lines []string) {
		if len(lines) > shown+1 {
			lines = append(lines[:shown], fmt.Sprintf("and %d more (--format json lists them)", len(lines)-shown))
		}
		for _, line := range lines {
			out.WriteString("  " + visible(line) + "\n")
		}
	}
	var files, orphans []string
	unstaged := o.unstaged()
	for _, file := range o.stale() {
		state := staleness[file.Action]
		if unstaged[file.Path] {
			state = "unstaged"
		}
		files = append(files, fmt.Sprintf("%-8s %s", state, under(style.Root, file.Path)))
	}
	for _, orphan := range o.Orphans {
		orphans = append(orphans, "orphaned "+under(style.Root, orphan)+"/")
	}
	list(files)
	list(orphans)
	return out.String()
}

func (o *Output) unstaged() map[string]bool {
	set := map[string]bool{}
	for _, file := range o.Untracked {
		set[file] = true
	}
	return set
}

func (o *Output) advice(style Style) string {
	text := "Run:\n"
	if len(o.Orphans) > 0 {
		text = "No overlay renders an orphaned folder now. Pruning it deletes its objects from the cluster.\nIf that is intended, run:\n"
	}
	for _, command := range o.commands(style) {
		text += "  " + command + "\n"
	}
	if o.Staged && o.needsRender() {
		text += "That renders the staged sources. If you meant to commit other edits too, stage them first.\n"
	}
	return text
}

// needsRender is false if staging is all that is left to do.
func (o *Output) needsRender() bool {
	unstaged := o.unstaged()
	return len(o.Orphans) > 0 || slices.ContainsFunc(o.stale(), func(f FileChange) bool { return !unstaged[f.Path] })
}

// commands returns the shell commands that bring the output up to date.
func (o *Output) commands(style Style) []string {
	var commands []string
	if o.needsRender() {
		args := []string{"render"}
		// Rendered from the work tree, a partly staged source would never pass.
		if o.Staged && !slices.Contains(style.RenderArgs, "--staged") {
			args = append(args, "--staged")
		}
		if len(o.Orphans) > 0 && !slices.Contains(style.RenderArgs, "--prune") {
			args = append(args, "--prune")
		}
		commands = append(commands, style.program()+" "+shellWords(append(args, style.RenderArgs...)...))
	}
	if o.Check || o.Staged {
		args := []string{"git", "add"}
		for _, file := range o.toStage() {
			// Git would take a leading dash for a flag, and a colon for pathspec magic.
			if file = under(style.Root, file); strings.IndexAny(file, "-:") == 0 {
				file = "./" + file
			}
			args = append(args, file)
		}
		commands = append(commands, shellWords(args...))
	}
	return commands
}

// toStage names no more than this commit needs, as far as one short line can.
func (o *Output) toStage() []string {
	const maxPaths = 8
	folders := append(distinct(o.stale(), func(f FileChange) string { return path.Dir(f.Path) }), o.Orphans...)
	if !o.Staged || len(folders) > maxPaths {
		return []string{o.Dir}
	}
	return distinct(folders, path.Clean)
}

func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = strconv.Quote(word) // a NUL, which no path or argument can hold
		}
	}
	return visible(strings.Join(quoted, " "))
}
