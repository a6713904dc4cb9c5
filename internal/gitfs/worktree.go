package gitfs

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Tracked returns the set of files in the index, and in those of its submodules.
func (r *Repo) Tracked(ctx context.Context) (map[string]bool, error) {
	records, err := r.records(ctx, "", "ls-files", "--recurse-submodules", "-z")
	tracked := make(map[string]bool, len(records))
	for _, name := range records {
		tracked[name] = true
	}
	return tracked, err
}

// AllIgnored lists the untracked files that an ignore rule matches. A directory stands for all below it.
func (r *Repo) AllIgnored(ctx context.Context) ([]string, error) {
	names, err := r.records(ctx, "", "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/")
	}
	return names, err
}

// NotCheckedOut returns a file in one of the directories that a sparse checkout leaves out, or "".
func (r *Repo) NotCheckedOut(ctx context.Context, dirs []string) (string, error) {
	records, err := r.records(ctx, "", "ls-files", "-t", "-z")
	for _, record := range records {
		name, skipped := strings.CutPrefix(record, "S ")
		if skipped && slices.Contains(dirs, path.Dir(name)) {
			return name, nil
		}
	}
	return "", err
}

// MovedFrom finds the one file of a name that a commit has and that is gone now.
// It returns that file's directory, for [Repo.Commit], or "".
func (r *Repo) MovedFrom(ctx context.Context, commit, name string, staged bool) (string, error) {
	args := []string{"diff-index", "--name-only", "--diff-filter=D", "-z"}
	if staged {
		args = append(args, "--cached")
	}
	gone, err := r.records(ctx, "", append(args, commit, "--", ":(top,glob)**/"+name)...)
	if len(gone) != 1 {
		return "", err
	}
	return commit + ":" + strings.TrimSuffix(gone[0], name), nil
}

// Ignored returns, for each of the paths that an ignore rule matches, where
// that rule stands. Leave tracked files out: no rule applies to them.
func (r *Repo) Ignored(ctx context.Context, paths []string) (map[string]string, error) {
	ignored := map[string]string{}
	if len(paths) == 0 {
		return ignored, nil
	}
	// The "./" keeps a name that starts with a colon from being read as pathspec magic.
	stdin := "./" + strings.Join(paths, "\x00./") + "\x00"
	records, err := r.records(ctx, stdin, "check-ignore", "--no-index", "--verbose", "--stdin", "-z")
	if err != nil && !errors.Is(err, errNo) {
		return nil, err
	}
	for ; len(records) >= 4; records = records[4:] {
		file, line, pattern, path := records[0], records[1], records[2], records[3]
		if !strings.HasPrefix(pattern, "!") {
			ignored[strings.TrimPrefix(path, "./")] = file + ":" + line
		}
	}
	return ignored, nil
}

// StoredWithLF returns the files that have CRLF on disk only because Git
// converts line ends, by core.autocrlf or by an attribute. Each submodule has
// settings of its own.
func (r *Repo) StoredWithLF(ctx context.Context) (map[string]bool, error) {
	setting, err := r.line(ctx, "config", "core.autocrlf")
	if err == nil && !strings.EqualFold(setting, "input") {
		setting, err = r.line(ctx, "config", "--bool", "core.autocrlf")
	}
	if err != nil {
		return nil, err
	}
	records, err := r.records(ctx, "", "ls-files", "--eol", "--cached", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, err
	}
	converted := map[string]bool{}
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		states, attribute, _ := strings.Cut(about, "attr/")
		attribute = strings.TrimSpace(attribute)
		isText := strings.HasPrefix(attribute, "text") || attribute == "" && (setting == "true" || strings.EqualFold(setting, "input"))
		keepsCR := strings.HasPrefix(states, "i/crlf") || strings.HasPrefix(states, "i/mixed") || strings.Contains(states, "/-text")
		if isText && !keepsCR {
			converted[name] = true
		}
	}
	submodules, err := listSubmodules(ctx, r)
	for _, s := range submodules {
		if s.repo == nil {
			continue
		}
		nested, err := s.repo.StoredWithLF(ctx)
		if err != nil {
			return nil, err
		}
		for name := range nested {
			converted[s.name+"/"+name] = true
		}
	}
	return converted, err
}

// Committable lists the files in the index and, unless staged, those that
// `git add` would put there. Some of the former may be gone from the disk.
func (r *Repo) Committable(ctx context.Context, staged bool) ([]string, error) {
	args := []string{"ls-files", "--cached", "-z"}
	if !staged {
		args = append(args, "--others", "--exclude-standard")
	}
	names, err := r.records(ctx, "", args...)
	slices.Sort(names)
	return slices.Compact(names), err
}

// Filters returns, for each of the paths that Git stores through a content
// filter, that filter's name, whether or not this clone has set it up.
func (r *Repo) Filters(ctx context.Context, paths []string) (map[string]string, error) {
	filters := map[string]string{}
	var stdin strings.Builder
	// In order, Git reads each directory's attributes once.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if fs.ValidPath(name) { // Git refuses a path outside the repository
			stdin.WriteString(name + "\x00")
		}
	}
	if stdin.Len() == 0 {
		return filters, nil
	}
	records, err := r.records(ctx, stdin.String(), "check-attr", "--stdin", "-z", "filter")
	for ; len(records) >= 3; records = records[3:] {
		if name, filter := records[0], records[2]; filter != "unspecified" && filter != "unset" && filter != "set" {
			filters[name] = filter
		}
	}
	return filters, err
}
