package lint

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// FuzzDecode holds the decoder to OPA's own reading of JSON.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null,{}],"b":"\u00e9\"\\","":[]}`, `{"a":1,"a":2}`, `[[[`, `{"a"}`, `"\`, `[1,]`, `--1`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d := newDecoder()
		d.plain = true
		_, _ = d.decode(data, "a") // anything may be refused, but nothing may panic

		var plain any
		if json.Unmarshal(data, &plain) != nil || len(data) > 300 {
			return
		}
		compact, err := json.Marshal(plain)
		if err != nil {
			t.Fatal(err)
		}
		want, err := ast.ValueFromReader(bytes.NewReader(compact))
		if err != nil {
			t.Fatal(err)
		}
		got, err := d.decode(compact, "")
		if err != nil || got.Value.Compare(want) != 0 {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}
