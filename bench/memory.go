package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// peakMemory runs a command and returns the most memory that it and its
// descendants held. It needs Linux's /proc, and gives 0 without it.
func peakMemory(cmd *exec.Cmd) (int64, error) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	var peak int64
	for {
		peak = max(peak, treeMemory(strconv.Itoa(cmd.Process.Pid)))
		select {
		case err := <-done:
			if err != nil {
				return peak, fmt.Errorf("%s: %w\n%s", cmd, err, &output)
			}
			return peak, nil
		case <-time.After(time.Millisecond):
		}
	}
}

// treeMemory sums the high-water marks of a process and its living descendants.
// So a spike between two samples counts, and shared pages count once for each.
func treeMemory(pid string) int64 {
	// A process that has just ended has no files, and holds no memory.
	status, _ := os.ReadFile(filepath.Join("/proc", pid, "status"))
	var kibibytes int64
	if _, rest, found := bytes.Cut(status, []byte("VmHWM:")); found {
		_, _ = fmt.Sscan(string(rest), &kibibytes)
	}
	total := kibibytes << 10
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			// Until a child has started its own program, it shows its parent's memory.
			if !bytes.Equal(commandLine(child), commandLine(pid)) {
				total += treeMemory(child)
			}
		}
	}
	return total
}

func commandLine(pid string) []byte {
	line, _ := os.ReadFile(filepath.Join("/proc", pid, "cmdline"))
	return line
}
