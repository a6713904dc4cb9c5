package edit

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var (
	// lineBreak matches what ends a line for the YAML parser.
	lineBreak   = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
	lineEnd     = regexp.MustCompile("\r\n|[\r\n]")
	documentEnd = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	emptyValue  = regexp.MustCompile(`^(\[[ \t]*\]|null|Null|NULL|~)`)
)

// A layout is where one list of a file lies in its text.
type layout struct {
	text   string
	starts []int // the offset of each line, and then of the text's end
	eol    string

	top        *yaml.Node
	list       string     // the key, in the file's own letter case
	key, value *yaml.Node // nil if the list is absent
	next       *yaml.Node // the key after it, if any
}

func newLayout(file, text, list string) (*layout, error) {
	documents, err := manifest.Documents(file, []byte(text))
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || documents[0].Kind != yaml.MappingNode || len(documents[0].Content) == 0 {
		return nil, ErrLayout
	}
	l := &layout{text: text, starts: []int{0}, eol: cmp.Or(lineEnd.FindString(text), "\n"), top: documents[0], list: list}
	for _, found := range lineBreak.FindAllStringIndex(text, -1) {
		l.starts = append(l.starts, found[1])
	}
	l.starts = slices.Compact(append(l.starts, len(text)))

	for pair := range slices.Chunk(l.top.Content, 2) {
		if l.key != nil && l.next == nil {
			l.next = pair[0]
		} else if strings.EqualFold(pair[0].Value, list) {
			l.list, l.key, l.value = pair[0].Value, pair[0], pair[1]
		}
	}
	// A list that a merge key brings in would be hidden by a new one.
	if l.key == nil && slices.ContainsFunc(manifest.Fields(l.top), func(f manifest.Field) bool { return strings.EqualFold(f.Key.Value, list) }) {
		return nil, ErrLayout
	}
	return l, nil
}

// line returns a line, counted from 1, with its line break.
func (l *layout) line(number int) string { return l.text[l.starts[number-1]:l.starts[number]] }

func (l *layout) indent(number int) string {
	line := l.line(number)
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (l *layout) offset(node *yaml.Node) int {
	line := []rune(l.line(node.Line))
	return l.starts[node.Line-1] + len(string(line[:min(node.Column-1, len(line))]))
}

func (l *layout) hasItems() bool { return l.value != nil && len(l.value.Content) > 0 }

// isFlow reports whether new entries go between brackets.
func (l *layout) isFlow() bool {
	return l.top.Style&yaml.FlowStyle != 0 || l.hasItems() && l.value.Style&yaml.FlowStyle != 0
}

// candidates yields texts that may hold the entries in the right place, the neatest first.
func (l *layout) candidates(entries []Entry) iter.Seq[string] {
	if l.isFlow() {
		return l.flowCandidates(entries)
	}
	return l.blockCandidates(entries)
}

func (l *layout) blockCandidates(entries []Entry) iter.Seq[string] {
	margin := l.dashIndent()
	var added strings.Builder
	if l.key == nil {
		added.WriteString(l.indent(l.top.Content[0].Line) + l.list + ":" + l.eol)
	}
	for _, e := range entries {
		for line := range strings.Lines(e.Block) {
			added.WriteString(margin + strings.TrimSuffix(line, "\n") + l.eol)
		}
	}

	// The entries go after the list's last line. Blank lines and comments that
	// follow it belong to what comes next.
	first, last := cmp.Or(l.key, l.top.Content[len(l.top.Content)-2]).Line, len(l.starts)-1
	if l.next != nil {
		last = l.next.Line - 1
	}
	for number := first + 1; number <= last; number++ {
		if documentEnd.MatchString(l.line(number)) {
			last = number - 1
		}
	}
	neatest := last
	for ; neatest > first; neatest-- {
		line := strings.TrimSpace(l.line(neatest))
		if line != "" && (line[0] != '#' || l.key == nil || len(l.indent(neatest)) > len(margin)) {
			break
		}
	}
	places := []int{neatest, last}
	if l.key == nil {
		// Nothing can follow a block scalar that ends the file without changing it.
		above := first - 1
		for above > 0 && strings.HasPrefix(l.line(above), l.indent(first)+"#") {
			above--
		}
		places = append(places, above)
	}
	return func(yield func(string) bool) {
		for _, number := range places {
			before, after := l.text[:l.starts[number]], l.text[l.starts[number]:]
			if before != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, "\r") {
				before += l.eol
			}
			if !yield(l.withoutEmptyValue(before) + added.String() + after) {
				return
			}
		}
	}
}

// withoutEmptyValue takes a spelt-out empty list, such as [], out of a start of the text.
func (l *layout) withoutEmptyValue(text string) string {
	if l.value == nil || l.hasItems() || l.value.Line >= len(l.starts) || l.offset(l.value) >= len(text) {
		return text
	}
	at := l.offset(l.value)
	if empty := emptyValue.FindString(text[at:]); empty != "" {
		return strings.TrimRight(text[:at], " \t") + text[at+len(empty):]
	}
	return text
}

// dashIndent returns the indentation of the list's dashes, or of another list's.
func (l *layout) dashIndent() string {
	for _, node := range append([]*yaml.Node{l.value}, l.top.Content...) {
		if node != nil && node.Kind == yaml.SequenceNode && node.Style&yaml.FlowStyle == 0 {
			for number := node.Line; number < len(l.starts); number++ {
				if strings.HasPrefix(strings.TrimSpace(l.line(number)), "-") {
					return l.indent(number)
				}
			}
		}
	}
	return l.indent(l.top.Content[0].Line) + "  "
}

func (l *layout) flowCandidates(entries []Entry) iter.Seq[string] {
	// The entries go into the list's brackets, or with their key into the file's braces.
	holder, closer := l.value, "]"
	if l.key == nil {
		holder, closer = l.top, "}"
	}
	gap := " "
	if len(holder.Content) > 0 && holder.Content[0].Line > holder.Line {
		gap = l.eol + l.indent(holder.Content[0].Line)
	}
	items := make([]string, len(entries))
	for i, e := range entries {
		items[i] = e.Flow
	}
	added := strings.Join(items, ","+gap)
	if l.key == nil {
		added = `"` + l.list + `": [` + added + "]"
	}

	start, end := l.offset(holder), len(l.text)
	if l.next != nil {
		end = l.offset(l.next)
	}
	return func(yield func(string) bool) {
		if holder.Kind == yaml.ScalarNode {
			yield(l.text[:start] + "[" + added + "]" + l.text[start+len(emptyValue.FindString(l.text[start:])):])
			return
		}
		// Only comments and the file's own brace can follow the closing bracket.
		const tries = 8
		for range tries {
			if end = strings.LastIndex(l.text[:end], closer); end < start {
				return
			}
			for _, at := range []int{len(strings.TrimRight(l.text[:end], " \t\r\n")), end} {
				for _, separator := range []string{gap, "," + gap} {
					if len(holder.Content) == 0 {
						separator = ""
					}
					if !yield(l.text[:at] + separator + added + l.text[at:]) {
						return
					}
				}
			}
		}
	}
}
