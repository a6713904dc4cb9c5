package gitfs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A submodule is one that the index records.
type submodule struct {
	name, commit string
	repo         *Repo // nil if it is not checked out
}

// openSubmodule drops what a hook's environment says of the outer repository.
func openSubmodule(r *Repo, name string) *Repo {
	return newRepo(filepath.Join(r.dir, name), slices.DeleteFunc(slices.Clone(r.env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	}))
}

func listSubmodules(ctx context.Context, r *Repo) ([]submodule, error) {
	records, err := r.records(ctx, "", "ls-files", "--stage", "-z")
	var all []submodule
	for _, record := range records {
		about, ok := strings.CutPrefix(record, submoduleMode+" ")
		if !ok {
			continue
		}
		var s submodule
		about, s.name, _ = strings.Cut(about, "\t")
		s.commit, _, _ = strings.Cut(about, " ")
		if _, err := os.Lstat(filepath.Join(r.dir, s.name, ".git")); err == nil {
			s.repo = openSubmodule(r, s.name)
		}
		all = append(all, s)
	}
	return all, err
}

// AbsentSubmodules lists the submodules, at any depth, that look empty although
// they are not: those that are not checked out, and with staged also those that
// lack the staged commit.
func AbsentSubmodules(ctx context.Context, r *Repo, staged bool) (absent []string, err error) {
	all, err := listSubmodules(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		var isAbsent bool
		if s.repo == nil {
			files, _ := os.ReadDir(filepath.Join(r.dir, s.name)) // an export may hold the files without Git
			isAbsent = staged || len(files) == 0
		} else if staged {
			isAbsent = (&history{ctx: ctx, repo: s.repo}).resolve(s.commit) == ""
		}
		if isAbsent {
			absent = append(absent, s.name)
		} else if s.repo != nil {
			nested, err := AbsentSubmodules(ctx, s.repo, staged)
			if err != nil {
				return nil, err
			}
			for _, name := range nested {
				absent = append(absent, s.name+"/"+name)
			}
		}
	}
	return absent, nil
}
