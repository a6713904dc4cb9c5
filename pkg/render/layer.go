package render

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A layer is one use of a kustomization: the overlay, a base or a component.
type layer struct {
	site   // of the kustomization file
	tree   *tree
	dir    string
	parent *layer
	ref    string // as the parent wrote it

	component    bool
	owner        *layer // set if its resources configure plugins of that layer
	inGenerators bool   // the walk is at an entry of its generators

	name     string // of the file, within dir
	node     *yaml.Node
	spec     types.Kustomization // its references lead to the checked copies
	inflated []string            // components that hold the output of its charts
}

// mounted returns the directory as Kustomize sees it.
func (l *layer) mounted() string { return path.Join(l.tree.mount, l.dir) }

// referenceTo returns the relative path to a mounted one: bases cannot be absolute.
func (l *layer) referenceTo(mounted string) string {
	return strings.Repeat("../", strings.Count(l.mounted(), "/")) + mounted[1:]
}

func (l *layer) origin() *resource.Origin {
	if l.parent == nil {
		return &resource.Origin{}
	}
	return l.parent.origin().Append(l.ref)
}

// at returns the place of a field in the kustomization.
func (l *layer) at(steps ...manifest.Step) site {
	node, _ := manifest.Find(l.node, steps)
	return site{l.file, node.Line}
}

// forKustomize returns the kustomization to give Kustomize. It is written afresh, so
// that Kustomize cannot read into the file anything that we did not.
func (l *layer) forKustomize() *types.Kustomization {
	spec := l.spec
	spec.Components = slices.Concat(l.inflated, spec.Components)
	spec.MetaData = &types.ObjectMeta{Name: "layer"} // or "resources: []" would fail CheckEmpty (api/types/kustomization.go)
	return &spec
}

// readFile finds the layer's kustomization, and returns its bytes. The entry that
// names the layer is at from.
func (l *layer) readFile(from site) ([]byte, error) {
	var file entry
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		found, err := l.tree.find(l.dir, name)
		switch {
		case errors.Is(err, errMissing), err == nil && found.mode.IsDir():
			continue
		case err != nil:
			return nil, site{file: l.tree.display(path.Join(l.dir, name))}.errorf("%v", err)
		case l.name != "":
			return nil, l.errorf("%s is in the same directory; keep one of them", name)
		}
		file, l.name, l.file = found, name, l.tree.display(found.written)
	}
	switch {
	case l.name == "" && l.parent == nil:
		return nil, from.errorf("has no kustomization.yaml; add one, or name another directory")
	case l.name == "":
		return nil, from.errorf("%s has no kustomization.yaml; add one, or list its files", l.tree.display(l.dir))
	}
	data, err := l.tree.read(file)
	if err != nil {
		return nil, l.errorf("%v", err)
	}
	return data, nil
}

// noteDeprecations gives Kustomize's own warnings a file and a line.
func (l *layer) noteDeprecations(to *notes) {
	for _, warning := range *l.spec.CheckDeprecatedFields() {
		if names := deprecation().FindStringSubmatch(warning); names != nil {
			to.add(l.at(manifest.Key(names[1])), names[1]+" is deprecated in Kustomize; use "+names[2])
		}
	}
}

var (
	deprecation  = lazyregexp.New(`'(\w+)' is deprecated. Please use '(\w+)'`)
	unknownField = lazyregexp.New(`unknown field "([^"]*)"`)
	fieldName    = lazyregexp.New(`^[A-Za-z][A-Za-z0-9]*$`)
)

func (l *layer) decode(text []byte) error {
	if l.node.Kind != yaml.MappingNode {
		return l.at().errorf("a kustomization must be a map, with keys such as resources")
	}
	if err := l.checkSpellings(l.node); err != nil {
		return err
	}
	if err := l.spec.Unmarshal(text); err != nil {
		return l.explainDecoding(err)
	}
	if l.spec.CheckEmpty() != nil {
		return l.errorf("is empty; list the overlay's resources in it")
	}
	kind := l.at(manifest.Key("kind"))
	if faults := l.spec.EnforceFields(); len(faults) > 0 {
		return kind.errorf("%s", strings.Join(strings.Fields(faults[0]), " "))
	}
	switch isComponent := l.spec.Kind == types.ComponentKind; {
	case l.component && !isComponent:
		return kind.errorf("is not a Component; list it under resources in %s", l.parent.file)
	case !l.component && isComponent && l.parent != nil:
		return kind.errorf("is a Component; list it under components in %s", l.parent.file)
	}
	return nil
}

// checkSpellings refuses keys that differ only in case, in the kustomization and
// the entries of its lists. Kustomize takes them for one, and keeps the last
// (kubernetes-sigs/kustomize#5061).
func (l *layer) checkSpellings(node *yaml.Node) error {
	lines := map[string]int{}
	for _, field := range manifest.Fields(node) {
		key := strings.ToLower(strings.ToUpper(field.Key.Value))
		if line, seen := lines[key]; seen {
			return site{l.file, field.Key.Line}.errorf("duplicate key, set on line %d in another letter case; keep one of them", line)
		}
		lines[key] = field.Key.Line
		if field.Value.Kind == yaml.SequenceNode {
			for _, item := range field.Value.Content {
				if err := l.checkSpellings(item); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *layer) explainDecoding(err error) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The decoder's path also names the Go structs that are embedded on the way.
		keys := slices.DeleteFunc(strings.Split(mistyped.Field, "."), func(key string) bool { return key != "" && key[0] < 'a' })
		at := l.site
		if len(keys) > 0 {
			at = l.at(manifest.Key(keys[0]))
		}
		found, _, _ := strings.Cut(mistyped.Value, " ")
		return at.errorf("%s holds a value of the wrong type (%s); check its indentation, and quote a value that is meant as text",
			strings.Join(keys, "."), found)
	}
	unknown := unknownField().FindStringSubmatch(err.Error())
	if unknown == nil {
		return l.errorf("is not a valid kustomization; check for keys that are not text, and for .inf or .nan")
	}
	at, name := l.site, ""
	for field := range allFields(l.node) {
		if field.Key.Value == unknown[1] {
			at.line = field.Key.Line
			// A key with no value may be half of an unquoted password.
			if fieldName().MatchString(unknown[1]) && field.Value.ShortTag() != nullTag {
				name = " " + unknown[1]
			}
			break
		}
	}
	return at.errorf("unknown key%s; check its spelling and indentation", name)
}
