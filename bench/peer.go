package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

func (f *fleet) kustomizeBuilds(overlays []string) (builds [][]string) {
	for _, overlay := range overlays {
		builds = append(builds, []string{f.kustomize, "build", overlay})
	}
	return builds
}

// runPeer runs some builds and checks them, one per core at a time. It returns what each
// printed, and the CPU time of them all. allow says which failures of a check do not count.
func (f *fleet) runPeer(ctx context.Context, builds [][]string, allow func(error) error) (streams []string, spent time.Duration, err error) {
	streams = make([]string, len(builds))
	times, errs := make([]time.Duration, len(builds)), make([]error, len(builds))
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, build := range builds {
		cores <- struct{}{}
		running.Go(func() {
			streams[i], times[i], errs[i] = f.pipeline(ctx, build, allow)
			<-cores
		})
	}
	running.Wait()
	for _, took := range times {
		spent += took
	}
	return streams, spent, errors.Join(errs...)
}

// pipeline starts the build and both checks at once, as a shell would with tee.
func (f *fleet) pipeline(ctx context.Context, args []string, allow func(error) error) (_ string, spent time.Duration, _ error) {
	var stream, complaints bytes.Buffer
	checks := []*exec.Cmd{
		command(ctx, f.home(), f.dir(), f.conftest, "test", "--combine", "--policy", f.policy, "-"),
		command(ctx, f.home(), f.dir(), f.kubeconform, "-ignore-missing-schemas", "-schema-location", filepath.Join(f.schemas, "{{.ResourceKind}}{{.KindSuffix}}.json")),
	}
	outputs, errs := []io.Writer{&stream}, make([]error, len(checks))
	var pipes []io.Closer
	var running sync.WaitGroup
	for i, check := range checks {
		pipe, err := check.StdinPipe()
		if err != nil {
			return "", 0, err
		}
		outputs, pipes = append(outputs, pipe), append(pipes, pipe)
		running.Go(func() { errs[i] = allow(finish(check)) })
	}
	build := command(ctx, f.home(), f.dir(), args[0], args[1:]...)
	build.Stdout, build.Stderr = io.MultiWriter(outputs...), &complaints
	err := build.Run()
	for _, pipe := range pipes {
		_ = pipe.Close() // a check that has ended has closed its own
	}
	running.Wait()
	if err != nil {
		errs = append(errs, fmt.Errorf("%s: %w\n%s", build, err, &complaints))
	}
	return stream.String(), cpuTime(append(checks, build)...), errors.Join(errs...)
}

// cpuTime is what some finished commands and their children took.
func cpuTime(commands ...*exec.Cmd) (spent time.Duration) {
	for _, cmd := range commands {
		if state := cmd.ProcessState; state != nil {
			spent += state.UserTime() + state.SystemTime()
		}
	}
	return spent
}

func allowNothing(err error) error { return err }

var header = regexp.MustCompile(`\A(#.*\n)*`)

// sameObjects compares what the peer built with the output under root, byte for
// byte, and returns the number of objects.
func sameObjects(root string, built map[string]string) (int, error) {
	count := 0
	for overlay, stream := range built {
		dir := filepath.Join(root, "rendered", overlay)
		files, err := os.ReadDir(dir)
		if err != nil {
			return 0, err
		}
		var ours []string
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(dir, file.Name()))
			if err != nil {
				return 0, err
			}
			ours = append(ours, header.ReplaceAllString(string(text), ""))
		}
		theirs := documents(stream)
		slices.Sort(ours)
		slices.Sort(theirs)
		if !slices.Equal(ours, theirs) {
			return 0, fmt.Errorf("%s: ensemblectl and kustomize built different objects; run with -keep to compare them", overlay)
		}
		count += len(ours)
	}
	return count, nil
}

// documents splits what Kustomize printed.
func documents(stream string) []string {
	parts := strings.SplitAfter(stream, "\n---\n")
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, "---\n")
	}
	return parts
}
