package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestHostileInputIsRefused(t *testing.T) {
	t.Parallel()
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	bomb := object + "a0: &a0 [x,x,x,x,x,x,x,x,x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	text := func(name, content string) func(*project) { return func(p *project) { p.write(name, content) } }
	policy := func(body string) func(*project) {
		return func(p *project) {
			p.write("ensemble.yaml", oneCluster+"policies: [policy]\n")
			p.write("policy/runaway.rego", "package main\n\ndeny contains \"never\" if "+body+"\n")
		}
	}
	const objects = "apps/a/objects.yaml"
	for name, test := range map[string]struct {
		prepare func(*project)
		want    string
	}{
		"alias bomb":     {text(objects, bomb), objects},
		"bomb in config": {text("ensemble.yaml", bomb), "ensemble.yaml"},
		"bomb in patch": {text("apps/a/kustomization.yaml",
			"resources: [objects.yaml]\npatches:\n- patch: |\n    "+strings.ReplaceAll(bomb, "\n", "\n    ")), "apps/a/kustomization.yaml"},
		"self reference": {text(objects, object+"data: &s {a: *s}\n"), objects},
		"deep":           {text(objects, object+"data: "+strings.Repeat("{a: ", 9000)+strings.Repeat("}", 9000)), objects},
		"dense":          {text(objects, object+"data: ["+strings.Repeat("{},", 3_000_000)+"]"), objects},
		"cycle of bases": {text("apps/a/kustomization.yaml", "resources: [../a]\n"), "apps/a"},
		"huge":           {func(p *project) { p.check(os.Truncate(p.path(objects), 8<<30)) }, objects},
		"FIFO": {func(p *project) {
			p.check(os.Remove(p.path(objects)))
			p.check(syscall.Mkfifo(p.path(objects), 0o666))
		}, "objects.yaml is not a regular file"},
		"FIFO as config": {func(p *project) {
			p.check(os.Remove(p.path("ensemble.yaml")))
			p.check(syscall.Mkfifo(p.path("ensemble.yaml"), 0o666))
		}, "ensemble.yaml"},
		"runaway policy": {policy("count([x | some x in numbers.range(1, 10000000000)]) == 0"), "policy"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, settings(0, 1, "value"))
			test.prepare(p)
			// With cgo, glibc would reserve 64 MiB of that space for each thread, and their number varies.
			got := p.start(p.command("sh", "-c", "ulimit -v "+addressSpace+" && MALLOC_ARENA_MAX=1 exec ensemblectl render"))()
			if got.Status != 2 || !strings.Contains(got.Stderr, test.want) || strings.Contains(got.Stderr, "goroutine") {
				t.Errorf("status %d: %.2000s", got.Status, got.Stderr)
			}
			p.expectRendered(map[string]string{})
		})
	}
}
