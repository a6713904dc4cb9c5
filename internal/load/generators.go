package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// WithGenerators gives each unit the generator plugins that its build left out.
// A deployed object that one of them may make now is not removed: it becomes context.
func WithGenerators(c Cluster) (Cluster, error) {
	c.Units, c.Previous = slices.Clone(c.Units), slices.Clone(c.Previous)
	for _, units := range [][]Unit{c.Units, c.Previous} {
		for i, unit := range units {
			units[i].Generators = unit.Content.Generators()
		}
	}
	for _, content := range c.Context {
		for _, left := range content.Generators() {
			c.Notes = append(c.Notes, fmt.Sprintf("%s: no plugin runs, so the context lacks what this generator makes", left.At.File))
		}
	}
	current := ByName(c.Units)
	for i, was := range c.Previous {
		now := current[was.Name]
		if now == nil || len(now.Generators) == 0 {
			continue
		}
		generated, err := mayBeGenerated(was.Content, now.Content)
		if err != nil {
			return c, err
		}
		if len(generated) > 0 {
			c.Context = append(slices.Clone(c.Context), was.Content.Only(generated).InNamespace(was.Namespace))
			c.Previous[i].Content = was.Content.Without(generated)
		}
	}
	return c, nil
}

// mayBeGenerated picks those of the objects that have left a build which may have moved into its generators.
func mayBeGenerated(was, now *project.Content) (map[manifest.ID]bool, error) {
	deployed, err := was.Objects()
	if err != nil {
		return nil, err
	}
	built, err := now.Objects()
	left := map[manifest.ID]bool{}
	fresh := slices.DeleteFunc(now.Generators(), func(g manifest.Generator) bool {
		return slices.ContainsFunc(was.Generators(), func(old manifest.Generator) bool { return old.Digest == g.Digest })
	})
	for _, object := range deployed {
		if mayMake(fresh, object.ID) {
			left[object.ID] = true
		}
	}
	for _, object := range built {
		delete(left, object.ID)
	}
	return left, err
}

// mayMake takes the generators that are new or edited. Any generator's encrypted
// files may gain a Secret. One that is there for secrets takes over no other data.
func mayMake(fresh []manifest.Generator, id manifest.ID) bool {
	return id.IsSecret() || slices.ContainsFunc(fresh, func(g manifest.Generator) bool {
		kind := strings.ToLower(g.ID.Kind)
		forSecrets := strings.Contains(kind, "sops") || strings.Contains(kind, "secret") || strings.Contains(kind, "vault")
		return !forSecrets || id.Group == "" && id.Kind == "ConfigMap"
	})
}
