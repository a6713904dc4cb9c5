package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var kills = flag.Int("kills", 20, "how many renders TestKilledRender kills")

// pending returns a project whose next render adds, changes and removes files,
// with its tree before and after that render.
func pending(t *testing.T) (p *project, before, after map[string]string) {
	t.Helper()
	p = newProject(t, settings(0, 20, "old"))
	p.expect(0, "render")
	p.commit()
	before = p.rendered()
	for name, content := range settings(5, 20, strings.Repeat("new", 2000)) {
		p.write(name, content)
	}
	p.expect(0, "render")
	after = p.rendered()
	p.restore(before)
	return p, before, after
}

func (p *project) restore(tree map[string]string) {
	p.check(os.RemoveAll(p.path("rendered")))
	for name, content := range tree {
		p.write("rendered/"+name, content)
	}
}

// await polls until a condition holds or the process ends. An ended process
// stays a zombie until it is waited for.
func await(cmd *exec.Cmd, condition func() bool) {
	for !condition() {
		if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", cmd.Process.Pid)); strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func (p *project) isWriting() bool {
	temporary, _ := filepath.Glob(p.path("rendered/apps/a/*-tmp"))
	return len(temporary) > 0
}

func TestKilledRender(t *testing.T) {
	t.Parallel()
	p, before, after := pending(t)

	// The moments are drawn from how long a render and its writes take here.
	cmd, started := p.command("ensemblectl", "render"), time.Now()
	wait := p.start(cmd)
	await(cmd, p.isWriting)
	untilWriting := time.Since(started)
	wait()
	whole := time.Since(started)

	random, unfinished := rand.New(rand.NewPCG(1, 2)), 0
	// On a busy machine a kill may come late, so more follow until one meets the writes.
	for i := 0; i < *kills || unfinished == 0 && i < 10**kills; i++ {
		p.restore(before)
		cmd, span := p.command("ensemblectl", "render"), whole
		wait := p.start(cmd)
		if i%4 != 0 {
			await(cmd, p.isWriting)
			span = (whole - untilWriting) * time.Duration(i%4-1) / 2
		}
		time.Sleep(time.Duration(random.Int64N(int64(span) + 1)))
		p.check(cmd.Process.Kill())
		wait()

		got := p.rendered()
		for name, content := range got {
			if !strings.HasSuffix(name, ".ensemblectl-tmp") && (content == "" || content != before[name] && content != after[name]) {
				t.Fatalf("kill %d: %s is neither the old file nor the new one", i, name)
			}
		}
		if !maps.Equal(got, after) {
			p.expect(1, "render", "--check")
			if !maps.Equal(got, before) {
				unfinished++
			}
		}
		p.expect(0, "render")
		p.expectRendered(after)
	}
	if t.Logf("%d kills left a tree half written", unfinished); unfinished == 0 {
		t.Error("no kill came during the writes")
	}
}

func TestInterruptChangesAllOrNothing(t *testing.T) {
	t.Parallel()
	p, before, after := pending(t)
	for range 5 {
		p.restore(before)
		cmd := p.command("ensemblectl", "render")
		wait := p.start(cmd)
		await(cmd, p.isWriting)
		p.check(cmd.Process.Signal(os.Interrupt))
		if got := wait(); got.Status == 2 && strings.Contains(got.Stderr, "interrupted") {
			p.expectRendered(before)
		} else {
			p.expectRendered(after)
		}
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	t.Parallel()
	p, before, after := pending(t)
	got := p.start(p.command("sh", "-c", "ulimit -f 2 && exec ensemblectl render"))()
	if got.Status != 2 || !strings.Contains(got.Stderr, "cannot be written: file too large; no file was changed") {
		t.Fatalf("%+v", got)
	}
	p.expectRendered(before)
	p.expect(0, "render")
	p.expectRendered(after)
}

func workersOf(cmd *exec.Cmd) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", cmd.Process.Pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if line, _ := os.ReadFile("/proc/" + child + "/cmdline"); strings.Contains(string(line), "__worker") {
				pid, _ := strconv.Atoi(child)
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// startSlowRender returns once a worker has begun a build that takes a long time.
func startSlowRender(t *testing.T) (p *project, cmd *exec.Cmd, worker int, wait func() outcome) {
	t.Helper()
	files := settings(0, 1500, "value")
	files["ensemble.yaml"] = strings.Replace(oneCluster, "*", "a", 1)
	p = newProject(t, files)
	cmd = p.command("ensemblectl", "render")
	wait = p.start(cmd)
	await(cmd, func() bool { return len(workersOf(cmd)) > 0 })
	workers := workersOf(cmd)
	if len(workers) == 0 {
		t.Fatalf("no worker was seen: %+v", wait())
	}
	return p, cmd, workers[0], wait
}

func TestKilledWorker(t *testing.T) {
	t.Parallel()
	p, _, worker, wait := startSlowRender(t)
	p.check(syscall.Kill(worker, syscall.SIGKILL))
	if got := wait(); got.Status != 2 || !strings.Contains(got.Stderr, "apps/a: the build stopped, because its process ended (signal: killed)") {
		t.Errorf("%+v", got)
	}
	p.expectRendered(map[string]string{})
}

func TestWorkerEndsWithItsParent(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		p, cmd, worker, wait := startSlowRender(t)
		p.check(cmd.Process.Signal(signal))
		if got := wait(); signal == os.Interrupt && (got.Status != 2 || got.Stderr != "error: interrupted\n") {
			t.Errorf("%+v", got)
		}
		for patience := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", worker)); len(line) == 0 {
				break
			} else if time.Now().After(patience) {
				t.Fatalf("the worker outlived a parent that got %v", signal)
			}
		}
		p.expectRendered(map[string]string{})
	}
}

func TestConcurrentRendersTakeTurns(t *testing.T) {
	t.Parallel()
	p, _, after := pending(t)
	var waits []func() outcome
	for range 8 {
		waits = append(waits, p.start(p.command("ensemblectl", "render")))
	}
	writers := 0
	for _, wait := range waits {
		got := wait()
		if got.Status != 0 {
			t.Errorf("%+v", got)
		}
		writers += strings.Count(got.Stderr, "Wrote rendered/")
	}
	if writers != 1 {
		t.Errorf("%d runs wrote, want 1", writers)
	}
	p.expectRendered(after)
}
