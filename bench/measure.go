package main

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A job is one thing to time: a command of ours, or the peer.
type job struct {
	name    string
	prepare func(context.Context) error // before each run, untimed
	command func(context.Context) *exec.Cmd
	peer    func(context.Context) (cpu time.Duration, err error)
	allow   func(error) error // drops the failures that do not count; may be nil
	cpu     bool              // CPU time counts, not wall time
	verify  func() error      // after each run, untimed; may be nil
	maxRuns int               // 0 for no limit

	times []time.Duration
	peak  int64 // bytes; 0 where the system does not tell
}

// measure runs the rows' jobs in turn, so that a slow spell of the machine hits
// both sides. Each command of ours first has a run in which its memory is
// watched; that run is not timed, since watching takes a share of the CPU.
func measure(ctx context.Context, rows []row, runs int) error {
	var jobs []*job
	for _, r := range rows {
		for _, j := range []*job{r.base, r.subject} {
			if !slices.Contains(jobs, j) {
				jobs = append(jobs, j)
			}
		}
	}
	for round := range runs + 1 {
		for _, j := range jobs {
			if round == 0 && j.peer != nil || j.maxRuns > 0 && round > j.maxRuns {
				continue
			}
			if err := j.run(ctx, round); err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
		}
	}
	return nil
}

func (j *job) run(ctx context.Context, round int) (err error) {
	if err := j.prepare(ctx); err != nil {
		return err
	}
	allow := j.allow
	if allow == nil {
		allow = allowNothing
	}
	if round == 0 {
		j.peak, err = peakMemory(j.command(ctx))
		return allow(err)
	}
	start := time.Now()
	var took time.Duration
	if j.peer != nil {
		took, err = j.peer(ctx)
	} else {
		cmd := j.command(ctx)
		err = allow(finish(cmd))
		took = cpuTime(cmd)
	}
	if !j.cpu {
		took = time.Since(start)
	}
	if err != nil {
		return err
	}
	j.times = append(j.times, took)
	log.Printf("run %d: %-22s %s", round, j.name, seconds(took))
	if j.verify == nil {
		return nil
	}
	return j.verify()
}

func (j *job) median() time.Duration {
	sorted := slices.Sorted(slices.Values(j.times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f s", d.Seconds()) }

// format gives the table, and whether every row met its target.
func format(rows []row) (table string, met bool) {
	lines := []string{"| | Work | ensemblectl | Against | Ratio | Target | Peak memory | Result |", "|---|---|---|---|---|---|---|---|"}
	met = true
	for _, r := range rows {
		ratio, target, result := r.judge()
		met = met && result == "met"
		memory := "unknown"
		if r.subject.peak > 0 {
			memory = fmt.Sprintf("%d MiB", r.subject.peak>>20)
		}
		cells := []string{r.number, r.work, seconds(r.subject.median()), seconds(r.base.median()), ratio, target, memory, result}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n", met
}

func (r row) judge() (ratio, target, result string) {
	factor := r.subject.median().Seconds() / r.base.median().Seconds()
	ratio, target = fmt.Sprintf("%.1f× the time", factor), fmt.Sprintf("at most %g×", r.growth)
	fast := factor <= r.growth
	if r.speedUp > 0 {
		ratio, target = fmt.Sprintf("%.1f× the peer", 1/factor), fmt.Sprintf("%g×", r.speedUp)
		fast = 1/factor >= r.speedUp
	}
	if r.memoryLimit > 0 {
		target += fmt.Sprintf(", under %d MiB", r.memoryLimit>>20)
	}
	switch {
	case !fast, r.memoryLimit > 0 && r.subject.peak >= r.memoryLimit:
		return ratio, target, "missed"
	case r.memoryLimit > 0 && r.subject.peak == 0:
		return ratio, target, "memory not measured"
	}
	return ratio, target, "met"
}
