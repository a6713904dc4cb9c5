package render

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	_ "unsafe" // for go:linkname

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// transformerFactories is Kustomize's own table (api/internal/plugins/builtinhelpers/builtins.go).
// Nothing that it exports shows the objects between two steps of a build, and marking
// them would take a second build. TestTargets fails if an upgrade moves the table.
//
//go:linkname transformerFactories sigs.k8s.io/kustomize/api/internal/plugins/builtinhelpers.TransformerFactories
var transformerFactories map[int]func() resmap.TransformerPlugin

// A search is one selector or image name, as the kustomization in a mounted directory uses it.
type search struct{ dir, sought string }

func searchOf[T types.Selector | types.TargetSelector | types.Image](dir string, sought T) search {
	text, _ := json.Marshal(sought) // it came from JSON
	return search{dir, string(text)}
}

// An outcome is what a search found.
type outcome struct {
	matched   bool
	nearest   []string
	overwrite *Overwrite
}

type outcomes map[search]outcome

// watch calls build, and returns what each search of its transformers found. The caller must hold [turn].
func watch(build func()) outcomes {
	seen, original := outcomes{}, transformerFactories
	defer func() { transformerFactories = original }()
	transformerFactories = make(map[int]func() resmap.TransformerPlugin, len(original))
	for kind, create := range original {
		transformerFactories[kind] = func() resmap.TransformerPlugin { return &watchedPlugin{TransformerPlugin: create(), seen: seen} }
	}
	build()
	return seen
}

type watchedPlugin struct {
	resmap.TransformerPlugin
	seen  outcomes
	dir   string
	patch watchedPatch
}

func (p *watchedPlugin) Config(helpers *resmap.PluginHelpers, config []byte) error {
	p.dir = filepath.ToSlash(helpers.Loader().Root())
	p.patch = watchPatch(p.dir, helpers, config)
	return p.TransformerPlugin.Config(helpers, config)
}

func (p *watchedPlugin) Transform(objects resmap.ResMap) error {
	return p.TransformerPlugin.Transform(watchedObjects{objects, p.seen, p.dir, p.patch})
}

// watchedObjects passes every call on, and changes no object.
type watchedObjects struct {
	resmap.ResMap
	seen  outcomes
	dir   string
	patch watchedPatch
}

// Select is how a patch finds its target.
func (w watchedObjects) Select(target types.Selector) ([]*resource.Resource, error) {
	selected, err := w.ResMap.Select(target)
	w.noteObjects(searchOf(w.dir, target), len(selected) > 0, &target)
	if lost := w.patch.overwrite(selected); lost != nil {
		w.seen[w.patch.id] = outcome{overwrite: lost}
	}
	return selected, err
}

func (w watchedObjects) noteObjects(s search, matched bool, target *types.Selector) {
	if matched {
		w.seen[s] = outcome{matched: true}
	} else if _, known := w.seen[s]; !known {
		w.seen[s] = outcome{nearest: nearestObjects(w.Resources(), target)}
	}
}

// ApplyFilter is how images and replacements are set.
func (w watchedObjects) ApplyFilter(filter kio.Filter) error {
	switch f := filter.(type) {
	case imagetag.LegacyFilter:
		if s := searchOf(w.dir, f.ImageTag); !w.seen[s].matched {
			w.seen[s] = findImage(containerImages(w.Resources()), f.ImageTag.Name)
		}
	case imagetag.Filter: // it also reaches the fields that `configurations` name
		f.WithMutationTracker(func(_, _, _ string, _ *kyaml.RNode) { w.seen[searchOf(w.dir, f.ImageTag)] = outcome{matched: true} })
		filter = f
	case replacement.Filter:
		filter = kio.FilterFunc(func(nodes []*kyaml.RNode) ([]*kyaml.RNode, error) { return w.replace(nodes, f.Replacements) })
	}
	return w.ResMap.ApplyFilter(filter)
}

// replace takes one replacement at a time, since each may change what the next selects.
func (w watchedObjects) replace(nodes []*kyaml.RNode, replacements []types.Replacement) (_ []*kyaml.RNode, err error) {
	for i, r := range replacements {
		note := func() {
			for _, target := range r.Targets {
				if target != nil && target.Select != nil {
					if s := replacementSearch(w.dir, target); !w.seen[s].matched {
						w.noteObjects(s, selectsAny(nodes, target), target.Select)
					}
				}
			}
		}
		note()
		if nodes, err = (replacement.Filter{Replacements: replacements[i : i+1]}).Filter(nodes); err != nil {
			return nil, err
		}
		note() // one target may have written the name or label that the next selects
	}
	return nodes, nil
}

func replacementSearch(dir string, target *types.TargetSelector) search {
	return searchOf(dir, types.TargetSelector{Select: target.Select, Reject: target.Reject})
}

// selectsAny has Kustomize replace a field that no object has, which fails at the first object that it selects.
func selectsAny(nodes []*kyaml.RNode, target *types.TargetSelector) bool {
	probe := replacement.Filter{Replacements: []types.Replacement{{
		SourceValue: new(""),
		Targets:     []*types.TargetSelector{{Select: target.Select, Reject: target.Reject, FieldPaths: []string{"ensemblectl-absent"}}},
	}}}
	isLikely := func(node *kyaml.RNode) bool {
		return (target.Select.Kind == "" || node.GetKind() == target.Select.Kind) && (target.Select.Name == "" || node.GetName() == target.Select.Name)
	}
	if i := slices.IndexFunc(nodes, isLikely); i > 0 {
		nodes = slices.Concat(nodes[i:], nodes[:i])
	}
	_, err := probe.Filter(nodes)
	return err != nil
}

// nearestObjects names the objects that have a target's name, or else those of its kind.
func nearestObjects(objects []*resource.Resource, target *types.Selector) []string {
	var both, byName, byKind []string
	for _, object := range objects {
		name, kind := object.GetName(), object.GetKind()
		if name != target.Name && kind != target.Kind {
			continue
		}
		text := object.GetApiVersion() + " " + kind + " " + path.Join(object.GetNamespace(), name)
		switch {
		case kind != target.Kind:
			byName = append(byName, text)
		case name != target.Name:
			byKind = append(byKind, text)
		default:
			both = append(both, text)
		}
	}
	return firstFew(both, byKind, byName)
}

// firstFew returns the first list that is neither empty nor too long to be a hint.
func firstFew(lists ...[]string) []string {
	const few = 3
	for _, list := range lists {
		if len(list) > 0 && len(list) <= few {
			return list
		}
	}
	return nil
}
