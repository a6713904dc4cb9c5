package flux

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
)

func TestReleaseName(t *testing.T) {
	for _, test := range []struct {
		spec helmReleaseSpec
		want string
	}{
		{helmReleaseSpec{}, "web"},
		{helmReleaseSpec{TargetNamespace: "shop"}, "shop-web"},
		{helmReleaseSpec{TargetNamespace: "shop", ReleaseName: "front"}, "front"},
		{helmReleaseSpec{ReleaseName: strings.Repeat("a", 53)}, strings.Repeat("a", 53)},
		{helmReleaseSpec{ReleaseName: strings.Repeat("a", 54)}, strings.Repeat("a", 40) + "-a3f01b693925"},
	} {
		if got := releaseName("web", test.spec); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestTargetPathIsReadAsASetFlag(t *testing.T) {
	for _, test := range []struct {
		text    string
		literal bool
		want    release.Values
	}{
		{`007`, false, release.Values{Key: "a.b", Format: release.Set, Text: "007"}},
		{`"007"`, false, release.Values{Key: "a.b", Format: release.SetString, Text: "007"}},
		{`'true'`, false, release.Values{Key: "a.b", Format: release.SetString, Text: "true"}},
		{`"a,b"`, true, release.Values{Key: "a.b", Format: release.SetLiteral, Text: `"a,b"`}},
	} {
		got := atPath(release.Values{Text: test.text}, valuesReference{TargetPath: "a.b", Literal: test.literal})
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", test.text, diff)
		}
	}
}
