package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// plainName is the overlay that the rules see plain files as. They are one, so
// that objects in different files share their unknown namespace.
const plainName = "(files)"

const (
	stdinName    = "<stdin>"
	maxPlainSize = 256 << 20 // of the files below one path
)

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// choosePlain adds a file, a directory of files or standard input to the run.
func (r *run) choosePlain(ctx context.Context, arg string) error {
	files, err := r.readPlain(ctx, arg)
	if err != nil {
		return err
	}
	c := findCluster(r.declared, r.opts.Cluster)
	if distro := r.distroOf(r.root.absolute(arg)); c == nil && distro != "" {
		c = r.standIn(distro)
	} else if c == nil {
		return fmt.Errorf("%s: plain manifests name no cluster; pass --cluster, or --distro with one of %s", arg, strings.Join(inventory.Distros, ", "))
	}
	r.include(c)

	m := findMember(c.members, plainName)
	if m == nil {
		m = &member{path: plainName, named: true, plain: true, seen: map[string]bool{}}
		c.members = append(c.members, m)
	}
	for _, file := range files {
		if !m.seen[file.name] {
			if err := r.parsePlain(&m.read, file); err != nil {
				return err
			}
		}
		m.seen[file.name] = true
	}
	if len(m.read.objects) > manifest.MaxObjects {
		return fmt.Errorf("%s: brings the run past the limit of %d plain objects; lint fewer at once", arg, manifest.MaxObjects)
	}
	return nil
}

// isBystander reports whether a file that failed to parse only happens to lie
// in a directory that was named, as a chart's values may.
func (d *document) isBystander(err error) bool {
	return errors.Is(err, manifest.ErrNotManifest) && d.name != d.arg
}

func (r *run) parsePlain(into *loaded, file *document) error {
	err := into.add(file)
	if !file.isBystander(err) {
		return err
	}
	if path.Base(file.name) != config.File {
		r.note("%s: is not a Kubernetes manifest, so it was not checked", file.name)
	}
	return nil
}

func (r *run) readPlain(ctx context.Context, arg string) ([]*document, error) {
	if arg == "-" {
		return []*document{{name: stdinName, content: r.stdin, arg: stdinName}}, nil
	}
	if name, inside := r.root.relative(r.root.absolute(arg)); inside {
		return readManifests(r.files, name, "")
	}

	// The user named it, so it may lie outside the root; what it holds may not lead further.
	absolute, err := filepath.EvalSymlinks(r.root.absolute(arg))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s: is not a file or a directory; check the path, or use - to read a pipe", arg)
	} else if err != nil {
		return nil, err
	}
	store, release, err := source.Open(ctx, source.Spec{Root: filepath.Dir(absolute)})
	if err != nil {
		return nil, err
	}
	defer release()
	return readManifests(source.FS{Store: store}, filepath.Base(absolute), filepath.ToSlash(filepath.Dir(filepath.Clean(arg))))
}

// readUntilDone lets Ctrl-C end a wait for standard input.
func readUntilDone(ctx context.Context, name string, stream io.Reader) ([]byte, error) {
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = source.ReadAll(name, stream)
		done <- err
	}()
	select {
	case err := <-done:
		return content, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// readManifests reads a file, or the YAML and JSON files below a directory.
// Their names are shown below shownIn.
func readManifests(fsys source.FS, top, shownIn string) (files []*document, err error) {
	size := 0
	err = fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		shown := path.Join(shownIn, name)
		if entry.IsDir() {
			if _, ok := render.KustomizationIn(fsys, name); ok {
				return fmt.Errorf("%s: is a Kustomize directory, whose files mean nothing until they are built; "+
					"name the overlays themselves, from the project that holds them", shown)
			}
			return nil
		}
		if name != top && !isManifestName(name) {
			if info, err := fsys.Stat(name); err == nil && info.IsDir() {
				return fmt.Errorf("%s: is a link to a directory, which would go unchecked; name the directories one by one", shown)
			}
			return nil
		}
		content, err := fsys.ReadFile(name)
		if size += len(content); size > maxPlainSize {
			return fmt.Errorf("%s: holds more than the limit of %d MiB of manifests; name less at once", path.Join(shownIn, top), maxPlainSize>>20)
		}
		files = append(files, &document{name: shown, content: content, arg: path.Join(shownIn, top)})
		return err
	})
	return files, err
}
