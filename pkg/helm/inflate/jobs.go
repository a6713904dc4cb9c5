package inflate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
)

const (
	hashLength = 5
	maxJobName = 63
)

// nameByContent renames each Job that gets a new name at every upgrade, from a
// random value, the time or the revision, or that no upgrade makes. Such a Job is
// never edited, so here its name changes when the rest of it does.
func nameByContent(ctx context.Context, j job, out output) []made {
	if !slices.ContainsFunc(out.objects, isPlainJob) {
		return out.objects
	}
	j.revision++
	next, err := j.asUpgrade().renderOnce(ctx)
	if err != nil {
		return out.objects
	}
	objects := slices.Clone(out.objects)
	for i, m := range objects {
		later, _ := counterpart(out.objects, i, next.objects)
		if !isPlainJob(m) || later.Name == m.Name {
			continue
		}
		stem := m.Name
		if len(stem) <= maxJobName {
			stem = stem[:min(len(stem), maxJobName-hashLength)]
		}
		objects[i].Name = stem + fmt.Sprintf("%x", sha256.Sum256(m.JSON))[:hashLength]
		objects[i].Object = editMetadata(objects[i].Object, func(metadata map[string]any) { metadata["name"] = objects[i].Name })
	}
	return objects
}

func isPlainJob(m made) bool { return m.Group == "batch" && m.Kind == "Job" && !m.isHook }

// counterpart finds an object in another rendering, where it may have another name.
func counterpart(objects []made, i int, others []made) (made, bool) {
	m := objects[i]
	if same := slices.IndexFunc(others, func(other made) bool { return other.ID == m.ID }); same >= 0 {
		return others[same], true
	}
	alike := func(all []made) []made {
		return slices.DeleteFunc(slices.Clone(all), func(other made) bool { return other.template != m.template || other.Kind != m.Kind })
	}
	if others = alike(others); len(others) != len(alike(objects)) {
		return made{}, false
	}
	return others[len(alike(objects[:i]))], true
}
