package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

// start completes a command's options. Call the function that it returns
// before printing anything, to clear the progress line.
func (a *app) start(opts *gate.Options, paths []string) (done func()) {
	opts.Dir, opts.Paths, opts.Stdin = a.dir, paths, a.stdin
	if !isTerminal(a.stderr) || slices.Contains(paths, "-") { // it would draw over what is being typed
		return func() {}
	}
	p := startProgress(a.stderr)
	opts.Progress = p.update
	return p.stop
}

// printReport writes a report, and returns errFailed if the run failed. Text is
// for people and goes to stderr; the other formats are the command's output.
func (a *app) printReport(result *report.Report, format string, opts gate.Options) error {
	if format == "text" {
		return a.printReportTo(a.stderr, result, format, opts)
	}
	return a.printReportTo(a.stdout, result, format, opts)
}

func (a *app) printReportTo(w io.Writer, result *report.Report, format string, opts gate.Options) error {
	if err := report.Write(w, result, format, a.style(w, opts)); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return verdict(result)
}

func verdict(result *report.Report) error {
	if result.Failed() {
		return errFailed
	}
	return nil
}

func (a *app) style(w io.Writer, opts gate.Options) report.Style {
	style := report.Style{
		Color:      isTerminal(w) && os.Getenv("NO_COLOR") == "",
		Program:    a.program,
		Version:    programVersion(),
		RenderArgs: renderArgs(opts),
	}
	if root, err := opts.Root(); err == nil {
		// Paths are opened, and commands pasted, where the user stands, whatever -C says.
		if here, err := project.FindRoot(project.Start{}); err == nil {
			root.Working = here.Working
		}
		if shown := root.Shown("."); shown != "." {
			style.Root = shown + "/"
		}
	}
	return style
}

// renderArgs makes a suggested `render` select what this run selected.
func renderArgs(opts gate.Options) (args []string) {
	for _, flag := range [][2]string{{"-C", opts.Dir}, {"--cluster", opts.Cluster}, {"--distro", opts.Distro}, {"--base", opts.Base}} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	if opts.Staged {
		args = append(args, "--staged")
	}
	if opts.Prune {
		args = append(args, "--prune")
	}
	if slices.ContainsFunc(opts.Paths, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		args = append(args, "--")
	}
	return append(args, opts.Paths...)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
