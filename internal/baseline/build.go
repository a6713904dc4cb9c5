package baseline

import (
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/project"
)

// maxLookBack is how many commits before the base are searched for a build that worked.
const maxLookBack = 10

// A NoBuildError says that what an overlay has deployed is unknown.
type NoBuildError struct {
	Overlay string
}

func (e *NoBuildError) Error() string {
	return fmt.Sprintf("%s: does not build in the baseline, nor in the %d commits before it", e.Overlay, maxLookBack)
}

// LastGoodBuild builds an overlay from the baseline's sources. A controller
// applies nothing from a commit that does not build, so then an earlier one is live.
func (b *Baseline) LastGoodBuild(ctx context.Context, overlay string) (*project.Build, error) {
	built, err := b.Build(ctx, overlay)
	if !project.DoesNotBuild(err) {
		return built, inBaseline(err)
	}
	p := b.history.project
	for _, submodule := range b.Lacking {
		if info, err := p.Today.Files.Stat(submodule); err == nil && info.IsDir() && !slices.Contains(p.AbsentSubmodules, submodule) {
			return nil, lackingError(submodule) // the controller has that commit, so the build may well have worked
		}
	}
	commits, err := p.Repo.FirstParents(ctx, b.base, maxLookBack)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		earlier, err := b.history.open(ctx, commit)
		if err != nil {
			return nil, err
		}
		if !earlier.IsOverlay(overlay) {
			break
		}
		if built, err := earlier.Build(ctx, overlay); !project.DoesNotBuild(err) {
			return built, inBaseline(err)
		}
	}
	return nil, &NoBuildError{overlay}
}

func inBaseline(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("in the baseline, %w\nWhat is deployed is unknown until that builds: run the command again, or name another commit with --base", err)
}
