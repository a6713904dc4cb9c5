package manifest_test

import (
	"slices"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const nestedPatches = `patches:
  - target: {name: web}
    patch: |-
      - op: add
        value:
          patch: |
            - {op: add, value: {user: 1000}}
  - patch: "quoted: 1"
`

func TestPathAtAndLocateThrough(t *testing.T) {
	for want, at := range map[string]manifest.Point{
		"patches[0].target.name":                        {Line: 2, Column: 20},
		"patches[0].patch[0].op":                        {Line: 4, Column: 13},
		"patches[0].patch[0].value.patch[0].value.user": {Line: 7, Column: 39},
		"patches[1].patch":                              {Line: 8, Column: 12},
	} {
		path, within := manifest.PathAt([]byte(nestedPatches), at)
		whole := slices.Concat(path, within)
		if whole.String() != want {
			t.Errorf("%v is at %s, want %s", at, whole, want)
		}
		if got := manifest.LocateThrough("f", []byte(nestedPatches), whole); got.Line != at.Line || got.Column != at.Column {
			t.Errorf("%s is at %v, want %v", want, got, at)
		}
	}
	quoted := manifest.Path{manifest.Key("patches"), manifest.Index(1), manifest.Key("patch"), manifest.Key("quoted")}
	if got := manifest.LocateThrough("f", []byte(nestedPatches), quoted); got.Line != 8 || got.Column != 12 {
		t.Errorf("a key in a quoted string is at %v, want the string", got)
	}
}
