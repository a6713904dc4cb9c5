package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A repository is the deep fleet or a real one. It commits no output, and is linted.
type repository struct {
	fleet

	origin       string // a real repository to clone; empty for the deep fleet
	leaf, shared string // the kustomizations that rows edit
	releases     []release
	objects      int // that lint saw
}

func (r *repository) create(ctx context.Context) (err error) {
	if r.overlays != nil {
		return nil
	}
	log.Printf("writing the %s repository", r.name)
	if err := errors.Join(os.MkdirAll(r.home(), 0o750), os.MkdirAll(r.dir(), 0o750)); err != nil {
		return err
	}
	if r.origin != "" {
		err = r.git(ctx, []string{"clone", "--quiet", r.origin, "."})
	} else if r.releases, err = generateDeep(r.dir(), r.size); err == nil {
		err = r.git(ctx, []string{"init", "--quiet"}, stage, commit, []string{"gc", "--quiet"})
	}
	if err != nil {
		return err
	}
	var stdout, stderr bytes.Buffer
	lint := r.ensemblectl(ctx, "lint", "--format", "json")
	lint.Stdout, lint.Stderr = &stdout, &stderr
	var report struct {
		Checked struct {
			Overlays []string
			Objects  int
		}
	}
	if err := errors.Join(r.allowFindings(lint.Run()), json.Unmarshal(stdout.Bytes(), &report)); err != nil {
		return fmt.Errorf("%s: %w\n%s%s", lint, err, &stdout, &stderr)
	}
	r.overlays, r.objects = report.Checked.Overlays, report.Checked.Objects
	return nil
}

// allowFindings lets a real repository fail a check, which the deep fleet must pass.
func (r *repository) allowFindings(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && r.origin != "" {
		return nil
	}
	return err
}

// lintJob times lint after an edit to one kustomization, or to none, that the cache has not seen.
func (r *repository) lintJob(name, edited string, args ...string) *job {
	prepare := func(ctx context.Context) error {
		if err := errors.Join(r.create(ctx), r.git(ctx, []string{"checkout", "--quiet", "."})); err != nil || edited == "" {
			return err
		}
		r.edits++
		file := filepath.Join(r.dir(), edited, "kustomization.yaml")
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		return os.WriteFile(file, fmt.Appendf(text, "\ncommonAnnotations: {example.org/edit: '%d'}\n", r.edits), 0o600)
	}
	return &job{name: r.name + ", " + name, cpu: true, prepare: prepare, allow: r.allowFindings, command: func(ctx context.Context) *exec.Cmd {
		return r.ensemblectl(ctx, append([]string{"lint"}, args...)...)
	}}
}

func (r *repository) peerJob() *job {
	return &job{name: r.name + ", peer", cpu: true, maxRuns: r.slowRuns, prepare: r.create, peer: func(ctx context.Context) (time.Duration, error) {
		builds := r.kustomizeBuilds(r.overlays)
		for _, release := range r.releases {
			builds = append(builds, []string{r.helm, "template", release.name, "charts/web", "--set", fmt.Sprint("port=", release.port)})
		}
		streams, spent, err := r.runPeer(ctx, builds, r.allowFindings)
		built := 0
		for _, stream := range streams {
			built += len(documents(stream))
		}
		if err == nil && built > r.objects {
			err = fmt.Errorf("the peer built %d objects, and lint saw only %d", built, r.objects)
		}
		return spent, err
	}}
}

// rows gives the four rows of one repository, and its job with no cache.
func (r *repository) rows(number, what string) ([]row, *job) {
	peer, cold := r.peerJob(), r.lintJob("no cache", "", "--no-cache")
	return []row{
		{number: number, work: what + ": nothing changed", subject: r.lintJob("unchanged", ""), base: peer, speedUp: 40},
		{number: number, work: "one ordinary overlay edited", subject: r.lintJob("leaf edited", r.leaf), base: peer, speedUp: 20},
		{number: number, work: "a widely shared base edited", subject: r.lintJob("base edited", r.shared), base: peer, speedUp: 4},
		{number: number, work: "no cache", subject: cold, base: peer, speedUp: 3},
	}, cold
}
