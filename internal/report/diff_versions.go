package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/pkg/util"
)

// A pin is an image or a chart at one version.
type pin struct{ sort, name, version string }

// The sorts of pin, in the order in which they are shown.
const (
	chartPin    = "chart"
	imagePin    = "image"
	artifactPin = "OCI source"
)

var pinOrder = []string{chartPin, artifactPin, imagePin}

// A versionEdit replaces one pin. from is zero if it is new, and to if it is gone.
type versionEdit struct{ from, to pin }

// A versionLine is an edit, and the clusters that it is on.
type versionLine struct {
	versionEdit
	clusters []string
}

// A versionLedger gathers the versions that a change edits. Its zero value is empty.
type versionLedger struct {
	edits []versionLine
	// The pins of objects that come or go, by cluster. One that only moves is on both sides.
	gone, come map[string][]pin
}

func (l *versionLedger) add(change Change, before, after tree) {
	if l.gone == nil {
		l.gone, l.come = map[string][]pin{}, map[string][]pin{}
	}
	switch change.Action {
	case Removed:
		l.gone[change.Cluster] = append(l.gone[change.Cluster], pinsOf(before)...)
	case Added:
		l.come[change.Cluster] = append(l.come[change.Cluster], pinsOf(after)...)
	default:
		for _, edit := range comparePins(pinsOf(before), pinsOf(after)) {
			l.edits = append(l.edits, versionLine{edit, []string{change.Cluster}})
		}
	}
}

// lines returns each edit once. What goes with its object is left to the list of removals.
func (l *versionLedger) lines(inflated []ChartChange) []versionLine {
	all := slices.Clone(l.edits)
	for cluster, come := range l.come {
		for _, edit := range comparePins(l.gone[cluster], come) {
			if edit.to != (pin{}) {
				all = append(all, versionLine{edit, []string{cluster}})
			}
		}
	}
	for _, c := range inflated {
		edit := versionEdit{pin{chartPin, c.Name, c.Before}, pin{chartPin, c.Name, c.After}}
		if c.Added {
			edit.from = pin{}
		}
		all = append(all, versionLine{edit, []string{c.Cluster}})
	}
	lines := convert(groupBy(all, func(line versionLine) versionEdit { return line.versionEdit }), func(same []versionLine) versionLine {
		return versionLine{same[0].versionEdit, distinct(same, func(line versionLine) string { return line.clusters[0] })}
	})
	slices.SortFunc(lines, func(a, b versionLine) int {
		first, second := cmp.Or(a.to, a.from), cmp.Or(b.to, b.from)
		return cmp.Or(
			cmp.Compare(slices.Index(pinOrder, first.sort), slices.Index(pinOrder, second.sort)),
			cmp.Compare(first.name, second.name), cmp.Compare(a.to.version, b.to.version), cmp.Compare(a.from.version, b.from.version),
		)
	})
	return lines
}

// comparePins pairs the pins that only one side has, by name.
func comparePins(before, after []pin) (edits []versionEdit) {
	const gone, come = 1, 2
	sides := map[pin]int{}
	for _, p := range before {
		sides[p] |= gone
	}
	for _, p := range after {
		sides[p] |= come
	}
	all := slices.SortedFunc(maps.Keys(sides), func(a, b pin) int { return cmp.Compare(a.version, b.version) })
	for _, same := range groupBy(all, func(p pin) pin { return pin{sort: p.sort, name: p.name} }) {
		only := func(side int) []pin {
			return slices.DeleteFunc(slices.Clone(same), func(p pin) bool { return sides[p] != side })
		}
		from, to := only(gone), only(come)
		for i := range max(len(from), len(to)) {
			edits = append(edits, versionEdit{nthOrLast(from, i), nthOrLast(to, i)})
		}
	}
	return edits
}

func nthOrLast(pins []pin, i int) pin {
	if len(pins) == 0 {
		return pin{}
	}
	return pins[min(i, len(pins)-1)]
}

// describe gives "image nginx: 1.27 -> 1.28"; quote escapes users' text.
func (e versionEdit) describe(quote func(string) string) string {
	version := func(p pin) string {
		return quote(cmp.Or(longDigest.ReplaceAllString(p.version, "$1"), "latest"))
	}
	subject := cmp.Or(e.to, e.from)
	text := subject.sort + " " + quote(subject.name) + ": "
	switch {
	case e.from == pin{}:
		return text + version(e.to) + " (new)"
	case e.to == pin{}:
		return text + version(e.from) + " (dropped)"
	}
	return text + version(e.from) + " -> " + version(e.to)
}

var longDigest = regexp.MustCompile(`(sha256:[0-9a-f]{12})[0-9a-f]{52}`)

// pinsOf lists an object's images and charts.
func pinsOf(object tree) (pins []pin) {
	spec := at(object, "spec")
	chart := func(fields tree, versionKey string) {
		if name := textAt(fields, "chart"); name != "" {
			pins = append(pins, pin{chartPin, name, textAt(fields, versionKey)})
		}
	}
	switch textAt(object, "kind") {
	case "CustomResourceDefinition":
		return nil
	case "HelmRelease":
		chart(at(spec, "chart", "spec"), "version")
	case "HelmChart":
		chart(spec, "version")
	case "OCIRepository":
		ref := at(spec, "ref")
		version := join("@", cmp.Or(textAt(ref, "semver"), textAt(ref, "tag")), textAt(ref, "digest"))
		pins = append(pins, pin{artifactPin, strings.TrimPrefix(textAt(spec, "url"), "oci://"), version})
	case "Application", "ApplicationSet":
		for _, app := range []tree{spec, at(spec, "template", "spec")} {
			sources, _ := app["sources"].([]any)
			for _, source := range append(slices.Clone(sources), app["source"]) {
				chart(at(source), "targetRevision")
				if url, isOCI := strings.CutPrefix(textAt(source, "repoURL"), "oci://"); isOCI && textAt(source, "chart") == "" {
					pins = append(pins, pin{artifactPin, url, textAt(source, "targetRevision")})
				}
			}
		}
	}
	return appendImages(pins, object)
}

// appendImages finds the images of containers, of operators' resources, and of Helm values.
func appendImages(pins []pin, value any) []pin {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			pins = appendImages(pins, item)
		}
	case tree:
		for key, inner := range value {
			reference := textAt(value, key)
			if tag := textAt(inner, "tag"); tag != "" && textAt(inner, "repository") != "" {
				reference = join("@", join("/", textAt(inner, "registry"), textAt(inner, "repository"))+":"+tag, textAt(inner, "digest"))
			}
			if (key == "image" || key == "imageName") && reference != "" && !strings.ContainsAny(reference, " \n") {
				pins = append(pins, imagePinOf(reference))
			} else if key != "labels" && key != "annotations" {
				pins = appendImages(pins, inner)
			}
		}
	}
	return pins
}

func imagePinOf(reference string) pin {
	name, tag, digest := util.SplitImageName(reference)
	return pin{imagePin, name, join("@", tag, digest)}
}

// textAt returns the string or number at a key of a map.
func textAt(value any, key string) string {
	switch found := at(value)[key].(type) {
	case string:
		return found
	case *yaml.Node:
		return found.Value
	}
	return ""
}
