package gitfs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// FilesOutside returns the text of each file of a name that lies outside the directory prefix,
// both from the top of the repository. It reads a commit, else the index if staged, else the work tree.
func FilesOutside(ctx context.Context, r *Repo, prefix, name, commit string, staged bool) (map[string]string, error) {
	searches := [][]string{nil, {"--untracked"}} // the second passes over tracked files that an ignore rule matches
	if commit != "" {
		searches = [][]string{{commit}}
	} else if staged {
		searches = [][]string{{"--cached"}}
	}
	grep := []string{"grep", "-z", "--text", "--full-name", "--no-line-number", "--no-column", "--no-color", "--no-recurse-submodules", "-e", ""}
	files := map[string]string{}
	for _, where := range searches {
		out, err := r.run(ctx, "", slices.Concat(grep, where, []string{"--", ":(top,glob)**/" + name})...)
		if err != nil && !errors.Is(err, errNo) {
			return nil, err
		}
		lines := map[string][]string{}
		for line := range strings.Lines(out) {
			file, text, _ := strings.Cut(strings.TrimPrefix(line, commit+":"), "\x00")
			lines[file] = append(lines[file], text)
		}
		for file, text := range lines {
			files[file] = strings.Join(text, "")
		}
	}
	maps.DeleteFunc(files, func(file, _ string) bool { return strings.HasPrefix(file, prefix) })
	return files, nil
}
