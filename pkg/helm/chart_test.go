package helm

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

func TestBadArchivesAreRefused(t *testing.T) {
	for want, archive := range map[string]string{
		"is damaged":     fetchtest.Archive(t, "web", map[string]string{"../../x": ""}),
		"damaged":        "text",
		"past the limit": fetchtest.Archive(t, "web", map[string]string{"big": strings.Repeat(" ", maxChartSize+1)}),
	} {
		if _, err := Unpack([]byte(archive)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadDirFollowsLinksWithinTheRoot(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	files := fstest.MapFS{
		"web/Chart.yaml": {Data: []byte("chart")}, "web/.git/config": {}, "web/templates": link("../shared"), "shared/a.yaml": {Data: []byte("a")},
	}
	got, err := ReadDir(files, "web")
	if diff := cmp.Diff(Chart{"Chart.yaml": []byte("chart"), "templates/a.yaml": []byte("a")}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
	for target, want := range map[string]error{"../../x": source.ErrOutside, ".": errChartSize} {
		files["web/link"] = link(target)
		if _, err := ReadDir(files, "web"); !errors.Is(err, want) {
			t.Errorf("a link to %s: got %v, want %v", target, err, want)
		}
	}
}
