package fix

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/edit"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// probeKey is where a trial patch leaves each object's metadata as it saw it.
const probeKey = "ensemble--seen"

// survey builds each overlay as it is, and learns the names under which its
// patches know its objects: they run before its prefix, suffix and namespace,
// but after its bases'. A patch that copies the metadata tells without guessing.
func (p *workspace) survey(ctx context.Context) error {
	copier := encode([]operation{{Op: "copy", From: "/metadata", Path: "/" + probeKey}})
	probes := map[string][]byte{}
	for dir, o := range p.overlays {
		var err error
		if probes[o.file], err = edit.Append(o.file, o.saved, []edit.Entry{newEntry(jsonPatch, "", &target{Kind: ".*"}, copier)}); err != nil {
			p.refused[dir] = o.file + ": " + err.Error()
			delete(probes, o.file)
			delete(p.overlays, dir)
		}
	}
	dirs := slices.Sorted(maps.Keys(p.overlays))
	plain, err := p.build(ctx, dirs, nil)
	if err != nil {
		return err
	}
	probed, err := p.build(ctx, dirs, probes)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if plain[dir].err != nil {
			return plain[dir].err
		}
		o := p.overlays[dir]
		o.objects, o.names = plain[dir].objects, map[manifest.ID]manifest.ID{}
		// If the probe failed, the final names are tried, and checked like any other.
		for id := range o.objects {
			seen := id
			var metadata struct{ Name, Namespace string }
			if json.Unmarshal(valueAt(probed[dir].objects[id], manifest.Key(probeKey)), &metadata) == nil {
				seen.Name, seen.Namespace = metadata.Name, metadata.Namespace
			}
			o.names[id] = seen
		}
	}
	return nil
}

// targets returns how a patch selects each object: before the overlay's
// transformers or, if late, after them. It names a namespace only where it must.
func (o *overlay) targets(late bool) map[manifest.ID]target {
	known := o.names
	if late {
		known = map[manifest.ID]manifest.ID{}
		for id := range o.names {
			known[id] = id
		}
	}
	anywhere := func(id manifest.ID) manifest.ID { return manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name} }
	namesakes := map[manifest.ID]int{}
	for _, seen := range known {
		namesakes[anywhere(seen)]++
	}
	targets := make(map[manifest.ID]target, len(known))
	for id, seen := range known {
		if namesakes[anywhere(seen)] == 1 {
			seen.Namespace = ""
		} else if seen.Namespace == "" {
			seen.Namespace = "default" // as Kustomize's selectors take it
		}
		targets[id] = targetOf(seen)
	}
	return targets
}
