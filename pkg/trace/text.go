package trace

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A yamlText is a file, or a string inside another yamlText.
type yamlText struct {
	file  string
	text  string
	outer *yamlText  // nil for a file
	in    *yaml.Node // the string in outer that holds the text

	lines  []string         // as the parser counts them; filled on first use
	starts []manifest.Point // where each line starts in the file; nil if that is not known
}

// inline returns the text that a string holds, such as an inline patch.
func (s *yamlText) inline(node *yaml.Node) *yamlText {
	return &yamlText{file: s.file, text: node.Value, outer: s, in: node}
}

// documents parses the text into trees without aliases, free to be changed.
// It returns none if the text is not valid.
func (s *yamlText) documents() []*yaml.Node {
	documents, _ := manifest.Documents(s.file, []byte(s.text))
	for i, document := range documents {
		documents[i] = expand(document)
	}
	return documents
}

// place gives a node's position in the file. In a string whose escapes or
// folding hide that, it gives the string's.
func (s *yamlText) place(node *yaml.Node) manifest.Location {
	s.measure()
	if node.Line < 1 || node.Line > len(s.starts) {
		if s.outer == nil {
			return manifest.Location{File: s.file}
		}
		return s.outer.place(s.in)
	}
	return s.starts[node.Line-1].Shift(s.file, node.Column)
}

func (s *yamlText) measure() {
	if s.lines != nil {
		return
	}
	s.lines, s.starts = manifest.ParserLines(s.text)
	if s.outer != nil {
		s.outer.measure()
		s.starts = s.startsInOuter()
	}
}

// startsInOuter finds each line of an inline text, verbatim, in the text
// around it. It stops at the first line that is not there.
func (s *yamlText) startsInOuter() (starts []manifest.Point) {
	outer := s.outer
	block := s.in.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	row := s.in.Line - 1
	if block {
		row++
	}
	for i, line := range s.lines {
		if row+i >= len(outer.starts) || !block && i > 0 {
			break
		}
		around := outer.lines[row+i]
		indent, found := strings.CutSuffix(around, line)
		offset := len(indent)
		if block {
			found = found && strings.TrimSpace(indent) == ""
		} else {
			offset = s.in.Column - 1
			if s.in.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
				offset++
			}
			runes := []rune(around)
			found = offset <= len(runes) && strings.HasPrefix(string(runes[offset:]), line)
		}
		if !found {
			break
		}
		starts = append(starts, manifest.Point{Line: outer.starts[row+i].Line, Column: outer.starts[row+i].Column + offset})
	}
	return starts
}

// readYAML reads the file that a kustomization in dir names.
func readYAML(fsys source.FS, dir, name string) (*yamlText, bool) {
	file, _, err := fsys.Resolve(path.Join(dir, name))
	if err != nil {
		return nil, false
	}
	data, err := fsys.Store.Content(file)
	if err != nil {
		return nil, false
	}
	text, err := manifest.Text(data)
	return &yamlText{file: file, text: string(text)}, err == nil
}
