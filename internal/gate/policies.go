package gate

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Rules lists the built-in rules and the project's own, with the level that
// ensemble.yaml gives each.
func Rules(ctx context.Context, opts Options) ([]check.Rule, error) {
	r := newRun(opts, printing) // which needs no Git
	defer r.close()
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	for i, rule := range r.report.Rules {
		if level := r.config.Level(rule.ID); level != "" {
			r.report.Rules[i].Level = level
		}
	}
	return r.report.Rules, nil
}

// Test runs the Rego tests among the project's policies.
func Test(ctx context.Context, opts Options) ([]lint.TestResult, error) {
	r := newRun(opts, printing)
	defer r.close()
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	if len(r.policies) == 0 {
		return nil, fmt.Errorf("nothing to test: no policies are declared; list their directory under `policies:` in %s", config.File)
	}
	return r.pool.Test(ctx, r.policies)
}

// readPolicies reads the Rego files that the patterns name or hold.
func readPolicies(fsys fs.FS, patterns []config.Pattern) (modules []lint.Module, err error) {
	var names []string
	for _, pattern := range patterns {
		matches, err := pattern.Expand(fsys)
		if err != nil {
			return nil, err
		}
		before := len(names)
		for _, match := range matches {
			if names, err = appendRegoFiles(names, fsys, match, 0); err != nil {
				return nil, err
			}
		}
		if len(names) == before {
			return nil, config.Errorf(pattern.Line, "%q holds no .rego file; correct the entry, or remove it", pattern.Path)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		data, err := fs.ReadFile(fsys, name)
		if err == nil {
			data, err = manifest.Text(data)
		}
		if err != nil {
			return nil, err
		}
		modules = append(modules, lint.Module{File: name, Source: string(data)})
	}
	return modules, nil
}

// appendRegoFiles follows links to directories, so that no policy behind one is passed over.
func appendRegoFiles(names []string, fsys fs.FS, top string, links int) ([]string, error) {
	const maxLinks = 4
	err := fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case path.Ext(name) == ".rego":
			names = append(names, name)
		case entry.Type() == fs.ModeSymlink && links == maxLinks:
			return fmt.Errorf("%s: too many symbolic links; check for a loop", name)
		case entry.Type() == fs.ModeSymlink:
			names, err = appendRegoFiles(names, fsys, name, links+1)
		}
		return err
	})
	return names, err
}
