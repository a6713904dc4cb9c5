package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A row compares two jobs. It has a speed-up to reach, or a growth to stay within.
type row struct {
	number        string
	work          string
	subject, base *job
	speedUp       float64
	growth        float64
	memoryLimit   int64
}

func (b *bench) table() []row {
	return append(b.smallRows(), b.repositoryRows()...)
}

func (b *bench) repositoryRows() []row {
	deep := func(name string, units int) *repository {
		return &repository{fleet: fleet{bench: b, name: name, size: units}, leaf: "apps/" + valuesOf(0).App + "/overlays/prod", shared: "shared"}
	}
	rows, cold := deep("deep", 1).rows("7", "`lint` of the deep fleet")
	rows = append(rows, row{
		number: "8", work: "`lint --no-cache`, ten times its overlays, objects and releases",
		subject: deep("deep-large", 10).lintJob("no cache", "", "--no-cache"), base: cold, growth: 12, memoryLimit: 1536 << 20,
	})
	if b.repository == "" {
		return rows
	}
	given := &repository{fleet: fleet{bench: b, name: "given"}, origin: b.repository, leaf: b.leaf, shared: b.shared}
	more, _ := given.rows("9", "`lint` of "+filepath.Base(b.repository))
	return append(rows, more...)
}

func (b *bench) smallRows() []row {
	small := &fleet{bench: b, name: "small", size: b.apps, deployed: true}
	large := &fleet{bench: b, name: "large", size: 10 * b.apps, deployed: true}
	few, many := small.size*len(distros), large.size*len(distros)

	var built map[string]string
	peerSmall := small.peerJob("peer, small fleet", small.all, &built)
	peerOne := small.peerJob("peer, one overlay", small.one, new(map[string]string))
	peerLarge := large.peerJob("peer, large fleet", large.all, new(map[string]string))
	peerLarge.maxRuns = b.slowRuns

	emptySmall := &fleet{bench: b, name: "small-empty", size: small.size}
	coldSmall := emptySmall.ourJob("render, small fleet", emptySmall.clear, "render", "--no-cache")
	coldSmall.verify = func() error { return emptySmall.compare(built) }
	emptyLarge := &fleet{bench: b, name: "large-empty", size: large.size}
	coldLarge := emptyLarge.ourJob("render, large fleet", emptyLarge.clear, "render", "--no-cache")

	lintOne := &job{name: "lint, one overlay", prepare: small.create, command: func(ctx context.Context) *exec.Cmd {
		return small.ensemblectl(ctx, "lint", "--no-cache", small.one()[0])
	}}
	unchanged := small.ourJob("check, unchanged", small.create, "render", "--check")
	edited := func(name string, seen bool) *job {
		prepare := func(ctx context.Context) error { return large.stageEdit(ctx, seen) }
		return large.ourJob(name, prepare, "render", "--check", "--staged")
	}

	return []row{
		{
			number: "1", work: fmt.Sprintf("`render --no-cache`, %d overlays, into an empty tree", few),
			subject: coldSmall, base: peerSmall, speedUp: 7,
		}, {
			number: "2", work: "`lint --no-cache`, one overlay of that fleet",
			subject: lintOne, base: peerOne, speedUp: 1,
		}, {
			number: "3", work: fmt.Sprintf("`render --check`, %d overlays, nothing changed", few),
			subject: unchanged, base: peerSmall, speedUp: 40,
		}, {
			number: "4", work: fmt.Sprintf("`render --check --staged`, %d overlays, one edit that the cache has not seen", many),
			subject: edited("check, fresh edit", false), base: peerLarge, speedUp: 80,
		}, {
			number: "4", work: "the same, just after `render`",
			subject: edited("check, seen edit", true), base: peerLarge, speedUp: 80,
		}, {
			number: "5", work: fmt.Sprintf("`render --no-cache`, %d overlays against %d", many, few),
			subject: coldLarge, base: coldSmall, growth: 12, memoryLimit: 1 << 30,
		}, {
			number: "6", work: fmt.Sprintf("`lint --no-cache` of plain files, %d objects on one cluster against %d", 10*b.objects, b.objects),
			subject: small.plainJob(10 * b.objects), base: small.plainJob(b.objects), growth: 15,
		},
	}
}

func selectRows(table []row, numbers []string) ([]row, error) {
	for _, number := range numbers {
		if !slices.ContainsFunc(table, func(r row) bool { return r.number == number }) {
			return nil, fmt.Errorf("-rows: there is no row %q; give numbers from 1 to 8, such as 1,3; row 9 needs -repository", number)
		}
	}
	return slices.DeleteFunc(table, func(r row) bool { return !slices.Contains(numbers, r.number) }), nil
}

func (f *fleet) all() []string { return f.overlays }

// one gives the first app's OpenShift overlay, on which the most rules apply.
func (f *fleet) one() []string { return f.overlays[1:2] }

func (f *fleet) ourJob(name string, prepare func(context.Context) error, args ...string) *job {
	return &job{name: name, prepare: prepare, command: func(ctx context.Context) *exec.Cmd {
		return f.ensemblectl(ctx, args...)
	}}
}

// peerJob leaves the peer's latest output in built.
func (f *fleet) peerJob(name string, overlays func() []string, built *map[string]string) *job {
	return &job{
		name:    name,
		prepare: f.create,
		peer: func(ctx context.Context) (time.Duration, error) {
			streams, spent, err := f.runPeer(ctx, f.kustomizeBuilds(overlays()), allowNothing)
			*built = map[string]string{}
			for i, overlay := range overlays() {
				(*built)[overlay] = streams[i]
			}
			return spent, err
		},
		verify: func() error { return f.compare(*built) },
	}
}

func (f *fleet) compare(built map[string]string) error {
	count, err := sameObjects(f.dir(), built)
	f.compared = max(f.compared, count)
	return err
}

// plainJob lints copies of one overlay's output, each under another app's name.
func (f *fleet) plainJob(objects int) *job {
	dir := filepath.Join(f.scratch, fmt.Sprint("plain-", objects))
	return &job{
		name: fmt.Sprintf("lint, %d objects", objects),
		prepare: func(ctx context.Context) error {
			if _, err := os.Stat(dir); err == nil {
				return nil
			}
			return f.writePlain(ctx, dir, objects)
		},
		command: func(ctx context.Context) *exec.Cmd {
			return command(ctx, f.home(), dir, f.binary, "lint", "--no-cache", "--distro", "openshift", ".")
		},
	}
}

func (f *fleet) writePlain(ctx context.Context, dir string, objects int) error {
	if err := f.create(ctx); err != nil {
		return err
	}
	overlay := f.one()[0]
	stream, err := f.ensemblectl(ctx, "render", "--stdout", overlay).Output()
	if err != nil {
		return fmt.Errorf("render --stdout %s: %w", overlay, err)
	}
	if err := os.Mkdir(dir, 0o750); err != nil {
		return err
	}
	app := strings.Split(overlay, "/")[1]
	model := documents(string(stream))
	for left := objects; left > 0; left -= len(model) {
		name := fmt.Sprintf("copy-%06d", left)
		text := strings.ReplaceAll(strings.Join(model[:min(left, len(model))], "---\n"), app, name)
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
