package lint

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// internedLength bounds the strings that are worth sharing between objects.
const internedLength = 64

var errNotJSON = errors.New("is not compact JSON; read it with package manifest")

// An item is a key and its value.
type item = [2]*ast.Term

// A decoder turns compact JSON into Rego values in one pass. Against OPA's
// own way, through Go maps, that saves about 9% of a cold lint on a cluster of
// 5,000 objects, and nothing measurable on a small one.
type decoder struct {
	plain bool // as conftest would see it: nulls stay

	strings map[string]*ast.Term
	items   []item      // of the maps being read
	terms   []*ast.Term // of the lists being read

	text   string
	skip   string // a key to leave out
	failed bool
}

func newDecoder() *decoder {
	return &decoder{strings: map[string]*ast.Term{}}
}

// decode reads one value, leaving out any key named skip.
func (d *decoder) decode(data []byte, skip string) (*ast.Term, error) {
	d.text, d.skip, d.failed = string(data), skip, false
	value := d.value(0)
	if d.failed || d.text != "" {
		return nil, errNotJSON
	}
	return value, nil
}

func (d *decoder) intern(text string) *ast.Term {
	if len(text) > internedLength {
		return ast.StringTerm(text)
	}
	term, ok := d.strings[text]
	if !ok {
		term = ast.StringTerm(text)
		d.strings[text] = term
	}
	return term
}

func (d *decoder) value(depth int) *ast.Term {
	switch {
	case d.text == "" || depth > 2*manifest.MaxDepth:
		return d.fail()
	case d.text[0] == '"':
		return d.intern(d.quoted())
	case d.take("{"):
		return d.object(depth + 1)
	case d.take("["):
		return d.list(depth + 1)
	case d.take("true"):
		return ast.InternedTerm(true)
	case d.take("false"):
		return ast.InternedTerm(false)
	case d.take("null"):
		return ast.InternedNullTerm
	}
	rest := strings.TrimLeft(d.text, "+-.0123456789Ee")
	number := d.text[:len(d.text)-len(rest)]
	d.text = rest
	if term := ast.InternedIntNumberTermFromString(number); term != nil {
		return term
	}
	if !json.Valid([]byte(number)) {
		return d.fail()
	}
	return ast.NumberTerm(json.Number(number))
}

func (d *decoder) object(depth int) *ast.Term {
	start := len(d.items)
	for first := true; d.more("}", first); first = false {
		key := d.quoted()
		if !d.take(":") {
			d.fail()
		}
		if key == d.skip && key != "" {
			d.pass()
			continue
		}
		if value := d.value(depth); d.plain || value != ast.InternedNullTerm {
			d.items = append(d.items, item{d.intern(key), value})
		}
	}
	object := ast.ObjectTerm(d.items[start:]...)
	d.items = d.items[:start]
	return object
}

func (d *decoder) list(depth int) *ast.Term {
	start := len(d.terms)
	for first := true; d.more("]", first); first = false {
		value := d.value(depth)
		d.terms = append(d.terms, value)
	}
	list := ast.ArrayTerm(append([]*ast.Term(nil), d.terms[start:]...)...)
	d.terms = d.terms[:start]
	return list
}

// more moves to the next member of a map or list, or past its end.
func (d *decoder) more(end string, first bool) bool {
	if d.take(end) {
		return false
	}
	if !first && !d.take(",") {
		d.fail()
	}
	return !d.failed
}

// literal takes a string with its quotes.
func (d *decoder) literal() (literal string, escaped bool) {
	if strings.HasPrefix(d.text, `"`) {
		for i := 1; i < len(d.text); i++ {
			switch d.text[i] {
			case '\\':
				escaped = true
				i++
			case '"':
				literal, d.text = d.text[:i+1], d.text[i+1:]
				return literal, escaped
			}
		}
	}
	d.fail()
	return `""`, false
}

func (d *decoder) quoted() string {
	literal, escaped := d.literal()
	if !escaped {
		return literal[1 : len(literal)-1]
	}
	var unescaped string
	if json.Unmarshal([]byte(literal), &unescaped) != nil {
		d.fail()
	}
	return unescaped
}

// pass moves over one value without building it.
func (d *decoder) pass() {
	for depth := 0; d.text != ""; {
		switch next := d.text[0]; {
		case next == '"':
			d.literal()
			continue
		case depth == 0 && (next == ',' || next == '}'):
			return
		case next == '{' || next == '[':
			depth++
		case next == '}' || next == ']':
			depth--
		}
		d.text = d.text[1:]
	}
}

func (d *decoder) take(prefix string) (ok bool) {
	d.text, ok = strings.CutPrefix(d.text, prefix)
	return ok
}

func (d *decoder) fail() *ast.Term {
	d.text, d.failed = "", true
	return ast.InternedNullTerm
}
