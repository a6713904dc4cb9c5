package hosts_test

import "testing"

// A snapshot often lies in the directory that Flux starts from, which may have no kustomization.
func TestFluxPassesOverASnapshot(t *testing.T) {
	s := shell{T: t, dir: t.TempDir()}
	s.write("prod/snapshot.yaml", readFile(t, project, "internal/facts/testdata/format-1.yaml"))
	s.write("prod/namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n")
	if built := fluxBuild(t, s.dir, "prod").Resources(); len(built) != 1 || built[0].GetName() != "web" {
		t.Errorf("Flux would apply %v", built)
	}
}
