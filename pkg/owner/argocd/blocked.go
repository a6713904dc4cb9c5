package argocd

import (
	"errors"
	"fmt"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// A Blocked is an obstacle that is passed up as an error.
type Blocked struct{ inventory.Obstacle }

func (b *Blocked) Error() string { return b.Message }

// Refused says why Argo CD could not build an owner.
func Refused(field manifest.Path, format string, args ...any) *Blocked {
	return &Blocked{inventory.Obstacle{Kind: inventory.BuildFailed, Path: field, Message: fmt.Sprintf(format, args...)}}
}

// Unseen says why manifests cannot be seen, and what would show them.
func Unseen(help, format string, args ...any) *Blocked {
	return &Blocked{owner.Unseen(help, format, args...)}
}

// Record notes in a plan why some of it is missing.
func Record(plan *owner.Plan, err error) {
	if blocked, ok := errors.AsType[*Blocked](err); ok {
		plan.Obstacles = append(plan.Obstacles, blocked.Obstacle)
	} else if plan.Err == nil {
		plan.Err = err
	}
}
