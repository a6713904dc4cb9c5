package baseline

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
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
func (b *Baseline) LastGoodBuild(ctx context.Context, how recipe.Recipe) (*project.Build, error) {
	built, err := b.BuildRecipe(ctx, how)
	if !project.DoesNotBuild(err) {
		return built, inBaseline(err)
	}
	p := b.history.project
	for _, submodule := range b.Lacking {
		if info, err := p.Today.Files.Stat(submodule); err == nil && info.IsDir() && !slices.Contains(p.AbsentSubmodules, submodule) {
			return nil, lackingError(submodule) // the controller has that commit, so the build may well have worked
		}
	}
	for earlier, err := range b.Earlier(ctx) {
		if err != nil {
			return nil, err
		}
		if _, err := earlier.Files.Stat(how.Path); err != nil {
			break
		}
		if built, err := earlier.BuildRecipe(ctx, how); !project.DoesNotBuild(err) {
			return built, inBaseline(err)
		}
	}
	return nil, &NoBuildError{how.Name()}
}

// Earlier yields the few commits before the baseline, the newest first.
func (b *Baseline) Earlier(ctx context.Context) iter.Seq2[*Baseline, error] {
	return func(yield func(*Baseline, error) bool) {
		if b.history == nil {
			return
		}
		commits, err := b.history.project.Repo.FirstParents(ctx, b.base, maxLookBack)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, commit := range commits {
			if !yield(b.history.open(ctx, commit)) {
				return
			}
		}
	}
}

func inBaseline(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("in the baseline, %w\nWhat is deployed is unknown until that builds: run the command again, or name another commit with --base", err)
}
