package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAdoptingHundredsOfFindingsHoldsTheLine(t *testing.T) {
	t.Parallel()
	const (
		pod       = "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [%s]}}\n"
		fixed     = "{name: app, image: app, securityContext: {runAsUser: 1000}}"
		overlay   = "resources: [../../base]\nnamespace: %s\n"
		overlayAt = "apps/shop/overlays/%s/kustomization.yaml"
	)
	var pods strings.Builder
	for i := range 100 {
		fmt.Fprintf(&pods, pod, fmt.Sprint("p", i), fixed)
	}
	files := map[string]string{"apps/shop/base/kustomization.yaml": "resources: [pods.yaml]\n", "apps/shop/base/pods.yaml": pods.String()}
	for _, site := range []string{"dev", "staging", "prod"} {
		files[fmt.Sprintf(overlayAt, site)] = fmt.Sprintf(overlay, site)
	}
	p := newProject(t, files)
	p.expect(0, "init", "--distro", "openshift")
	if got := p.expect(1, "lint").Stderr; !strings.Contains(got, "\n100 errors.") || !strings.Contains(got, "\n  ensemblectl waive --reason ") {
		t.Fatalf("the report ends in\n%s", got[len(got)-500:])
	}
	if got := p.expect(0, "waive", "--reason", "Deployed before the gate").Stderr; !strings.Contains(got, "Added 100 waivers") {
		t.Fatal(got)
	}
	p.expect(0, "lint", "--strict")

	base := func(more string) [2]string { return [2]string{"apps/shop/base/pods.yaml", more} }
	for name, edit := range map[string][2]string{
		"another object":    base(pods.String() + fmt.Sprintf(pod, "fresh", fixed)),
		"another container": base(strings.Replace(pods.String(), fixed, fixed+", "+strings.Replace(fixed, "app", "second", 1), 1)),
		"another namespace": {fmt.Sprintf(overlayAt, "dev"), fmt.Sprintf(overlay, "elsewhere")},
	} {
		t.Log(name)
		p.check(os.WriteFile(p.path(edit[0]), []byte(edit[1]), 0o600))
		p.expect(1, "lint")
		p.check(os.WriteFile(p.path(edit[0]), []byte(files[edit[0]]), 0o600))
	}
}
