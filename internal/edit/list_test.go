package edit

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var sample = []Entry{{List: "patches", Block: "# Why.\n- path: new\n", Flow: `{"path":"new"}`}}

var layouts = map[string]struct{ before, after string }{
	"absent": {
		"# Top.\nresources:\n- a # one\n\n# End.\n",
		"# Top.\nresources:\n- a # one\n\n# End.\npatches:\n# Why.\n- path: new\n",
	},
	"absent, no last line end": {
		"resources: [é]",
		"resources: [é]\npatches:\n  # Why.\n  - path: new\n",
	},
	"before the next key's comment": {
		"patches:\n    -   path: old\n        # inner\n\n# Next.\nnamespace: a\n",
		"patches:\n    -   path: old\n        # inner\n    # Why.\n    - path: new\n\n# Next.\nnamespace: a\n",
	},
	"block scalar that ends in a comment": {
		"patches:\n- patch: |\n    a: b\n    # text\nnamespace: a\n",
		"patches:\n- patch: |\n    a: b\n    # text\n# Why.\n- path: new\nnamespace: a\n",
	},
	"block scalar that keeps blank lines": {
		"patches:\n- patch: |+\n    a: b\n\n\nnamespace: a\n",
		"patches:\n- patch: |+\n    a: b\n\n\n# Why.\n- path: new\nnamespace: a\n",
	},
	"block scalar at the very end": {
		"patches:\n- patch: |\n    a: b",
		"patches:\n- patch: |\n    a: b\n# Why.\n- path: new\n",
	},
	"literal at the very end": {
		"resources: [a]\n# Mine.\nsecretGenerator:\n- literals:\n  - |\n    a=b",
		"resources: [a]\npatches:\n# Why.\n- path: new\n# Mine.\nsecretGenerator:\n- literals:\n  - |\n    a=b",
	},
	"document markers": {
		"---\n  resources:\n    - a\n...\n# after\n",
		"---\n  resources:\n    - a\n  patches:\n    # Why.\n    - path: new\n...\n# after\n",
	},
	"empty brackets": {
		"patches: [] # none\nresources:\n- a\n",
		"patches: # none\n# Why.\n- path: new\nresources:\n- a\n",
	},
	"only a comment": {"# Top.\n# More.", "# Top.\n# More.\npatches:\n  # Why.\n  - path: new\n"},
	"no value":       {"patches:\nresources: [a]\n", "patches:\n  # Why.\n  - path: new\nresources: [a]\n"},
	"no value end":   {"resources: [a]\npatches:", "resources: [a]\npatches:\n  # Why.\n  - path: new\n"},
	"null":           {"Patches: ~\n", "Patches:\n  # Why.\n  - path: new\n"},
	"flow list": {
		"patches: [{path: \"é]\"}] # [x]\nresources: [a]\n",
		"patches: [{path: \"é]\"}, {\"path\":\"new\"}] # [x]\nresources: [a]\n",
	},
	"flow list with a last comma and a comment": {
		"patches: [\n  {path: old}, # why\n]\n",
		"patches: [\n  {path: old}, # why\n  {\"path\":\"new\"}\n]\n",
	},
	"JSON": {
		"{\n  \"resources\": [\"a\"]\n}\n",
		"{\n  \"resources\": [\"a\"],\n  \"patches\": [{\"path\":\"new\"}]\n}\n",
	},
	"JSON with patches": {
		"{\n  \"patches\": [\n    {\"path\": \"old\"}\n  ],\n  \"resources\": [\"a\"]\n}\n",
		"{\n  \"patches\": [\n    {\"path\": \"old\"},\n    {\"path\":\"new\"}\n  ],\n  \"resources\": [\"a\"]\n}\n",
	},
	"JSON with an empty list": {`{"patches": []}`, `{"patches": [{"path":"new"}]}`},
	"JSON with null":          {`{"patches": null}`, `{"patches": [{"path":"new"}]}`},
}

func TestAnEditKeepsLayoutAndEncoding(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	for saving, save := range map[string]func(string) string{
		"plain":    func(text string) string { return text },
		"BOM":      func(text string) string { return "\ufeff" + text },
		"CRLF":     crlf,
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		for name, test := range layouts {
			if saving == "CRLF" && !strings.Contains(test.before, "\n") {
				continue // it has no line end to keep
			}
			t.Run(saving+"/"+name, func(t *testing.T) {
				got, err := Append("kustomization.yaml", []byte(save(test.before)), sample)
				if diff := cmp.Diff(save(test.after), string(got)); err != nil || diff != "" {
					t.Error(err, diff)
				}
			})
		}
	}
}

func TestAListThatIsSharedByAnAliasIsNotEdited(t *testing.T) {
	for _, text := range []string{
		"patchesJson6902: &p\n- path: old\npatches: *p\n",
		"patches: &p\n- path: old\npatchesJson6902: *p\n",
		"<<: {patches: [{path: old}]}\nresources: [a]\n",
	} {
		if got, err := Append("kustomization.yaml", []byte(text), sample); !errors.Is(err, ErrLayout) {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}
