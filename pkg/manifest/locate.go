package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// LocateIn returns where a file has a field, in the last document that does. If
// none does, only the file is set.
func LocateIn(file string, data []byte, path Path) Location {
	documents, _ := Documents(file, data) // what does not parse has no field
	for _, document := range slices.Backward(documents) {
		if at, exact := Find(document, path); exact {
			text, _ := Text(data) // it has just been parsed
			_, starts := ParserLines(string(text))
			return starts[min(at.Line, len(starts))-1].Shift(file, at.Column)
		}
	}
	return Location{File: file}
}

// LocateThrough is [LocateIn] for a path that may lead on into the YAML that a
// string holds, such as an inline patch. Unless that string is a literal block
// which has the rest of the path, the string's own place is returned.
func LocateThrough(file string, data []byte, path Path) Location {
	documents, _ := Documents(file, data) // what does not parse has no field
	for depth := 0; depth < len(path) && len(documents) == 1; depth++ {
		holder := ValueAt(documents[0], path[:depth])
		if holder == nil || holder.Kind != yaml.ScalarNode {
			continue
		}
		at, inner := LocateIn(file, data, path[:depth]), LocateThrough(file, []byte(holder.Value), path[depth:])
		text, _ := Text(data) // it has just been parsed
		lines, innerLines := strings.Split(string(text), "\n"), strings.Split(holder.Value, "\n")
		if holder.Style != yaml.LiteralStyle || inner.Line == 0 || inner.Line > len(innerLines) || at.Line+inner.Line > len(lines) {
			return at
		}
		indent := len(lines[at.Line+inner.Line-1]) - len(innerLines[inner.Line-1])
		return Location{File: file, Line: at.Line + inner.Line, Column: inner.Column + indent}
	}
	return LocateIn(file, data, path)
}

// ValueAt returns the value at a path, or nil if there is none.
func ValueAt(node *yaml.Node, path Path) *yaml.Node {
	for _, step := range path {
		if node == nil {
			break
		}
		field, _ := child(node, step)
		node = field.Value
	}
	return node
}

// PathAt returns the field of a text's one document that is written at a point,
// or last before it. A column of 0 stands for the end of the line. If the point
// lies in a literal block, within leads on through the YAML that the block holds.
func PathAt(text []byte, at Point) (path, within Path) {
	documents, _ := Documents("", text) // what does not parse has no field
	if len(documents) != 1 {
		return nil, nil
	}
	starts := func(node *yaml.Node) bool {
		return node.Line < at.Line || node.Line == at.Line && (at.Column == 0 || node.Column <= at.Column)
	}
	node := documents[0]
	for len(node.Content) > 0 && starts(node.Content[0]) {
		last := len(node.Content) - 1
		for !starts(node.Content[last]) {
			last--
		}
		if node.Kind == yaml.SequenceNode {
			path, node = append(path, Index(last)), node.Content[last]
		} else {
			key := last - last%2
			path, node = append(path, Key(node.Content[key].Value)), node.Content[key+1]
		}
	}
	lines, innerLines := strings.Split(string(text), "\n"), strings.Split(node.Value, "\n")
	if line := at.Line - node.Line; node.Style == yaml.LiteralStyle && line > 0 && line <= len(innerLines) && at.Line <= len(lines) && at.Column > 0 {
		indent := len(lines[at.Line-1]) - len(innerLines[line-1])
		inner, deeper := PathAt([]byte(node.Value), Point{Line: line, Column: at.Column - indent})
		within = slices.Concat(inner, deeper)
	}
	return path, within
}
