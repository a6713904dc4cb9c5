package render

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Target is what one entry of a kustomization is aimed at. Kustomize passes
// over these entries in silence if nothing matches; any other fails the build.
type Target struct {
	File string        // the kustomization, which lies under the root
	Path manifest.Path // of the entry, or of one target in a replacement
	// SharedFile is set if what the entry matches depends on who uses that file:
	// it is a component's kustomization, or a file of replacements.
	SharedFile string

	Sought  string // such as "kind: Deployment, name: web"
	Name    string // the part of that which is a name, or a pattern of names
	Matched bool
	Nearest []string // if it did not match, a few objects or images that may have been meant

	Overwrite *Overwrite // of a JSON patch, if it dropped keys
}

// targetsOf pairs a plan's entries with what their searches found.
func targetsOf(p plan, seen outcomes) (targets []Target) {
	done := map[string]bool{}
	for _, l := range p.layers {
		if l.tree.mount != rootMount || done[l.dir] {
			continue
		}
		done[l.dir] = true
		for _, aimed := range aimsOf(l, p.files, seen) {
			if found, searched := seen[aimed.search]; searched {
				aimed.File, aimed.Matched, aimed.Nearest = l.file, found.matched, found.nearest
				if l.spec.Kind == types.ComponentKind && aimed.SharedFile == "" {
					aimed.SharedFile = l.file
				}
				targets = append(targets, aimed.Target)
			}
		}
	}
	return targets
}

// An aim is a target whose outcome is still to be looked up.
type aim struct {
	Target
	search search
}

//nolint:staticcheck // Kustomize still builds its deprecated fields.
func aimsOf(l *layer, files mountedFiles, seen outcomes) (aims []aim) {
	dir := l.mounted()
	addPatches := func(key string, patches []types.Patch) {
		for i, patch := range patches {
			if to := patch.Target; to != nil {
				target := Target{Path: entryAt(key, i), Sought: describeSelector(to), Name: to.Name, Overwrite: seen[patchSearch(dir, patch)].overwrite}
				aims = append(aims, aim{target, searchOf(dir, *to)})
			}
		}
	}
	addImages := func(key string, images []types.Image) {
		for i, image := range images {
			aims = append(aims, aim{Target{Path: entryAt(key, i), Sought: image.Name, Name: image.Name}, searchOf(dir, image)})
		}
	}
	addPatches("patches", l.spec.Patches)
	addPatches("patchesJson6902", l.spec.PatchesJson6902)
	addImages("images", l.spec.Images)
	addImages("imageTags", l.spec.ImageTags)

	for i, entry := range l.spec.Replacements {
		targets, shared := entry.Targets, ""
		if entry.Path != "" {
			mounted := path.Join(dir, entry.Path)
			var underRoot bool
			if shared, underRoot = strings.CutPrefix(mounted, rootMount+"/"); !underRoot {
				continue
			}
			targets = replacementTargets(files.content[mounted])
		}
		for j, to := range targets {
			if to == nil || to.Select == nil {
				continue
			}
			target := Target{Path: entryAt("replacements", i), SharedFile: shared, Sought: describeSelector(to.Select), Name: to.Select.Name}
			if shared == "" {
				target.Path = slices.Concat(target.Path, entryAt("targets", j))
			}
			if len(to.Reject) > 0 {
				target.Sought += ", less what it rejects"
			}
			aims = append(aims, aim{target, replacementSearch(dir, to)})
		}
	}
	return aims
}

func entryAt(key string, index int) manifest.Path {
	return manifest.Path{manifest.Key(key), manifest.Index(index)}
}

// replacementTargets reads a file that holds one replacement, or a list of them.
func replacementTargets(text []byte) (targets []*types.TargetSelector) {
	documents, _ := manifest.Documents("", text) // it was parsed before
	if len(documents) == 0 {
		return nil
	}
	data, _ := manifest.ToJSON(documents[0]) // what does not decode gives no targets
	list := make([]types.Replacement, 1)
	if json.Unmarshal(data, &list[0]) != nil && json.Unmarshal(data, &list) != nil {
		return nil
	}
	for _, r := range list {
		targets = append(targets, r.Targets...)
	}
	return targets
}

func describeSelector(s *types.Selector) string {
	var parts []string
	for _, field := range [][2]string{
		{"group", s.Group}, {"version", s.Version}, {"kind", s.Kind}, {"namespace", s.Namespace}, {"name", s.Name},
		{"labelSelector", s.LabelSelector}, {"annotationSelector", s.AnnotationSelector},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+": "+field[1])
		}
	}
	return strings.Join(parts, ", ")
}
