package gitfs

import (
	"context"
	"slices"
)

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
