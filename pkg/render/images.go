package render

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// containerImages lists the images that an entry of `images` is tried on,
// wherever in an object they are (api/filters/imagetag/legacy.go).
func containerImages(objects []*resource.Resource) []string {
	images := map[string]bool{}
	var walk func(node *kyaml.Node)
	walk = func(node *kyaml.Node) {
		for i, child := range node.Content {
			walk(child)
			if node.Kind != kyaml.MappingNode || i%2 == 1 || child.Value != "containers" && child.Value != "initContainers" {
				continue
			}
			for _, container := range node.Content[i+1].Content {
				if image := kyaml.NewRNode(container).Field("image"); image != nil {
					images[image.Value.YNode().Value] = true
				}
			}
		}
	}
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			walk(object.YNode())
		}
	}
	return slices.Sorted(maps.Keys(images))
}

// findImage says whether an entry's name matches one of the images.
func findImage(images []string, name string) outcome {
	// Kustomize compiles the name for each image, so the likely ones go first.
	first, _ := slices.BinarySearch(images, name)
	if slices.ContainsFunc(slices.Concat(images[first:], images[:first]), func(image string) bool { return imageMatches(image, name) }) {
		return outcome{matched: true}
	}
	last, _, _ := strings.Cut(path.Base(name), ":")
	alike := slices.DeleteFunc(slices.Clone(images), func(image string) bool { return !strings.HasPrefix(path.Base(image), last) })
	return outcome{nearest: firstFew(alike, images)}
}

// imageMatches has Kustomize try the name on an object that holds only the image.
func imageMatches(image, name string) bool {
	field := kyaml.NewStringRNode(image)
	holder := kyaml.NewRNode(&kyaml.Node{Kind: kyaml.MappingNode, Content: []*kyaml.Node{kyaml.NewStringRNode("image").YNode(), field.YNode()}})
	matched := false
	filter := imagetag.Filter{ImageTag: types.Image{Name: name}, FsSlice: types.FsSlice{{Path: "image"}}}
	filter.WithMutationTracker(func(_, _, _ string, _ *kyaml.RNode) { matched = true })
	_, err := filter.Filter([]*kyaml.RNode{holder})
	return matched || err != nil
}
