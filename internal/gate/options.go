package gate

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
)

// Options say what to check. The zero value is every overlay declared for the
// current directory.
type Options struct {
	Dir       string   // where the command runs
	Paths     []string // relative to Dir
	Cluster   string
	Distro    string // of what no cluster claims
	Namespace string // where the named overlays' objects land, if the controller has said
	Base      string
	Staged    bool
	Strict    bool
	NoCache   bool
	Check     bool // for Render: compare, and write nothing
	Prune     bool // for Render
	Committed bool // for Print: the controller will write the output into Git

	FallbackRoot string            // the root if there is neither ensemble.yaml nor Git
	Edits        map[string][]byte // root-relative files laid over the sources
	// KeepChangeRules makes warnings of the rules about changes that ensemble.yaml switches off.
	KeepChangeRules bool
	Stdin           io.Reader // read for the path "-"
	Progress        func(built, total int)
}

// Root finds the project that the options are about.
func (o Options) Root() (project.Root, error) {
	return project.FindRoot(project.Start{Dir: o.Dir, Paths: o.Paths, Cluster: o.Cluster, Staged: o.Staged, FallbackRoot: o.FallbackRoot})
}

// Open opens that project. how holds what the options do not say.
func (o Options) Open(ctx context.Context, how project.Options) (*project.Project, error) {
	root, err := o.Root()
	if err != nil {
		return nil, err
	}
	if root.GitTop == "" && (o.Staged || o.Base != "") {
		return nil, errors.New("--staged and --base need a Git repository, and this directory is in none")
	}
	how.Staged, how.Edits, how.NoCache, how.Progress = o.Staged, o.Edits, o.NoCache, o.Progress
	return project.Open(ctx, root, how)
}

// complete adds the options to what a command asks for.
func (o Options) complete(request selection.Request, root project.Root) selection.Request {
	request.Cluster, request.Distro, request.Namespace = o.Cluster, o.Distro, o.Namespace
	for _, arg := range o.Paths {
		path := selection.Path{Arg: arg, Absolute: root.Absolute(arg)}
		if arg != "-" {
			path.Name, _ = root.Relative(path.Absolute)
		}
		request.Paths = append(request.Paths, path)
	}
	return request
}

// readStdin lets Ctrl-C end the wait for standard input.
func (o Options) readStdin(ctx context.Context) ([]byte, error) {
	if !slices.Contains(o.Paths, "-") {
		return nil, nil
	}
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = source.ReadAll(load.Stdin, o.Stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return content, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
