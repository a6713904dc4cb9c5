package fix

import "github.com/ensemblectl/ensemblectl/internal/edit"

// An Edit is the new content of one kustomization.
type Edit struct {
	File          string // relative to the root, with no symbolic link in it
	Before, After []byte

	entries []edit.Entry
	hidden  bool // Git encrypts or ignores the file
}

// Write saves the edits.
func (r *Result) Write() error {
	changes := make([]edit.Change, len(r.Edits))
	for i, e := range r.Edits {
		changes[i] = edit.Change{File: e.File, Before: e.Before, After: e.After}
	}
	return edit.Save(r.root, changes)
}
