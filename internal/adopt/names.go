package adopt

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

var (
	// environment matches names such as prod, staging2, prod-eu and eu-prod.
	environment = regexp.MustCompile(`^(.+[-_])?(dev|development|qa|uat|stage|staging|stg|preprod|nonprod|prod|prd|production)(\d*|[-_].+)$`)

	// release matches the channels and versions from which a catalogue's user picks one.
	release = regexp.MustCompile(`\d\.\d|^v\d|^(alpha|base|beta|candidate|default|fast|latest|preview|stable)(-|$)`)

	clusterLists = []string{"clusters", "environments", "envs"}
	notClusters  = []string{"base", "bases", "common", "components", "overlays", "shared"}
	entryNames   = []string{"app-of-apps", "bootstrap"}
	partLists    = []string{"base", "bases", "bundles", "components"}
	examples     = []string{"e2e", "example", "examples", "sample", "samples", "test", "testdata", "tests"}
	clusterWide  = []string{"cluster-config", "cluster-resources", "cluster-scope", "cluster-scoped", "cluster-wide"}
	platforms    = []string{"cluster", "grants", "infra", "infrastructure", "namespaces", "platform", "rbac", "scc"}
)

// A label is what a path says about its cluster. The zero value says nothing.
type label struct {
	cluster string
	distro  string
}

func labelOf(words []string) label {
	l := label{cluster: strings.Join(words, "-")}
	if i := slices.IndexFunc(words, isDistro); i >= 0 {
		l.distro = words[i]
	}
	return l
}

func isDistro(name string) bool { return slices.Contains(inventory.Distros, name) }

func hasSegment(dir string, names []string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(s string) bool { return slices.Contains(names, s) })
}

// findClusterDirs finds the directories that each stand for a cluster: clusters/NAME,
// clusters/overlays/NAME, or clusters/GROUP/NAME where NAME is an environment or
// holds Flux's own files.
func (l *layout) findClusterDirs() map[string]label {
	found := map[string]label{}
	for _, dir := range l.dirs { // parents come first
		parent := path.Dir(dir)
		switch name := path.Base(dir); {
		case slices.Contains(notClusters, name) || hasSegment(path.Dir(parent), examples):
		case slices.Contains(clusterLists, path.Base(strings.TrimSuffix(parent, "/overlays"))):
			found[dir] = labelOf([]string{name})
		case !slices.Contains(clusterLists, path.Base(path.Dir(parent))) || slices.Contains(notClusters, path.Base(parent)):
		case exists(l.fsys, path.Join(dir, "flux-system")),
			environment.MatchString(name) && !environment.MatchString(path.Base(parent)) && !l.isCluster(parent):
			delete(found, parent)
			found[dir] = labelOf([]string{path.Base(parent), name})
		}
	}
	return found
}

// isCluster reports whether a directory is deployed as a whole.
func (l *layout) isCluster(dir string) bool {
	_, ok := l.kustomizations[dir]
	return ok || exists(l.fsys, path.Join(dir, "flux-system"))
}

// sharedVariants returns the names, such as east and west, of which two or more
// apps each offer the same pair. Those are places; a catalogue's choices differ
// from app to app.
func (l *layout) sharedVariants(roots []string) map[string]bool {
	apps := map[[2]string]map[string]bool{}
	variants := map[string]bool{}
	for app, dirs := range l.families(roots) {
		for _, a := range dirs {
			for _, b := range dirs {
				pair := [2]string{path.Base(a), path.Base(b)}
				if pair[0] >= pair[1] || release.MatchString(pair[0]) || release.MatchString(pair[1]) {
					continue
				}
				if apps[pair] == nil {
					apps[pair] = map[string]bool{}
				}
				if apps[pair][app.base] = true; len(apps[pair]) > 1 {
					variants[pair[0]], variants[pair[1]] = true, true
				}
			}
		}
	}
	return variants
}

// A family is a set of siblings that are variants of one app.
type family struct{ parent, base string }

// families sorts the roots into siblings under overlays/ or over one base.
func (l *layout) families(roots []string) map[family][]string {
	families := map[family][]string{}
	for _, dir := range roots {
		f := family{parent: path.Dir(dir), base: dir}
		if path.Base(f.parent) == "overlays" {
			f.base = f.parent
		} else if i := slices.IndexFunc(l.kustomizations[dir].bases, l.isKustomization); i >= 0 {
			f.base = l.kustomizations[dir].bases[i]
		}
		families[f] = append(families[f], dir)
	}
	return families
}

func (l *layout) isKustomization(dir string) bool {
	_, ok := l.kustomizations[dir]
	return ok
}

// labelByPath prefers a cluster's directory above an overlay to the overlay's own name.
func (l *layout) labelByPath(dir string, variants map[string]bool) label {
	for above := dir; above != "."; above = path.Dir(above) {
		if outer, ok := l.clusterDirs[above]; ok {
			return outer
		}
	}
	return labelByName(dir, variants)
}

// labelByName reads the cluster from an overlay's path. A distro counts only as
// the overlay's own name or under overlays/: many a repository keeps everything
// under kubernetes/, whatever it runs on.
func labelByName(dir string, variants map[string]bool) label {
	segments := strings.Split(dir, "/")
	overlays := slices.Index(segments, "overlays")
	var words []string
	for i, segment := range segments {
		last, under := i == len(segments)-1, overlays >= 0 && i > overlays
		switch {
		case isDistro(segment) && (last || under),
			variants[segment] && (last || overlays >= 0 && i == overlays+1),
			segment == "test" && under,
			environment.MatchString(segment) && (under || overlays < 0 && (last || !strings.ContainsAny(segment, "-_"))):
			words = append(words, segment)
		case slices.Contains(examples, segment):
			// An example runs beside nothing else, but its name may still give its distro.
			return label{distro: labelOf(segments[len(segments)-1:]).distro}
		}
	}
	return labelOf(words)
}

// isPlatform reports whether a path names what every cluster needs, such as grants.
func isPlatform(dir string) bool {
	top, _, _ := strings.Cut(dir, "/")
	return slices.Contains(platforms, top) || hasSegment(dir, clusterWide)
}

// nameAfter names the cluster of an overlay that stands alone.
func nameAfter(dir string) string {
	if dir == "." {
		return onlyCluster
	}
	return strings.ReplaceAll(strings.ReplaceAll("/"+dir, "/overlays/", "/")[1:], "/", "-")
}
