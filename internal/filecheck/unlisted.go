package filecheck

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/kio/filters"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// UnlistedFile is the ID of the rule whose repair lists a file.
const UnlistedFile = "unlisted-file"

var unlistedFile = check.Rule{
	ID: UnlistedFile, Level: check.Warning, Baseline: true,
	Title:       "A new manifest or patch is in no kustomization",
	Description: "Kustomize reads only the files that are listed, so this one is never deployed.",
	Help:        "list it, or name it in a comment of the kustomization if it is left out on purpose",
}

func findUnlisted(_ context.Context, in input) (result Result, err error) {
	added, err := in.added()
	if added = slices.DeleteFunc(slices.Clone(added), func(name string) bool { return !manifest.IsFileName(name) || isKustomization(name) }); len(added) == 0 {
		return result, err
	}
	read := filesRead(in.project)
	if added = slices.DeleteFunc(added, func(name string) bool { return read[name] || isDeclared(in.project.Today.Config, name) }); len(added) == 0 {
		return result, nil
	}
	uses := map[string][]use{} // by kustomization
	in.eachNamedBuild(func(by use, built *project.Build) {
		for _, file := range built.FilesRead() {
			if isKustomization(file) {
				uses[file] = append(uses[file], by)
			}
		}
	})

	lists := newListings(in.kustomizations(), read)
	for _, name := range added {
		expectedIn := lists.expecting(name)
		if lists.mentioned[name] || !slices.ContainsFunc(expectedIn, func(k Kustomization) bool { return len(uses[k.File]) > 0 }) {
			continue
		}
		data, _ := in.project.Today.Files.ReadFile(name) // what cannot be read is not known to be a manifest
		shape := shapeOf(name, data)
		if shape == unrelated {
			continue
		}
		reported := map[use]bool{}
		for _, k := range expectedIn {
			for _, by := range uses[k.File] {
				f := findingAt(unlistedFile, by, manifest.Location{File: name})
				if f.Message = "this new file is never deployed: " + k.File + " does not list it"; len(expectedIn) > 1 {
					f.Message = "this new file is never deployed: no kustomization lists it"
				} else if shape == objects && !mayBePatch(name, data, by.unit.Content) {
					f.ListIn = k.File
				}
				if !reported[by] {
					reported[by], result.Findings = true, append(result.Findings, f)
				}
			}
		}
	}
	return result, nil
}

// isDeclared reports whether ensemble.yaml gives a file a use of its own.
func isDeclared(settings *config.Config, name string) bool {
	is := func(p config.Pattern) bool { return config.Matches(p.Path, name) }
	covers := func(p config.Pattern) bool { return is(p) || p.Holds(name) }
	return slices.ContainsFunc(settings.Schemas, covers) || slices.ContainsFunc(settings.Clusters, func(c config.Cluster) bool {
		return is(c.Snapshot) || slices.ContainsFunc(c.Bootstrap, is) || slices.ContainsFunc(c.Context, covers)
	})
}

// listings is what the kustomizations say of files.
type listings struct {
	mentioned map[string]bool // in an entry or a comment
	beside    map[string]Kustomization
	// from holds the kustomizations that list files of another directory, by those files' [seriesOf].
	from map[string]map[string]Kustomization
}

func newListings(all []Kustomization, read map[string]bool) listings {
	l := listings{map[string]bool{}, map[string]Kustomization{}, map[string]map[string]Kustomization{}}
	for _, k := range all {
		l.beside[k.Dir] = k
		for _, word := range wordsOf(k.Text) {
			name := path.Join(k.Dir, word)
			if l.mentioned[name] = true; !read[name] || path.Dir(name) == k.Dir {
				continue
			}
			for _, key := range seriesOf(name) {
				if strings.HasPrefix(key, "*") && k.Dir != "." {
					break // the top directories of a repository have little in common
				}
				if l.from[key] == nil {
					l.from[key] = map[string]Kustomization{}
				}
				l.from[key][k.File] = k
			}
		}
	}
	return l
}

