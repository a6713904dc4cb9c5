package inflate

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// secrets are the texts that a release's values took from Secrets.
type secrets struct {
	// keys gives, for each line of a value and each key that is data, where the values have it, less the keys that are data.
	keys   map[string]manifest.Path
	lines  []string        // those texts, sorted
	words  map[string]bool // of those texts, which are all in lower case
	public vocabulary
	// decoys are the release's values, with another text in the place of each.
	decoys map[string]any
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
	s := &secrets{keys: map[string]manifest.Path{}, words: map[string]bool{}, public: vocabularyOf(j)}
	s.decoys = s.swap(j.values, given, nil).(map[string]any)
	s.lines = slices.Sorted(maps.Keys(s.keys))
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
				fields[s.decoy(key)] = s.swap(value[key], inner, at)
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
	// Each digit of a number changes too, since a template may print only some.
	switch value := value.(type) {
	case float64:
		other, _ := strconv.ParseFloat(otherDigits(strconv.FormatFloat(value, 'f', -1, 64)), 64)
		return other
	case int64:
		other, _ := strconv.ParseInt(otherDigits(spell(value)), 10, 64)
		return other
	}
	return s.decoy(spell(value))
}

// otherDigits gives no zero, which a template would take for a value that is not set.
var otherDigits = strings.NewReplacer(strings.Split("01122334455667788991", "")...).Replace

func (s *secrets) add(text string, key manifest.Path) {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(decoded) {
		text += "\n" + string(decoded)
	}
	for line := range strings.Lines(lower(text)) {
		if line = strings.TrimSpace(line); line != "" && s.keys[line] == nil {
			s.keys[line] = append(manifest.Path{}, key...)
		}
		for _, word := range wordsOf(line) {
			s.words[word] = true
		}
	}
}

// longestAt returns the length of the longest line that a text starts with.
func (s *secrets) longestAt(text string) int {
	for text != "" {
		i, found := slices.BinarySearch(s.lines, text)
		if found {
			break
		} else if i == 0 {
			return 0
		}
		shared, before := 0, s.lines[i-1]
		for shared < len(before) && before[shared] == text[shared] {
			shared++
		}
		text = text[:shared]
	}
	return len(text)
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

var (
	actionOrWord = lazyregexp.New(`\{\{.*?\}\}|[\pL\pN]+`)
	quotation    = lazyregexp.New(`"(\\.|[^"\\])*"|` + "`[^`]*`")
)

// decoy gives another text of the same form, so that templates mostly take the same way.
// Of the actions that a chart may run with tpl, it changes only the quoted words that are not public.
func (s *secrets) decoy(text string) string {
	inQuotation := func(word string) string {
		if s.public.words[word] {
			return word
		}
		return strings.Map(nextSign, word)
	}
	other := actionOrWord().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] != '{' {
			return strings.Map(nextSign, match)
		}
		return quotation().ReplaceAllStringFunc(match, func(quoted string) string { return anyWord().ReplaceAllStringFunc(quoted, inQuotation) })
	})
	if other == text {
		return "a" + text + "a"
	}
	return other
}

func nextSign(r rune) rune {
	if i := strings.IndexRune("zZ9", r); i >= 0 {
		return rune("aA0"[i])
	}
	return r + 1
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
		isPart := len(word) > 3 && slices.ContainsFunc(s.lines, func(line string) bool { return strings.Contains(line, lower(word)) })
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
