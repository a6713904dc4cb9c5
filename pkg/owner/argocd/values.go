package argocd

import (
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A valuesReader lists a release's values, the weakest first.
type valuesReader struct {
	app       application
	source    Source
	options   helmOptions
	revisions []string // of this repository, one for each use
}

func (v *valuesReader) read() (all []release.Values, err error) {
	add := func(values release.Values, field ...manifest.Step) {
		values.Field = append(v.source.at("helm"), field...)
		all = append(all, values)
	}
	for i, name := range v.options.ValueFiles {
		file, err := v.file(name, append(v.source.at("helm", "valueFiles"), manifest.Index(i)))
		if err != nil {
			return nil, err
		}
		isURL := fetch.IsHTTP(file.Path)
		file.Glob, file.Optional = !isURL && strings.ContainsAny(file.Path, "*?["), !isURL && v.options.IgnoreMissingValueFiles
		if !slices.ContainsFunc(all, func(earlier release.Values) bool { return *earlier.File == *file }) {
			add(release.Values{File: file}, manifest.Key("valueFiles"), manifest.Index(i))
		}
	}
	if object := string(v.options.ValuesObject); object != "" && object != "null" {
		add(release.Values{Text: object}, manifest.Key("valuesObject"))
	} else if v.options.Values != "" {
		add(release.Values{Text: v.options.Values}, manifest.Key("values"))
	}
	// Helm reads all of one flag before the next.
	for _, format := range []release.Format{release.Set, release.SetString} {
		for i, p := range v.options.Parameters {
			if p.ForceString == (format == release.SetString) {
				set := release.Values{Format: format, Key: p.Name, Text: escapeCommas(v.app.expand(v.source, p.Value))}
				add(set, manifest.Key("parameters"), manifest.Index(i), manifest.Key("value"))
			}
		}
	}
	for i, p := range v.options.FileParameters {
		file, err := v.file(p.Path, append(v.source.at("helm", "fileParameters"), manifest.Index(i)))
		if err != nil {
			return nil, err
		}
		add(release.Values{Format: release.SetLiteral, Key: p.Name, File: file}, manifest.Key("fileParameters"), manifest.Index(i))
	}
	return all, nil
}

// file finds a values file. It starts at the chart, or at the top of a source if it starts with a slash or a $ref.
func (v *valuesReader) file(written string, field manifest.Path) (*release.File, error) {
	first, rest, _ := strings.Cut(written, "/")
	from, name := v.source, v.app.expand(v.source, written)
	referred := slices.IndexFunc(v.app.Sources, func(other Source) bool { return other.Ref != "" && first == "$"+other.Ref })
	switch scheme, _, isURL := strings.Cut(name, "://"); {
	case referred >= 0:
		if from, name = v.app.Sources[referred], v.app.expand(v.source, rest); from.Chart != "" {
			return nil, Refused(field, "%s is a chart, and values can only come from a repository", first)
		}
	case fetch.IsHTTP(name):
		return &release.File{Path: name}, nil
	case isURL:
		return nil, Unseen("", "a Helm plugin reads its values from %s://, and no plugin runs", scheme)
	case v.source.Chart != "":
		name = path.Clean(strings.TrimPrefix(name, "/"))
		if strings.HasPrefix(name, "../") {
			return nil, Refused(field, "%s lies outside the chart; take it from another source, through its ref", written)
		}
		return &release.File{Path: name, InChart: true}, nil
	case !path.IsAbs(name):
		name = path.Join(v.source.Path, name)
	}
	if name = path.Clean(strings.TrimLeft(name, "/")); strings.HasPrefix(name, "../") {
		return nil, Refused(field, "%s lies outside its repository", written)
	}
	at, obstacle := v.app.repository.Locate(At(from.RepoURL, from.TargetRevision), name)
	if obstacle != nil {
		return nil, &Blocked{*obstacle}
	}
	if at.Source.URL == "" {
		v.revisions = append(v.revisions, at.Revision)
	}
	return &release.File{Path: at.Path, Source: at.Source}, nil
}

// escapeCommas keeps a value whole, unless it is a list in braces (cleanSetParameters in util/helm/cmd.go).
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}