// seriesOf gives the patterns by which a file may be one of a series, the narrowest first.
// For apps/web/shop/ks.yaml they are its directory, apps/web/*/ks.yaml and apps/*/*/ks.yaml.
func seriesOf(name string) []string {
	dir, base := path.Dir(name), path.Base(name)
	series := []string{dir, path.Join(path.Dir(dir), "*", base)}
	if strings.Contains(dir, "/") {
		series = append(series, path.Join(path.Dir(path.Dir(dir)), "*", "*", base))
	}
	return series
}

// wordsOf finds what could be a manifest's path, so that a comment counts as an entry does.
func wordsOf(text []byte) (words []string) {
	for line := range bytes.Lines(text) {
		// A path may hold spaces, so what lies between two marks counts whole too.
		for phrase := range strings.FieldsFuncSeq(string(line), func(r rune) bool { return strings.ContainsRune("#:,;=[]{}()\"'`\r\n", r) }) {
			for _, word := range append(strings.Fields(phrase), phrase) {
				if word = strings.TrimRight(strings.TrimLeft(word, "- \t"), ". \t"); manifest.IsFileName(word) {
					words = append(words, word)
				}
			}
		}
	}
	return words
}

// expecting returns the kustomization beside a file, or else those that list files like it.
func (l listings) expecting(name string) []Kustomization {
	if k, ok := l.beside[path.Dir(name)]; ok {
		return []Kustomization{k}
	}
	for _, key := range seriesOf(name) {
		if listers := l.from[key]; listers != nil {
			return slices.SortedFunc(maps.Values(listers), func(a, b Kustomization) int { return strings.Compare(a.File, b.File) })
		}
	}
	return nil
}

// A shape is what a file seems to hold.
type shape int

const (
	unrelated shape = iota
	objects         // whole ones, or a strategic merge patch
	jsonPatch
)

// toolGroups are the API groups of files that look like manifests, and that only a tool reads.
var toolGroups = []string{
	"backstage.io", "chainsaw.kyverno.io", "cli.kyverno.io", "ctlptl.dev", "eksctl.io", "k3d.io", "kind.x-k8s.io",
	"kpt.dev", "kustomize.config.k8s.io", "kuttl.dev", "skaffold",
}

func shapeOf(name string, data []byte) shape {
	documents, _ := manifest.Documents(name, data) // a template does not parse
	for _, top := range documents {
		isLocal := manifest.ScalarAt(top, "metadata", "annotations", filters.LocalConfigAnnotation) == "true"
		switch version := manifest.ScalarAt(top, "apiVersion"); {
		case top.Kind == yaml.SequenceNode && len(top.Content) > 0 && manifest.ScalarAt(top.Content[0], "op") != "":
			return jsonPatch
		case version == "", manifest.ScalarAt(top, "kind") == "", isLocal, slices.Contains(toolGroups, manifest.GroupOf(version)):
		case manifest.ScalarAt(top, "metadata", "name") != "", manifest.NodeAt(top, "items") != nil:
			return objects
		}
	}
	return unrelated
}

var namedLikePatch = lazyregexp.Matcher(`(?i)(^|[^a-z])patch(es)?[^a-z]`)

// mayBePatch reports whether a file of objects is named like a patch, or is about what a unit has already.
func mayBePatch(name string, data []byte, unit *project.Content) bool {
	own, err := manifest.Read(name, data)
	built, _ := unit.Objects() // the verdict has met any error
	return err != nil || namedLikePatch(name) || bytes.Contains(data, []byte("$patch")) ||
		slices.ContainsFunc(built, func(there manifest.Object) bool {
			return slices.ContainsFunc(own, func(o manifest.Object) bool {
				return o.Kind == there.Kind && o.Name == there.Name && (o.Namespace == "" || o.Namespace == there.Namespace)
			})
		})
}
