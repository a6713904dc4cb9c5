package inflate

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// secrets are the texts that a release's values took from Secrets.
type secrets struct {
	lines  []secretLine
	words  map[string]bool // in lower case
	public vocabulary
	// decoys are the release's values, with another text in the place of each.
	decoys map[string]any
}

// A secretLine is a line of a value, or a key that is data.
type secretLine struct {
	text string        // in lower case
	key  manifest.Path // where the values have it, less the keys that are data
}

// secretsOf returns nil if no values come from a Secret.
func secretsOf(j job) *secrets {
	var given []any
	for _, l := range j.layers {
		if l.Secret {
			given = append(given, l.own())
		}
	}
	if given == nil {
		return nil
	}
	s := &secrets{words: map[string]bool{}, public: vocabularyOf(j)}
	s.decoys = s.swap(j.values, given, nil).(map[string]any)
	return s
}

// swap records what the Secrets gave to a value, and returns a copy with decoys in its place.
func (s *secrets) swap(value any, given []any, at manifest.Path) any {
	below := func(step manifest.Step) (inner []any) {
		for _, outer := range given {
			if value, found := step.Into(outer); found {
				inner = append(inner, value)
			}
		}
		return inner
	}
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if inner := below(manifest.Key(key)); inner == nil || s.public.hasKey(key) {
				fields[key] = s.swap(value[key], inner, at.Below(key))
			} else {
				s.add(key, at)
				fields[decoy(key)] = s.swap(value[key], inner, at)
			}
		}
		return fields
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			items[i] = s.swap(item, below(manifest.Index(i)), at)
		}
		return items
	}
	if !slices.Contains(given, value) || s.public.isChoice(at, spell(value)) {
		return value
	}
	s.add(spell(value), at)
	if text, ok := value.(string); ok {
		return decoy(text)
	}
	return another(value)
}

func (s *secrets) add(text string, key manifest.Path) {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(decoded) {
		text += "\n" + string(decoded)
	}
	for line := range strings.Lines(lower(text)) {
		if line = strings.TrimSpace(line); line != "" {
			s.lines = append(s.lines, secretLine{line, key})
		}
		for _, word := range wordsOf(line) {
			s.words[word] = true
		}
	}
}

// lower leaves each byte at its offset.
func lower(text string) string {
	return strings.Map(func(r rune) rune {
		if folded := unicode.ToLower(r); utf8.RuneLen(folded) == utf8.RuneLen(r) {
			return folded
		}
		return r
	}, text)
}

var actionOrLetter = lazyregexp.New(`\{\{.*?\}\}|[\pL\pN]`)

// decoy gives another text of the same form, so that templates mostly take the same way.
// It leaves the actions alone that a chart may run with tpl.
func decoy(text string) string {
	other := actionOrLetter().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '{' {
			return match
		}
		r, _ := utf8.DecodeRuneInString(match)
		if first, wraps := map[rune]rune{'z': 'a', 'Z': 'A', '9': '0'}[r]; wraps {
			return string(first)
		}
		return string(r + 1)
	})
	if other == text {
		return "a" + text + "a"
	}
	return other
}

var (
	anyWord   = lazyregexp.New(`[\pL\pN]+`)
	proseWord = lazyregexp.Matcher(`^(\pL+|\d{1,4})$`)
)

// inError hides the words of a message that may have come from a Secret.
func (s *secrets) inError(message string) string {
	if s == nil {
		return message
	}
	return anyWord().ReplaceAllStringFunc(message, func(word string) string {
		isPart := len(word) > 3 && slices.ContainsFunc(s.lines, func(l secretLine) bool { return strings.Contains(l.text, lower(word)) })
		if s.words[lower(word)] || !s.public.words[word] && (isPart || !proseWord(word)) {
			return "***"
		}
		return word
	})
}

// inKey cuts the key of a value where it turns into data.
func (s *secrets) inKey(key manifest.Path) manifest.Path {
	for i, step := range key {
		if s != nil && !step.InList && !s.public.hasKey(step.Key) {
			return key[:i]
		}
	}
	return key
}
