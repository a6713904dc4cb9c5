package worker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

const hoardVariable = "WORKER_TEST_HOARD"

var hoard []byte

func TestMain(m *testing.M) {
	if os.Getenv(hoardVariable) != "" {
		hoard = make([]byte, MaxMemory) // counted, though never touched
		capMemory()
	}
	ServeIfChild()
	os.Exit(m.Run())
}

func TestLimitEndsTheJobButNotThePool(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "kustomization.yaml"), []byte("configMapGenerator: [{name: a, literals: [a=b]}]"), 0o666); err != nil {
		t.Fatal(err)
	}
	pool := NewPool(source.Spec{Root: root})
	defer pool.Close()
	expectDeath := func(want string) {
		t.Helper()
		if _, err := pool.Build(t.Context(), "", recipe.Overlay("."), render.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	pool.maxTime = time.Nanosecond
	expectDeath("the build ran past the limit")
	pool.maxTime = maxTime
	t.Setenv(hoardVariable, "1")
	expectDeath("the build passed the limit of 1536 MiB of memory")
	t.Setenv(hoardVariable, "")

	built, err := pool.Build(t.Context(), "", recipe.Overlay("."), render.Options{})
	if err != nil || len(built.Objects) != 1 || len(hoard) > 0 {
		t.Errorf("got %+v, %v", built, err)
	}
}
