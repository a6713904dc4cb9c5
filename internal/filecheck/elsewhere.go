package filecheck

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/follow"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A targetID recognises a target from one build to the next. An owner's has no
// file, since a parent may give one patch to all its children.
type targetID struct{ file, entry, sought string }

func idOf(t render.Target) targetID {
	if t.SharedFile != "" && t.SharedFile != t.File {
		return targetID{file: t.SharedFile, sought: t.Sought}
	}
	return targetID{t.File, t.Path.String(), t.Sought}
}

// evidence is the targets that matched in some build.
type evidence map[targetID]bool

func (e evidence) add(builds ...*project.Build) {
	for _, built := range builds {
		for _, target := range built.Targets {
			if target.Matched {
				e[idOf(target)] = true
				if len(built.Recipe.Edits) > 0 {
					e[targetID{sought: target.Sought}] = true
				}
			}
		}
	}
}

func (e evidence) clears(m entry) bool {
	return m.inOwner == nil && e[idOf(m.Target)] || m.inOwner != nil && e[targetID{sought: m.Sought}]
}

// missedEverywhere keeps the misses that match in no other use of their file either.
// It builds only what could show otherwise, and only while some miss is left.
func missedEverywhere(ctx context.Context, in input, known evidence, misses []entry) (left []entry, notes []string, err error) {
	if misses = slices.DeleteFunc(misses, known.clears); len(misses) == 0 {
		return nil, nil, nil
	}
	// An owner can add components, and so objects, to any kustomization.
	mayHaveOwners := func(c selection.Cluster) bool { return len(c.Bootstrap) > 0 || c.Controller == "flux" }
	if _, err := followOtherClusters(ctx, in, mayHaveOwners); err != nil {
		return nil, []string{unusedPatch.ID + " was not judged, since another cluster may use the same patches and does not build; lint every cluster to see why"}, context.Cause(ctx)
	}
	known.add(in.project.Builds()...)
	misses = slices.DeleteFunc(misses, known.clears)

	others := otherUsers(in, misses)
	dirs := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(others))...))))
	failures := make([]error, len(dirs))
	_ = parallel.Each(len(dirs), in.project.Workers.Size(), func(i int) error {
		_, failures[i] = in.project.Today.Build(ctx, dirs[i])
		return nil
	})
	known.add(in.project.Builds()...)
	isBroken := func(dir string) bool {
		i, _ := slices.BinarySearch(dirs, dir)
		return failures[i] != nil
	}
	for _, m := range slices.DeleteFunc(misses, known.clears) {
		if i := slices.IndexFunc(others[m.SharedFile], isBroken); i >= 0 {
			notes = append(notes, fmt.Sprintf("%s: %s was not judged, since %s uses this file too and does not build", m.SharedFile, unusedPatch.ID, others[m.SharedFile][i]))
		} else {
			left = append(left, m)
		}
	}
	return left, notes, context.Cause(ctx)
}

// followOtherClusters builds all that is deployed on some of the declared clusters that the run does not lint.
func followOtherClusters(ctx context.Context, in input, wanted func(selection.Cluster) bool) ([]load.Cluster, error) {
	others, found := in.compared.Selection, false
	others.Clusters, others.Plain = slices.Clone(others.Clusters), nil
	for i, c := range others.Clusters {
		others.Clusters[i].Linted, others.Clusters[i].Previous = c.Origin == selection.Declared && !c.Linted && wanted(c), nil
		found = found || others.Clusters[i].Linted
	}
	if !found {
		return nil, nil
	}
	return follow.Clusters(ctx, in.project, baseline.Comparison{Selection: others}, nil)
}

// otherUsers lists, for each shared file of the misses, the directories that use it and that no build has
// included yet. A kustomization's entries see only its own objects, so what builds on it has no say.
func otherUsers(in input, misses []entry) map[string][]string {
	others := map[string][]string{}
	if !slices.ContainsFunc(misses, func(m entry) bool { return m.SharedFile != "" }) {
		return others
	}
	files := in.project.Today.Files
	users := Users(files, slices.DeleteFunc(slices.Clone(in.kustomizations()), func(k Kustomization) bool {
		text := bytes.ToLower(k.Text)
		return !bytes.Contains(text, []byte("components")) && !bytes.Contains(text, []byte("replacements"))
	}))
	included := filesRead(in.project)
	for _, m := range misses {
		if _, done := others[m.SharedFile]; done || m.SharedFile == "" {
			continue
		}
		others[m.SharedFile] = nil
		resolved, _, _ := files.Resolve(m.SharedFile)
		queue, seen := []string{cmp.Or(resolved, m.SharedFile)}, map[string]bool{}
		for ; len(queue) > 0; queue = queue[1:] {
			for _, user := range users[queue[0]] {
				switch {
				case seen[user.Dir]:
				case kustomization.Read(user.Text).Kind == types.ComponentKind:
					queue = append(queue, user.File)
				case !included[user.File]:
					others[m.SharedFile] = append(others[m.SharedFile], user.Dir)
				}
				seen[user.Dir] = true
			}
		}
	}
	return others
}

// filesRead is the files that today's builds have read so far.
func filesRead(p *project.Project) map[string]bool {
	read := map[string]bool{}
	for _, built := range p.Builds() {
		for _, file := range built.FilesRead() {
			read[file] = true
		}
	}
	return read
}
