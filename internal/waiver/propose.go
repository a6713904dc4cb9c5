package waiver

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

// A Request asks for waivers.
type Request struct {
	Reason  string
	Wanted  []config.Subject // the findings to excuse
	Excused []config.Subject // those that have a waiver, and that a new one would count too
	// Clusters gives the clusters that each overlay is on, where all of them were linted.
	Clusters map[string][]string
	// Followed holds the units that are named after their owners. A new cluster may use the name for other sources.
	Followed map[string]bool
	Existing []config.Waiver
	Now      time.Time
}

// Propose returns one waiver for each fault, however many overlays share it. Each
// names the field, the places and the number of today's findings, so a new one
// still fails. It never overrules a waiver that has expired, or repeats one.
func Propose(r Request) (waivers []config.Waiver) {
	existing := newIndex(r.Existing)
	hasExpired := func(place int) bool { return r.Existing[place].Expired(r.Now) }
	onObject := map[config.Subject][]config.Subject{}
	for _, s := range slices.Concat(r.Wanted, r.Excused) {
		onObject[objectOf(s)] = append(onObject[objectOf(s)], s)
	}

	// A fault in one overlay, with the clusters that show it.
	found := map[config.Waiver][]string{}
	for _, s := range r.Wanted {
		if slices.ContainsFunc(existing.covering(s), hasExpired) {
			continue
		}
		w := config.Waiver{Subject: s, Reason: r.Reason}
		w.Name = config.Literal(s.Name)
		for _, other := range onObject[objectOf(s)] {
			if w.Covers(other) {
				w.Count++
			}
		}
		w.Cluster = ""
		found[w] = append(found[w], s.Cluster)
	}

	// The same fault in all overlays, with the namespaces that it has in each.
	type fault struct {
		config.Waiver
		hasNamespace bool
	}
	faults := map[fault]map[string][]string{}
	for w, clusters := range found {
		f := fault{w, w.Namespace != ""}
		f.Overlay, f.Namespace = "", ""
		if !slices.Equal(sortedSet(clusters), sortedSet(r.Clusters[w.Overlay])) {
			f.Cluster = globOf(clusters)
		}
		if faults[f] == nil {
			faults[f] = map[string][]string{}
		}
		faults[f][w.Overlay] = append(faults[f][w.Overlay], w.Namespace)
	}

	held := map[config.Waiver]bool{}
	for _, w := range r.Existing {
		held[config.Waiver{Subject: w.Subject, Count: w.Count, Reason: w.Reason}] = true
	}
	for f, namespaces := range faults {
		w := f.Waiver
		overlays := slices.Collect(maps.Keys(namespaces))
		if w.Cluster == "" && slices.ContainsFunc(overlays, func(name string) bool { return r.Followed[name] }) {
			var clusters []string
			for _, name := range overlays {
				clusters = append(clusters, r.Clusters[name]...)
			}
			w.Cluster = globOf(clusters)
		}
		w.Overlay = globOf(overlays)
		w.Namespace = globOf(slices.Concat(slices.Collect(maps.Values(namespaces))...))
		if !held[w] {
			waivers = append(waivers, w)
		}
	}
	slices.SortFunc(waivers, func(a, b config.Waiver) int {
		order := func(w config.Waiver) []string {
			return []string{w.Rule, w.Overlay, w.Kind, w.Name, w.Namespace, w.Container, w.Field, w.Cluster}
		}
		return cmp.Or(slices.Compare(order(a), order(b)), cmp.Compare(a.Count, b.Count))
	})
	return waivers
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// globOf returns a glob that fits these paths and no other, such as "apps/{a,b}/prod".
func globOf(paths []string) string {
	paths = sortedSet(paths)
	if len(paths) == 1 {
		return config.Literal(paths[0])
	}
	parts := make([][]string, len(paths))
	for i, path := range paths {
		parts[i] = strings.Split(config.GlobEscapes.Replace(path), "/")
	}
	shared := func(part func([]string) string) bool {
		return !slices.ContainsFunc(parts, func(p []string) bool { return len(p) < 2 || part(p) != part(parts[0]) })
	}
	first, last := func(p []string) string { return p[0] }, func(p []string) string { return p[len(p)-1] }
	var prefix, suffix string
	for shared(first) {
		prefix += first(parts[0]) + "/"
		for i, p := range parts {
			parts[i] = p[1:]
		}
	}
	for shared(last) {
		suffix = "/" + last(parts[0]) + suffix
		for i, p := range parts {
			parts[i] = p[:len(p)-1]
		}
	}
	for i, p := range parts {
		paths[i] = strings.Join(p, "/")
	}
	return prefix + "{" + strings.Join(paths, ",") + "}" + suffix
}
