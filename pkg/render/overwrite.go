package render

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

// An Overwrite is an add of a JSON patch that took the place of a map, and so dropped some of its keys.
type Overwrite struct {
	Pointer string
	Object  string   // such as "Deployment web"
	Dropped []string // empty for a Secret, where a key may be a value that lost its name
}

// A watchedPatch is one patch, as its transformer was configured.
type watchedPatch struct {
	id   search
	adds []operation
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func patchSearch(dir string, patch types.Patch) search {
	id := searchOf(dir, *patch.Target)
	id.sought += patch.Path + patch.Patch
	return id
}

// watchPatch gives nothing for any other transformer, or for a patch that Kustomize will refuse.
func watchPatch(dir string, helpers *resmap.PluginHelpers, config []byte) watchedPatch {
	var settings struct {
		types.Patch
		JSONOp string `json:"jsonOp"` // patchesJson6902's name for the text
	}
	if !bytes.Contains(config, []byte("target:")) || yaml.Unmarshal(config, &settings) != nil || settings.Target == nil {
		return watchedPatch{}
	}
	patch := settings.Patch
	patch.Patch = cmp.Or(patch.Patch, settings.JSONOp)
	text := []byte(patch.Patch)
	if patch.Path != "" {
		text, _ = helpers.Loader().Load(patch.Path)
	}
	var operations []operation
	if !bytes.Contains(text, []byte("add")) || yaml.Unmarshal(text, &operations) != nil {
		return watchedPatch{}
	}
	return watchedPatch{patchSearch(dir, patch), addsOfMaps(operations)}
}

// addsOfMaps picks the adds that meet the object as it was before the patch, and that mean to bring something.
func addsOfMaps(operations []operation) (adds []operation) {
	written, filled := map[string]bool{}, map[string]bool{}
	for _, op := range operations {
		for _, above := range pointersTo(op.Path)[1:] {
			filled[above] = true
		}
	}
	for _, op := range operations {
		value, isMap := op.Value.(map[string]any)
		isFresh := !slices.ContainsFunc(pointersTo(op.Path), func(pointer string) bool { return written[pointer] })
		if op.Op == "add" && isMap && isFresh && (len(value) > 0 || filled[op.Path]) {
			adds = append(adds, op)
		}
		written[op.Path] = true
		// An edit to one item of a list may move the others.
		if i := strings.LastIndexByte(op.Path, '/'); i >= 0 && strings.Trim(op.Path[i+1:], "0123456789") == "" {
			written[op.Path[:i]] = true
		}
	}
	return adds
}

// pointersTo lists a JSON pointer, and then each that it lies below.
func pointersTo(pointer string) []string {
	all := []string{pointer}
	for i := strings.LastIndexByte(pointer, '/'); i > 0; i = strings.LastIndexByte(pointer[:i], '/') {
		all = append(all, pointer[:i])
	}
	return all
}

// overwrite gives the first loss that the patch is about to cause, or nil.
func (p watchedPatch) overwrite(selected []*resource.Resource) *Overwrite {
	for _, add := range p.adds {
		value := add.Value.(map[string]any)
		for _, object := range selected {
			old, _ := mapAt(&object.RNode, add.Path).Fields() // what is no map has none
			dropped := slices.DeleteFunc(slices.Clone(old), func(key string) bool { _, kept := value[key]; return kept })
			bringsNew := len(value) == 0 || len(value) > len(old)-len(dropped)
			dropped = slices.DeleteFunc(dropped, func(key string) bool { return strings.Contains(key, "config.kubernetes.io/") }) // Kustomize's own
			if len(dropped) > 0 && bringsNew {
				if object.GetKind() == "Secret" {
					dropped = nil
				}
				return &Overwrite{add.Path, object.GetKind() + " " + object.GetName(), dropped}
			}
		}
	}
	return nil
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// mapAt follows a JSON pointer to the value of a key. An add at an item of a list inserts, and so replaces nothing.
func mapAt(node *kyaml.RNode, pointer string) *kyaml.RNode {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		switch node.YNode().Kind {
		case kyaml.MappingNode:
			field := node.Field(unescapePointer.Replace(step))
			if field == nil {
				return kyaml.NewMapRNode(nil)
			}
			node = field.Value
		case kyaml.SequenceNode:
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(node.Content()) || i == len(steps)-1 {
				return kyaml.NewMapRNode(nil)
			}
			node = kyaml.NewRNode(node.Content()[index])
		default:
			return kyaml.NewMapRNode(nil)
		}
	}
	return node
}
