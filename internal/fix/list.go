package fix

import (
	"bytes"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/edit"
	"github.com/ensemblectl/ensemblectl/internal/project"
)

// A listing adds unlisted files to their kustomizations, on top of the patches.
type listing struct {
	*workspace
	state
	reasons map[string]string // by file, why it was left out
}

func listFiles(ctx context.Context, p *workspace, patched state, unlisted []offer) (l *listing, err error) {
	l = &listing{workspace: p, state: patched, reasons: map[string]string{}}
	byFile := map[string]offer{}
	for _, f := range unlisted {
		if byFile[f.Location.File] = f; f.ListIn == "" {
			l.reasons[f.Location.File] = "it may be a patch, or belong in any of several kustomizations"
		}
	}
	var group []offer
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		if l.reasons[file] == "" {
			group = append(group, byFile[file])
		}
	}
	if len(group) == 0 {
		return l, nil
	}
	if l.report, err = p.lint(ctx, contents(l.edits)); err != nil {
		return nil, err
	}
	return l, l.settle(ctx, group)
}

// settle lists a group of files, or else what it can of each half.
func (l *listing) settle(ctx context.Context, group []offer) error {
	next, reason, err := l.attempt(ctx, group)
	switch {
	case err != nil:
		return err
	case reason == "":
		l.state = next
	case len(group) == 1:
		l.reasons[group[0].Location.File] = reason
	default:
		if err := l.settle(ctx, group[:len(group)/2]); err != nil {
			return err
		}
		return l.settle(ctx, group[len(group)/2:])
	}
	return nil
}

func (l *listing) attempt(ctx context.Context, group []offer) (next state, reason string, err error) {
	next = state{edits: maps.Clone(l.edits)}
	entries := map[string][]edit.Entry{}
	for _, f := range group {
		entries[f.ListIn] = append(entries[f.ListIn], resourceEntry(f.ListIn, l.saved[f.ListIn], f.Location.File))
	}
	for file, added := range entries {
		made, started := next.edits[file]
		if !started {
			made = Edit{File: file, Before: l.saved[file], After: l.saved[file]}
		}
		if made.After, err = edit.Append(file, made.After, added); err != nil {
			return next, file + ": " + err.Error(), nil // A refusal is a result.
		}
		made.entries = slices.Concat(made.entries, added)
		next.edits[file] = made
	}
	if next.report, err = l.lint(ctx, contents(next.edits)); project.DoesNotBuild(err) {
		return next, "with it under resources the overlay does not build; if it is a patch, list it under patches", nil
	} else if err != nil {
		return next, "", err
	}
	if faults := judge(l.report, next); len(faults) > 0 {
		return next, faults[0].reason, nil
	}
	if next.report.Checked.Objects < l.report.Checked.Objects+len(group) {
		return next, "listing it would deploy no further object", nil
	}
	next.repaired = slices.Clone(l.repaired)
	for _, f := range group {
		next.repaired = append(next.repaired, f.Finding)
	}
	return next, "", nil
}

// resourceEntry spells a file's path as the kustomization's other entries do.
func resourceEntry(kustomization string, saved []byte, file string) edit.Entry {
	relative, _ := filepath.Rel(path.Dir(kustomization), file) // both lie below the root
	relative = filepath.ToSlash(relative)
	if bytes.Contains(saved, []byte("- ./")) && !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	return edit.Entry{List: "resources", Block: toYAML([]string{relative}), Flow: string(encode(relative))}
}
