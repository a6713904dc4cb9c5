package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Program is git or helm, run in a temporary directory within a client's
// limits. Whoever gives it a URL must first ask [Router.Allow].
type Program struct {
	Dir *os.Root // where it runs; empty at first
	Env []string

	name    string
	timeout time.Duration
	maxSize int64
}

// An ExitError says that a program failed.
type ExitError struct {
	Stderr string // may quote anything, so Error leaves it out
}

func (*ExitError) Error() string { return "the program failed" }

// Run returns what the program prints, or an [*ExitError].
func (p *Program) Run(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := withTimeout(ctx, p.timeout)
	defer cancel()
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &cappedBuffer{stop: stop}, &cappedBuffer{stop: stop}
	command := exec.CommandContext(ctx, p.name, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = p.Dir.Name(), p.Env, stdout, stderr
	command.WaitDelay = time.Second // a helper of the program may outlive it, and hold its pipes

	watcher.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(250 * time.Millisecond):
				p.checkSize(stop)
			}
		}
	})
	err := command.Run()
	p.checkSize(stop)
	_, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case failed:
		return nil, &ExitError{stderr.text.String()}
	case errors.Is(err, exec.ErrWaitDelay):
		return stdout.text.Bytes(), nil // it succeeded, and left something like an SSH master running
	}
	return stdout.text.Bytes(), err
}

func (p *Program) checkSize(stop context.CancelCauseFunc) {
	var size int64
	// Files come and go while the program runs, so errors mean nothing here.
	_ = filepath.WalkDir(p.Dir.Name(), func(_ string, file fs.DirEntry, _ error) error {
		if file != nil {
			if info, err := file.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	if size > p.maxSize {
		stop(fmt.Errorf("is larger than the limit of %d MiB", p.maxSize>>20))
	}
}

type cappedBuffer struct {
	text bytes.Buffer
	stop context.CancelCauseFunc
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > manifest.MaxFileSize {
		err := fmt.Errorf("prints more than the limit of %d MiB", manifest.MaxFileSize>>20)
		b.stop(err)
		return 0, err
	}
	return b.text.Write(data)
}
