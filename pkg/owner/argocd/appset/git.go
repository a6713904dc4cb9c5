package appset

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

type gitGenerator struct {
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []gitPattern      `json:"directories"`
	Files           []gitPattern      `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
	Template        mapping           `json:"template"`
}

type gitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// fixed returns the part of the path that has no wildcard.
func (p gitPattern) fixed() string {
	clean := path.Clean(p.Path)
	if i := strings.IndexAny(clean, `*?[\`); i >= 0 {
		return path.Dir(clean[:i] + "x")
	}
	return clean
}

// A checkout is the files of a generator's repository.
type checkout struct {
	files   fs.FS
	prefix  string          // the path of files in the repository
	folders map[string]bool // output folders, which need not be written yet
}

// A listingKey names one walk, which a matrix would otherwise repeat for each of its rows.
type listingKey struct{ url, revision, start string }

// generate mirrors generators/git.go.
func (g *gitGenerator) generate(x *expansion, _ int) (all []mapping, _ error) {
	if len(g.Directories)+len(g.Files) == 0 {
		return nil, refused("its git generator has neither directories nor files")
	}
	from, err := g.open(x.sight.Repository())
	if err != nil {
		return nil, err
	}
	patterns, match, what, gaps := g.Files, matchFiles, "file", len(x.gaps)
	if len(g.Directories) > 0 {
		patterns, match, what = g.Directories, matchDirectories, "directory"
	}
	chosen, excluded := map[string]bool{}, []string(nil)
	for _, pattern := range patterns {
		names, err := g.list(x, from, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range match(pattern.Path, names) {
			if chosen[name] = true; pattern.Exclude {
				excluded = append(excluded, name)
			}
		}
	}
	if len(chosen) == 0 && len(x.gaps) == gaps {
		x.unmatched = "no " + what + " matches " + patterns[0].Path
	}
	for _, name := range excluded {
		delete(chosen, name)
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		sets, dir, file := []mapping{{}}, name, ""
		if len(g.Directories) == 0 {
			if sets, err = readParams(from, name, x.GoTemplate); err != nil {
				return nil, err
			}
			dir, file = path.Dir(name), path.Base(name)
		}
		for _, params := range sets {
			g.addPath(params, dir, file, x.GoTemplate)
			if err := x.addValues(params, g.Values); err != nil {
				return nil, err
			}
		}
		if all = append(all, sets...); len(all) > maxApplications {
			return nil, errTooMany
		}
	}
	return all, nil
}

func (g *gitGenerator) open(repository owner.Repository) (from checkout, err error) {
	if repository.Is(g.RepoURL) {
		from.prefix = repository.Prefix
	}
	if g.RepoURL == "" {
		return from, refused("its git generator has no repoURL")
	}
	top, obstacle := repository.Locate(argocd.At(g.RepoURL, g.Revision), from.prefix)
	if obstacle != nil {
		if obstacle.Need.URL != "" { // by this, init knows its own repository under another name
			obstacle.Need.Dir = slices.Concat(g.Directories, g.Files)[0].fixed()
		}
		return from, &argocd.Blocked{Obstacle: *obstacle}
	}
	if top.IsLocalDirectory() {
		from.folders = repository.Folders
	}
	from.files, err = repository.Open(top)
	return from, err
}

// list returns the files below the part of a pattern that has no wildcard, from the top of the repository.
func (g *gitGenerator) list(x *expansion, from checkout, pattern gitPattern) (names []string, _ error) {
	start, inside := strings.CutPrefix(pattern.fixed()+"/", from.prefix)
	if !inside && !pattern.Exclude {
		x.gaps = append(x.gaps, owner.Unseen("move ensemble.yaml to a directory that holds it", "its pattern %s reaches outside the root, %s", pattern.Path, from.prefix))
	}
	if start = path.Clean(start); !inside {
		start = "."
	}
	key := listingKey{g.RepoURL, g.Revision, start}
	if names, listed := x.listings[key]; listed {
		return names, x.text.meter.take(len(names) * itemCost)
	}
	// Going by files leaves out the empty directories, which Git does not have.
	err := fs.WalkDir(from.files, start, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, from.prefix+name)
		} else if entry == nil {
			return nil // nothing is there
		}
		return err
	})
	if len(g.Directories) > 0 {
		for folder := range from.folders {
			if folder != "" {
				names = append(names, from.prefix+folder+"/")
			}
		}
	}
	x.listings[key] = names
	return names, err
}

// matchDirectories passes over hidden directories, as Argo CD does by default.
func matchDirectories(pattern string, files []string) (dirs []string) {
	depth := strings.Count(pattern, "/") + 1
	for _, file := range files {
		if parts := strings.SplitN(file, "/", depth+1); len(parts) > depth {
			dir := strings.Join(parts[:depth], "/")
			if matches, _ := path.Match(pattern, dir); matches && !strings.Contains("/"+dir, "/.") {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// matchFiles matches as `git ls-files` does, which Argo CD runs by default: a star
// also matches slashes, and a directory stands for all the files below it.
func matchFiles(pattern string, files []string) (matched []string) {
	pattern = path.Clean(pattern)
	compiled, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`, "[^", "[!", "**", "*").Replace(pattern))
	for _, file := range files {
		if pattern == "." || strings.HasPrefix(file+"/", pattern+"/") || err == nil && compiled.Match(file) {
			matched = append(matched, file)
		}
	}
	return slices.DeleteFunc(matched, func(name string) bool { return strings.HasSuffix(name, "/") })
}

// readParams reads a file that holds one map, or a list of them.
func readParams(from checkout, name string, goTemplate bool) ([]mapping, error) {
	text, err := argocd.ReadYAML(from.files, strings.TrimPrefix(name, from.prefix))
	if err != nil {
		return nil, err
	}
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	var sets []mapping
	if json.Unmarshal(text, &sets) != nil {
		return nil, refused("%s: is neither a map nor a list of maps", name)
	}
	for i, params := range sets {
		if !goTemplate || params == nil {
			sets[i] = asParams(flatten(params))
		}
	}
	return sets, nil
}

func (g *gitGenerator) addPath(params mapping, dir, file string, goTemplate bool) {
	parts := mapping{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(dir, "/")
	if goTemplate {
		parts["path"], parts["segments"] = dir, segments
		if g.PathParamPrefix == "" {
			params["path"] = parts
		} else {
			params[g.PathParamPrefix] = mapping{"path": parts}
		}
		return
	}
	key := strings.TrimPrefix(g.PathParamPrefix+".path", ".")
	params[key] = dir
	for name, value := range parts {
		params[key+"."+name] = value
	}
	for i, segment := range segments {
		params[key+"["+strconv.Itoa(i)+"]"] = segment
	}
}
