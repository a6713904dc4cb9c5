package fix

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/ensemblectl/ensemblectl/internal/edit"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A subject is one object of one overlay. It gets one patch.
type subject struct {
	overlay string
	object  manifest.ID
}

func subjectOf(f report.Finding) subject { return subject{f.Overlay, f.Object} }

// A change is all the repairs of one subject.
type change struct {
	ops   []check.Operation
	rules []string
	want  []byte // the repaired object
	form  form
}

// changes are never altered once they are accepted; an attempt works on a copy.
type changes map[subject]change

func sameOperation(a, b check.Operation) bool {
	return a.Op == b.Op && slices.Equal(a.Path, b.Path) && bytes.Equal(a.Value, b.Value)
}

// add takes in a finding's repair. Two findings may ask for one operation.
func (all changes) add(o *overlay, f report.Finding) error {
	c, started := all[subjectOf(f)]
	if !started {
		c.want = o.objects[f.Object]
	}
	if c.want == nil {
		return errors.New("no such object is built") // a variable in its name was substituted
	}
	for _, op := range f.Repair {
		isGone := op.Op == "remove" && valueAt(c.want, op.Path...) == nil
		if isGone || slices.ContainsFunc(c.ops, func(other check.Operation) bool { return sameOperation(op, other) }) {
			continue
		}
		var err error
		if c.want, err = apply(c.want, op); err != nil {
			return err
		}
		c.ops = append(slices.Clip(c.ops), op)
	}
	if !slices.Contains(c.rules, f.Rule) {
		c.rules = append(slices.Clip(c.rules), f.Rule)
	}
	if len(c.ops) > 0 {
		all[subjectOf(f)] = c
	}
	return nil
}

// byOverlay lists the changed objects of each overlay, in order.
func (all changes) byOverlay() map[string][]manifest.ID {
	ids := map[string][]manifest.ID{}
	for s := range all {
		ids[s.overlay] = append(ids[s.overlay], s.object)
	}
	for _, list := range ids {
		slices.SortFunc(list, manifest.ID.Compare)
	}
	return ids
}

// edit writes an overlay's changes into its kustomization.
func (all changes) edit(dir string, o *overlay, ids []manifest.ID) (made Edit, err error) {
	early, late := o.targets(false), o.targets(true)
	made = Edit{File: o.file, Before: o.saved}
	var patches []objectPatch
	for _, id := range ids {
		c, object := all[subject{dir, id}], o.objects[id]
		to, patch := new(early[id]), encode(guarded(object, c.ops))
		if body, ok := merged(object, c.ops); ok && c.form == mergePatch && !changesIdentity(body) {
			// With a target, Kustomize would compare every object with every other, once for each patch.
			own := identity{APIVersion: valueAt(object, manifest.Key("apiVersion")), Kind: id.Kind}
			own.Metadata.Name, own.Metadata.Namespace = o.names[id].Name, o.names[id].Namespace
			to, patch = nil, joinMaps(encode(own), body)
		} else if c.form == mergePatch {
			c.form = jsonPatch
			all[subject{dir, id}] = c
		} else if c.form == latePatch {
			to = new(late[id])
		}
		comment := "Repairs " + strings.Join(slices.Sorted(slices.Values(c.rules)), ", ") + "."
		patches = append(patches, objectPatch{c.form, comment, to, string(patch)})
	}
	made.entries = entriesOf(patches)
	made.After, err = edit.Append(o.file, o.saved, made.entries)
	return made, err
}

// An identity starts a merge patch.
type identity struct {
	APIVersion json.RawMessage `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace,omitempty"`
	} `json:"metadata"`
}

func changesIdentity(body json.RawMessage) bool {
	return slices.ContainsFunc([]string{"apiVersion", "kind", "metadata"}, func(key string) bool { return valueAt(body, manifest.Key(key)) != nil })
}

// compose finds, for the changes of the given overlays, patches that build to
// exactly the repaired objects and leave every other object alone. It adds the
// edits to edits, and returns a fault for each subject for which there is no such patch.
func (p *workspace) compose(ctx context.Context, all changes, dirs []string, edits map[string]Edit) (failed []fault, err error) {
	ids := all.byOverlay()
	for len(dirs) > 0 && len(failed) == 0 {
		unwritable := map[string]bool{}
		for _, dir := range dirs {
			edit, err := all.edit(dir, p.overlays[dir], ids[dir])
			if unwritable[dir] = err != nil; err == nil {
				edits[edit.File] = edit
			}
		}
		builds, err := p.build(ctx, dirs, contents(edits))
		if err != nil {
			return nil, err
		}
		dirs = slices.DeleteFunc(dirs, func(dir string) bool {
			wrong, vague := ids[dir], false
			if !unwritable[dir] {
				wrong, vague = all.missed(dir, p.overlays[dir], ids[dir], builds[dir])
			}
			for _, id := range wrong {
				c := all[subject{dir, id}]
				if c.form++; c.form == noForm {
					failed = append(failed, fault{subject{dir, id}, "no patch in this overlay changes just this object's field; edit the source by hand", vague})
				}
				all[subject{dir, id}] = c
			}
			return len(wrong) == 0
		})
	}
	return failed, nil
}

// missed returns the changed objects that a build did not get right. If it
// harmed any other object, it cannot tell which patch did, and returns them all.
func (all changes) missed(dir string, o *overlay, changed []manifest.ID, got build) (wrong []manifest.ID, vague bool) {
	if got.err != nil || len(got.objects) != len(o.objects) {
		return changed, true
	}
	for _, id := range slices.SortedFunc(maps.Keys(o.objects), manifest.ID.Compare) {
		c, isChanged := all[subject{dir, id}]
		switch {
		case !isChanged && !bytes.Equal(o.objects[id], got.objects[id]) && !jsonpatch.Equal(o.objects[id], got.objects[id]):
			return changed, true
		case isChanged && !jsonpatch.Equal(c.want, got.objects[id]):
			wrong = append(wrong, id)
		}
	}
	return wrong, false
}
