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

// A role is what a file is to the build. It decides how the file is vetted, and
// whether its bytes may be cleaned.
type role int

const (
	asResources     role = iota
	asPlugins            // configurations of generators and transformers
	asPatch              // a strategic merge patch or a JSON patch
	asKustomization      // one document
	asSettings           // one document, such as replacements
	asSchema             // one document, often a very large one in JSON
	asValues             // a chart's values
	asEnv                // lines of KEY=VALUE
	asData               // a generator's file: any bytes
)

// A loadedFile is a file that was read or downloaded.
type loadedFile struct {
	site
	data    []byte
	mounted string // the path that Kustomize will ask for; empty for a download
}

// load reads the file or URL that a layer names.
func (p *plan) load(l *layer, at site, ref string) (loadedFile, error) {
	if fetch.IsHTTP(ref) {
		data, err := p.download(ref)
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
		return loadedFile{}, at.errorf("%s %v", displayRef(ref), err)
	}
	return loadedFile{site: site{file: l.tree.display(file.written)}, data: data, mounted: path.Join(l.tree.mount, file.written)}, nil
}

func (p *plan) download(url string) ([]byte, error) {
	p.volatile = true
	return p.client.Download(p.ctx, url)
}

// addFile vets the file that ref names, and points ref at the vetted copy.
func (p *plan) addFile(l *layer, at site, r role, ref *string) error {
	file, err := p.load(l, at, *ref)
	if err != nil {
		return err
	}
	text, _, err := p.vetYAML(file.site, r, file.data)
	if err != nil {
		return err
	}
	p.serve(l, ref, file, text)
	return nil
}

// serve gives Kustomize the text under the file's own path where it can, since
// that path shows in origin annotations.
func (p *plan) serve(l *layer, ref *string, file loadedFile, text []byte) {
	if last := len(p.steps) - 1; last >= 0 && p.steps[last].source == "" {
		p.steps[last].source = file.file
	}
	// Kustomize retries a file that fails as a directory, and clones what looks like a repository.
	_, clones := parseRepository(*ref)
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(file.mounted))
	if file.mounted == "" || clones || isKustomization {
		*ref = p.standIn(l, *ref, text)
	} else {
		p.files[file.mounted] = text
	}
}

// addInline vets a string that stands for a file.
func (p *plan) addInline(at site, r role, text *string) error {
	clean, _, err := p.vetYAML(at, r, []byte(*text))
	*text = string(clean)
	return err
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(strings.TrimSpace(entry), "{")
}

// addResource takes an entry that may be a file, a directory or a URL of either.
// With an owner, what it yields configures that layer's plugins.
func (p *plan) addResource(l, owner *layer, at site, ref *string) error {
	file, isFile, err := p.loadResource(l, at, *ref)
	switch {
	case !isFile:
		layers := len(p.layers)
		dirErr := p.addDirectory(at, &layer{parent: l, ref: *ref, owner: owner}, ref)
		if err != nil && len(p.layers) == layers {
			return err // it is no repository either
		}
		return dirErr
	case err != nil:
		return err
	case owner != nil:
		return p.addPluginFile(l, owner, ref, file)
	}
	text, documents, err := p.vetYAML(file.site, asResources, file.data)
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		p.note(file.site, "holds no objects")
	}
	p.serve(l, ref, file, text)
	return nil
}

// loadResource reads an entry if it is a file. If it may yet be a repository,
// isFile is false, and err says why a download was not allowed to finish.
func (p *plan) loadResource(l *layer, at site, ref string) (file loadedFile, isFile bool, err error) {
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
		data, err := p.download(ref)
		if _, refused := errors.AsType[*fetch.NotAllowedError](err); refused && p.client.Allow(ref) == nil {
			return loadedFile{}, false, at.errorf("%w", err)
		}
		return loadedFile{site: site{file: fetch.Display(ref)}, data: data}, err == nil && holdsObjects(data), nil
	}
	file, err = p.load(l, at, ref)
	return file, true, err
}

// addDirectory completes and vets a base or component, local or remote.
func (p *plan) addDirectory(at site, base *layer, ref *string) error {
	from := base.parent
	base.tree = from.tree
	dir, within := from.dir, *ref
	repo, isRemote := parseRepository(*ref)
	if isRemote {
		files, err := p.client.Clone(p.ctx, repo.Repository)
		if err != nil {
			return at.errorf("%w", err)
		}
		p.volatile = true
		top := p.addMount(mount{origin: func() *resource.Origin {
			origin := base.origin()
			if repo.dir != "" {
				origin.Path = "" // it is part of the path within the mount
			}
			return origin
		}})
		base.tree, dir, within = newTree(files, top, fetch.Display(repo.URL), repo.Ref), ".", repo.dir
	} else if slices.ContainsFunc(strings.Split(*ref, "/"), func(part string) bool { return part != ".." && strings.Contains(part, "..") }) {
		return at.errorf("Kustomize refuses %s, since a name in it holds two dots; check the indentation, or rename the directory", displayRef(*ref))
	}
	found, err := base.tree.find(dir, within)
	switch {
	case *ref == "":
		return at.errorf("this entry is empty; remove it")
	case err != nil:
		return at.errorf("%s %v", displayRef(*ref), err)
	case !found.mode.IsDir():
		return at.errorf("%s is a file; name a directory that holds a kustomization", displayRef(*ref))
	}
	base.dir = found.name
	if isRemote {
		*ref = from.referenceTo(path.Join(base.tree.mount, found.written))
	}
	return p.addBase(at, base, found.written)
}

// displayRef gives a reference as messages show it. An entry that is no path at
// all may be a literal or a patch that slipped into the wrong list.
func displayRef(ref string) string {
	switch {
	case strings.Contains(ref, "://"):
		return fetch.Display(ref)
	case ref == "" || len(ref) > 300 || strings.ContainsAny(ref, "=\n{"), strings.Contains(ref, ": "):
		return "this entry"
	}
	return ref
}
