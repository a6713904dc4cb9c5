package project

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A shelf keeps builds in the cache, each as two entries. The first says which
// files were read. Only the content of those files gives the key of the second.
type shelf struct {
	cache *cache.Cache
	root  string
	// helm names the helm program on PATH. If it is empty, no build that ran helm is reused.
	helm string
}

// identifyHelm tells one helm program from another without running it.
func identifyHelm() string {
	name, err := exec.LookPath("helm")
	if err != nil {
		return ""
	}
	info, err := os.Stat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprint(name, info.Size(), info.ModTime().UnixNano())
}

// A storedBuild is a build's second entry.
type storedBuild struct {
	Traits  Traits
	Helm    string // the program that it ran, if any
	Files   []tree.File
	Objects []byte // encoded apart, since most runs need only the files
}

func (s shelf) key(at *Revision, how recipe.Recipe, parts ...string) cache.Key {
	key := cache.NewKey("build", s.root, how.Key(), fmt.Sprintf("%t %q %q", at.allowed.Helm, at.allowed.Remote, at.allowed.Mirrors))
	key.Add(parts...)
	return key
}

// outlineKey gives a recipe two lists of files, so that its baseline's does not evict today's.
func (s shelf) outlineKey(at *Revision, how recipe.Recipe, isBaseline bool) cache.Key {
	return s.key(at, how, "reads", strconv.FormatBool(isBaseline))
}

func (s shelf) buildKey(at *Revision, how recipe.Recipe, reads []source.Read) cache.Key {
	return withReads(s.key(at, how), reads)
}

func withReads(key cache.Key, reads []source.Read) cache.Key {
	parts := make([]string, 0, 3*len(reads))
	for _, read := range reads {
		parts = append(parts, strconv.Itoa(int(read.Ask)), read.Name, read.Answer)
	}
	key.Add(parts...)
	return key
}

func (s shelf) get(at *Revision, how recipe.Recipe) (*Build, bool) {
	for _, isBaseline := range []bool{at.Commit != "", at.Commit == ""} {
		reads, ok := cache.Get[[]source.Read](s.cache, s.outlineKey(at, how, isBaseline))
		if !ok || !source.FillOutline(at.Files.Store, reads) {
			continue
		}
		if stored, ok := cache.Get[storedBuild](s.cache, s.buildKey(at, how, reads)); ok && (!stored.Traits.RanHelm || s.helm != "" && s.helm == stored.Helm) {
			b := &Build{Recipe: how, Reads: reads, Traits: stored.Traits}
			b.Content = Lazy(stored.Files, func() (all Loaded, err error) {
				err = gob.NewDecoder(bytes.NewReader(stored.Objects)).Decode(&all.Objects)
				return all, err
			})
			b.Content.Builds = []*Build{b}
			return b, true
		}
	}
	return nil, false
}

func (s shelf) put(at *Revision, b *Build) {
	if !s.cache.Writable() || b.Volatile || b.RanHelm && s.helm == "" {
		return
	}
	var encoded bytes.Buffer
	objects, err := b.Content.Objects()
	if err != nil || gob.NewEncoder(&encoded).Encode(objects) != nil {
		return
	}
	cache.Put(s.cache, s.buildKey(at, b.Recipe, b.Reads), storedBuild{b.Traits, s.helm, b.Content.Files, encoded.Bytes()})
	cache.Put(s.cache, s.outlineKey(at, b.Recipe, at.Commit != ""), source.Outline(b.Reads))
}
