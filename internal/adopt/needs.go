package adopt

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// needs returns all that some kustomizations, and those that they use, need and are not allowed.
// A build would stop at the first.
func (l *layout) needs(dirs []string, allowed render.Options) (lacking render.Options) {
	client, seen := fetch.New(allowed.Remote), map[string]bool{}
	client.Mirrors = allowed.Mirrors
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		k := l.kustomizations[queue[0]]
		seen[queue[0]], queue = true, append(queue, k.uses...)
		lacking.Helm = lacking.Helm || k.helm && !allowed.Helm
		if !l.isKustomization(queue[0]) {
			k.urls = dependencyURLs(l.fsys, queue[0])
		}
		for _, url := range k.urls {
			_, err := client.Route(url)
			if refused, ok := errors.AsType[*fetch.NotAllowedError](err); ok && refused.Prefix != "" {
				lacking.Remote = append(lacking.Remote, refused.Prefix)
			}
		}
	}
	return lacking
}

// needsOf returns what following the controllers needs and is not allowed.
func (l *layout) needsOf(trails []trail, allowed render.Options) render.Options {
	var dirs []string
	var met []inventory.Need
	for _, t := range trails {
		dirs, met = slices.Concat(append(slices.Collect(maps.Values(t.Dirs)), dirs)...), append(met, t.Needs...)
		if t.unbuilt { // it may deploy any of them
			dirs = slices.AppendSeq(append(dirs, chartsIn(l)...), maps.Keys(l.kustomizations))
		}
		for file := range t.Files {
			if path.Base(file) == "Chart.yaml" && !exists(l.fsys, path.Join(path.Dir(file), "charts")) {
				dirs = append(dirs, path.Dir(file))
			}
		}
	}
	lacking := l.needs(dirs, allowed)
	for _, need := range met {
		if lacking.Helm = lacking.Helm || need.Helm; need.Prefix != "" {
			lacking.Remote = append(lacking.Remote, need.Prefix)
		}
	}
	slices.Sort(lacking.Remote)
	lacking.Remote = slices.Compact(lacking.Remote)
	return lacking
}

// ownURLs returns the sources that are this repository: the clone's origin, or, as in
// a fork or a mirror, one of which most of the deployed directories are here.
func ownURLs(files fs.FS, origin string, needs []inventory.Need) (own []string) {
	votes := map[string]int{}
	for _, need := range needs {
		if need.URL == "" {
			continue
		}
		i := slices.IndexFunc(own, func(url string) bool { return fetch.SameRepository(url, need.URL) })
		if i < 0 {
			i, own = len(own), append(own, need.URL)
		}
		switch isHere := exists(files, need.Dir); {
		case need.Dir == "" || need.Dir == ".":
		case !isHere:
			votes[own[i]]--
		case strings.Contains(need.Dir, "/") || nameOfRepository(need.URL) == nameOfRepository(origin):
			votes[own[i]] += 2
		default: // many a repository has a directory such as "deploy"
			votes[own[i]]++
		}
	}
	return slices.DeleteFunc(own, func(url string) bool { return !fetch.SameRepository(url, origin) && votes[url] < 2 })
}

func nameOfRepository(url string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(url), ".git"))
}

func isNetworkURL(url string) bool {
	return fetch.SameRepository(url, url) && !strings.HasPrefix(url, "file:")
}
