package trace

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// generator marks a ConfigMap or Secret generator: the object by an annotation,
// and each key of its data by one more literal, which merges as the key does.
func (s scope) generator(entry *yaml.Node) {
	options := ensureMap(entry, "options")
	s.generatorOptions(options)
	set(ensureMap(options, "annotations"), selfKey, text(s.site(s.in, entry, nil).marker()))

	var literals []*yaml.Node
	marked := map[string]bool{}
	writes := func(at *yaml.Node, key string) {
		if s.keys[key] && !marked[key] {
			marked[key] = true
			literals = append(literals, text(key+fieldSuffix+"="+s.site(s.in, at, nil).marker()))
		}
	}
	for _, pair := range items(entry, "literals") {
		key, _, _ := strings.Cut(pair.Value, "=")
		writes(pair, key)
	}
	for _, file := range items(entry, "files") {
		key, _, named := strings.Cut(file.Value, "=")
		if !named {
			key = path.Base(key)
		}
		writes(file, key)
	}
	envs := items(entry, "envs")
	if env := get(entry, "env"); env != nil {
		envs = append(envs, env)
	}
	for _, env := range envs {
		if in, ok := readYAML(s.fsys, s.dir, env.Value); ok {
			for line := range strings.Lines(in.text) {
				key, _, _ := strings.Cut(strings.TrimSpace(line), "=")
				writes(env, key)
			}
		}
	}
	push(entry, "literals", literals...)
}

func (s scope) generatorOptions(options *yaml.Node) {
	s.inside(s.in, get(options, "labels"), false)
	s.inside(s.in, get(options, "annotations"), false)
}
