package argocd

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// versionRange finds what no Git ref holds, and a last part such as the x of 1.2.x.
var versionRange = lazyregexp.New(`[*~^ ]|^[<>=]|^v?\d+(\.\d+)?\.[xX](\.[xX])?$`)

// At returns the files that a URL and a revision name. Argo CD takes submodules by default.
func At(url, revision string) fetch.Source {
	from := fetch.Source{URL: url, Submodules: !fetch.IsOCI(url)}
	if versionRange().MatchString(revision) {
		from.Range = revision
	} else if revision != "HEAD" {
		from.Ref = revision
	}
	return from
}

// A sourceDirectory is a source's path, opened.
type sourceDirectory struct {
	recipe.Recipe
	files    fs.FS
	rendered bool     // it is an overlay's output, which need not be written yet
	outputs  []string // the output folders below it
}

// openDirectory refuses the paths that Argo CD does (Path in util/app/path/path.go).
func openDirectory(repository owner.Repository, source Source) (dir sourceDirectory, err error) {
	field := source.at("path")
	if clean := path.Clean(source.Path); path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") {
		return dir, Refused(field, "the path %s must lead down from the top of the repository, with no slash in front", source.Path)
	}
	start, obstacle := repository.Locate(At(source.RepoURL, source.TargetRevision), source.Path)
	if obstacle != nil {
		return dir, &Blocked{*obstacle}
	}
	start.Reader = recipe.ArgoCD
	dir = sourceDirectory{Recipe: start, rendered: start.IsLocalDirectory() && repository.Folders[start.Path]}
	dir.outputs = repository.OutputsBelow(start)
	if dir.files, err = repository.Open(start); err != nil {
		return dir, err
	}
	if missing := repository.Missing(dir.files, start, field); missing != nil {
		return dir, &Blocked{*missing}
	}
	if info, err := fs.Stat(dir.files, dir.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return dir, Refused(field, "%v", err)
	} else if err == nil && !info.IsDir() {
		return dir, Refused(field, "the path %s is no directory; name its directory, and the file under directory.include", source.Path)
	}
	return dir, nil
}

// override lays the directory's .argocd-source files over a source's settings
// (mergeSourceParameters in reposerver/repository/repository.go).
func (dir sourceDirectory) override(source Source, application string) (Tools, error) {
	tools := source.withoutEmpty()
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + application + ".yaml"} {
		name = path.Join(dir.Path, name)
		if !dir.hasFile(name) {
			continue
		}
		patch, err := ReadYAML(dir.files, name)
		if err != nil {
			return tools, err
		}
		if string(patch) == "null" {
			continue
		}
		// The file is decoded over the settings, so a null in it removes nothing.
		merged, err := jsonpatch.MergePatch([]byte(quote(tools)), patch)
		if err == nil {
			err = Decode(merged, &tools)
		}
		if err != nil {
			return tools, Refused(source.at("path"), "%s: %v", name, err)
		}
	}
	return tools, nil
}

func (dir sourceDirectory) hasFile(name string) bool {
	info, err := fs.Stat(dir.files, name)
	return err == nil && !info.IsDir()
}

// withoutEmpty drops the blocks that set nothing, which choose no tool (NormalizeSource in util/argo/argo.go).
func (t Tools) withoutEmpty() Tools {
	if t.Directory != nil && t.Directory.isEmpty() {
		t.Directory = nil
	}
	if t.Kustomize != nil && t.Kustomize.isEmpty() {
		t.Kustomize = nil
	}
	if t.Helm != nil && quote(t.Helm) == "{}" {
		t.Helm = nil
	}
	return t
}

// A tool is what builds a source, as the key of its settings spells it.
type tool string

const (
	directoryTool tool = "directory"
	kustomizeTool tool = "kustomize"
	helmTool      tool = "helm"
	pluginTool    tool = "plugin"
)

// tool returns the one that the source has settings for, or else the one that its files ask for.
func (dir sourceDirectory) tool(source Source) (tool, error) {
	var named []tool
	add := func(t tool, set bool) {
		if set {
			named = append(named, t)
		}
	}
	add(directoryTool, source.Directory != nil)
	add(kustomizeTool, source.Kustomize != nil)
	add(helmTool, source.Helm != nil)
	add(pluginTool, source.Plugin != nil)
	switch len(named) {
	case 0:
		return dir.detect(), nil
	case 1:
		return named[0], nil
	}
	return "", Refused(source.Field, "its source has settings for both %s and %s; keep one", named[0], named[1])
}

// detect lets a kustomization outrank a Chart.yaml (Discover in util/app/discovery/discovery.go).
func (dir sourceDirectory) detect() tool {
	if _, found := render.KustomizationIn(dir.files, dir.Path); found && !dir.rendered {
		return kustomizeTool
	}
	if dir.hasFile(path.Join(dir.Path, "Chart.yaml")) {
		return helmTool
	}
	return directoryTool
}
