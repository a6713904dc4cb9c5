package render

import (
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// A loadedFile is a file that was read or downloaded.
type loadedFile struct {
	site
	data    []byte
	mounted string // the path that Kustomize will ask for; empty for a download
}

// load reads the file or URL that a layer names.
func (w *walker) load(l *layer, at site, ref string) (loadedFile, error) {
	if fetch.IsHTTP(ref) {
		data, err := w.download(ref)
		if err != nil {
			return loadedFile{}, at.errorf("%w", err)
		}
		return loadedFile{site: site{file: fetch.Display(ref)}, data: data}, nil
	}
	file, err := l.tree.find(l.dir, ref)
	var data []byte
	if err == nil {
		data, err = l.tree.read(file)
	}
	if err != nil {
		return loadedFile{}, at.errorf("%s %w", displayRef(ref), err)
	}
	// Kustomize compares real paths (RestrictionRootOnly in api/internal/loader/loadrestrictions.go).
	if w.demands.Outside == "" && l.dir != "." && !strings.HasPrefix(file.name, l.dir+"/") {
		w.demands.Outside = l.file + " reads " + l.tree.display(file.name)
	}
	return loadedFile{site: site{file: l.tree.display(file.written)}, data: data, mounted: path.Join(l.tree.mount, file.written)}, nil
}

func (w *walker) download(url string) ([]byte, error) {
	return w.client.Download(w.ctx, url)
}

// addFile adds a file of YAML.
func (w *walker) addFile(l *layer, at site, f format, ref string) (string, error) {
	file, err := w.load(l, at, ref)
	if err != nil {
		return "", err
	}
	text, _, err := w.inputs.addYAML(file.site, f, file.data)
	if err != nil {
		return "", err
	}
	return w.serve(l, ref, file, text), nil
}

// serve gives Kustomize the text, and returns the reference that leads to it.
// That is the file's own path where it can be, since origin annotations show it.
func (w *walker) serve(l *layer, ref string, file loadedFile, text []byte) string {
	if last := len(w.steps) - 1; last >= 0 && w.steps[last].source == "" {
		w.steps[last].source = file.file
	}
	// Kustomize retries a file that fails as a directory, and clones what looks like
	// a repository (api/internal/target/kusttarget.go, accumulateResources).
	_, mayClone := parseRepository(ref)
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(file.mounted))
	if file.mounted == "" || mayClone || isKustomization {
		return w.files.mountFile(l, ref, text)
	}
	w.files.content[file.mounted] = text
	return ref
}

func (w *walker) addInlinePatch(at site, patch string) (string, error) {
	text, _, err := w.inputs.addYAML(at, asPatch, []byte(patch))
	return string(text), err
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(strings.TrimSpace(entry), "{")
}

// addResource takes an entry that may be a file, a directory or a URL of either.
// With an owner, what it yields configures that layer's plugins.
func (w *walker) addResource(l, owner *layer, at site, ref string) (string, error) {
	file, isFile, err := w.loadResource(l, at, ref)
	switch {
	case !isFile:
		layers := len(w.layers)
		dirRef, dirErr := w.addDirectory(at, &layer{parent: l, ref: ref, owner: owner})
		if err != nil && len(w.layers) == layers {
			return "", err // it is no repository either
		}
		return dirRef, dirErr
	case err != nil:
		return "", err
	case owner != nil:
		return w.addPluginFile(l, owner, ref, file)
	}
	text, documents, err := w.inputs.addYAML(file.site, asResources, file.data)
	if err != nil {
		return "", err
	}
	if len(documents) == 0 {
		w.notes.add(file.site, "holds no objects")
	}
	return w.serve(l, ref, file, text), nil
}

// loadResource reads an entry if it is a file. If it may yet be a repository,
// isFile is false, and err says why a download was not allowed to finish.
func (w *walker) loadResource(l *layer, at site, ref string) (file loadedFile, isFile bool, err error) {
	_, isRepository := parseRepository(ref)
	if !fetch.IsHTTP(ref) {
		found, err := l.tree.find(l.dir, ref)
		if err == nil && found.mode.IsDir() || err != nil && isRepository {
			return loadedFile{}, false, nil
		}
	} else if isRepository && !fetch.NamesFile(ref) {
		if namesRepository(ref) {
			return loadedFile{}, false, nil
		}
		// Like Kustomize, try it as a file first.
		data, err := w.download(ref)
		if _, refused := errors.AsType[*fetch.NotAllowedError](err); refused && w.client.Allow(ref) == nil {
			return loadedFile{}, false, at.errorf("%w", err)
		}
		return loadedFile{site: site{file: fetch.Display(ref)}, data: data}, err == nil && holdsObjects(data), nil
	}
	file, err = w.load(l, at, ref)
	return file, true, err
}

// addDirectory adds a base or component, local or remote, and fills in its tree and directory.
func (w *walker) addDirectory(at site, base *layer) (string, error) {
	from, ref := base.parent, base.ref
	base.tree = from.tree
	dir, within := from.dir, ref
	repo, isRemote := parseRepository(ref)
	if isRemote {
		files, err := w.client.Clone(w.ctx, repo.Repository)
		if err != nil {
			return "", at.errorf("%w", err)
		}
		top := w.files.addMount(mount{origin: func() *resource.Origin {
			origin := base.origin()
			if repo.dir != "" {
				origin.Path = "" // it is part of the path within the mount
			}
			return origin
		}})
		base.tree, dir, within = newTree(files, top, fetch.Display(repo.URL), repo.Ref), ".", repo.dir
	} else if hasTwoDotsInAName(ref) {
		return "", at.errorf("Kustomize refuses %s, since a name in it holds two dots; check the indentation, or rename the directory", displayRef(ref))
	}
	found, err := base.tree.find(dir, within)
	switch {
	case ref == "":
		return "", at.errorf("this entry is empty; remove it")
	case err != nil:
		return "", at.errorf("%s %w", displayRef(ref), err)
	case !found.mode.IsDir():
		return "", at.errorf("%s is a file; name a directory that holds a kustomization", displayRef(ref))
	}
	base.dir = found.name
	if isRemote {
		ref = from.referenceTo(path.Join(base.tree.mount, found.written))
	}
	return ref, w.addBase(at, base, found.written)
}

// hasTwoDotsInAName mirrors hasAmbiguousPathSegment in api/internal/loader/fileloader.go.
func hasTwoDotsInAName(ref string) bool {
	return slices.ContainsFunc(strings.Split(ref, "/"), func(name string) bool { return name != ".." && strings.Contains(name, "..") })
}
