package adopt

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/phrase"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// notes says what the user would not expect of the new file.
func (r *Result) notes(fsys fs.FS, dump *facts.Dump) (notes []string) {
	if usual := config.Default().Output; r.Output != usual {
		notes = append(notes, fmt.Sprintf("The output goes to %s/, since %s/ holds other files or Git ignores it.", r.Output, usual))
	}
	outputs := outputFolders(r.Clusters)
	for _, dir := range slices.Sorted(maps.Keys(outputs)) {
		notes = append(notes, fmt.Sprintf("The overlay %q goes to %s/%s, since its own folder would hold another's.", dir, r.Output, outputs[dir]))
	}
	if !slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return len(c.Members) > 0 }) {
		notes = append(notes, "Nothing is rendered. For a rendered tree, declare `overlays` too.")
	} else if hosts.NewSourceIgnore(fsys, "").Check(r.Output, []tree.File{{Name: "object.yaml"}}) != nil {
		notes = append(notes, fmt.Sprintf("Flux would not see the output. Before you render, add this line to .sourceignore: !/%s/", r.Output))
	}
	if dump != nil && dump.HasSecrets {
		notes = append(notes, dump.File+" holds Secrets. None was copied; keep that file out of Git.")
	}
	return notes
}

func branchNote(branch string) string {
	if branch == "" {
		return "This clone does not show which branch is deployed. Set `branch` in " + config.File + "."
	}
	return "Changes are judged against " + branch + ". If another branch is deployed, correct `branch`."
}

// Summary gives the lines that tell the user what happened, and what to run next.
// They hold users' text, which the caller must make safe to print.
func (r *Result) Summary(program string) (lines []string) {
	if len(r.Files) > 0 {
		lines = append(lines, r.declared()...)
	}
	for i, omission := range r.Omitted {
		if i > 0 && r.Omitted[i-1].Reason == omission.Reason {
			continue
		}
		lines = append(lines, "", "Left out: "+omission.Reason.String())
		lines = append(lines, r.omitted(omission.Reason)...)
	}
	if len(r.Files) > 0 {
		if len(r.Notes) > 0 {
			lines = slices.Concat(lines, []string{""}, r.Notes)
		}
		return append(slices.Concat(lines, r.lacking()), "", "Next: "+program+" lint")
	}
	if len(lines) > 0 {
		lines = append(lines[1:], "")
	}
	return lines
}

// lacking gives the lines that would let lint see the rest.
func (r *Result) lacking() []string {
	head := "Some of what the controllers deploy stays unseen. To check it, uncomment what you trust in " + config.File + ":"
	if r.Blocked {
		head = "The entry points cannot be built yet. First uncomment what you trust in " + config.File + ":"
	}
	lines := []string{"", head}
	for _, prefix := range r.Lacking.Remote {
		lines = append(lines, "  remote: "+prefix)
	}
	if r.Lacking.Helm {
		lines = append(lines, "  helm: true")
	}
	if len(lines) == 2 {
		return nil
	}
	return append(lines, "If those hold Flux or Argo CD objects, init finds more clusters when it is run afresh with --remote and --helm.")
}

func (r *Result) declared() []string {
	overlays := map[string]bool{}
	var lines []string
	alone, entries := 0, 0
	for _, cluster := range r.Clusters {
		for _, dir := range cluster.Members {
			overlays[dir] = true
		}
		if cluster.Alone {
			alone++
			continue
		}
		var paths []string
		for _, entry := range cluster.Bootstrap {
			paths, entries = append(paths, entry.Path), entries+1
		}
		for _, overlay := range cluster.Overlays {
			paths = append(paths, overlay.Path)
		}
		lines = append(lines, fmt.Sprintf("  %s (%s): %s", cluster.Name, cluster.Distro, cmp.Or(phrase.Some(paths), "deployed to from another cluster")))
	}
	if alone > 0 {
		lines = append(lines, fmt.Sprintf("  %s of one overlay, where the layout does not show what runs together", phrase.Count(alone, "cluster")))
	}
	var parts []string
	if entries > 0 {
		parts = append(parts, phrase.Count(entries, "entry point"))
	}
	if len(overlays) > 0 {
		parts = append(parts, phrase.Count(len(overlays), "overlay"))
	}
	head := fmt.Sprintf("Wrote %s in %s: %s on %s.",
		strings.Join(r.Files, " and "), r.Root, strings.Join(parts, " and "), phrase.Count(len(r.Clusters), "cluster"))
	return append([]string{head}, lines...)
}

// omitted lists the overlays left out for one reason: all of them if the user
// may have to act, and otherwise the first few.
func (r *Result) omitted(reason Reason) (lines []string) {
	var dirs []string
	prefixes := slices.Concat(r.Allow.Remote, r.LackingOmitted)
	for _, omission := range r.Omitted {
		if omission.Reason != reason {
			continue
		}
		dirs = append(dirs, omission.Dir)
		lines = append(lines, "  "+omission.Dir)
		for line := range strings.Lines(omission.Detail) {
			lines = append(lines, "    "+strings.TrimSuffix(line, "\n"))
		}
	}
	const how = "To include them, run init afresh with %s, or declare them and add to " + config.File + ":"
	switch {
	case reason == needsRemote:
		slices.Sort(prefixes)
		return append(lines, fmt.Sprintf(how, "--remote for each prefix that you trust"), "  remote: "+list(slices.Compact(prefixes)))
	case reason == needsHelm:
		return append(lines, fmt.Sprintf(how, "--helm"), "  helm: true")
	case reason >= maybeDeployed:
		return []string{"  " + phrase.Some(dirs)}
	}
	return lines
}
