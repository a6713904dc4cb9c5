package argocd

import (
	"os"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// An application is an Application that is being read.
type application struct {
	owner.Object
	Spec
	repository owner.Repository
	target     owner.Sight // the cluster that it deploys to
}

// A part is what one source deploys.
type part struct {
	recipes   []recipe.Recipe
	gaps      []inventory.Obstacle // what the recipes leave unseen
	outputs   []func(folder, file string) bool
	uncertain bool
	native    *Source // with its overrides, if Argo CD itself builds it from a directory
}

// Application is the [owner.Reader] of an Application.
func Application(object owner.Object, sight owner.Sight) owner.Plan {
	spec, err := ReadSpec(object.Object)
	if err != nil {
		return owner.Blocked(Refused(owner.Field("spec"), "%v", err).Obstacle)
	}
	if len(spec.Sources) == 0 {
		return owner.Blocked(Refused(owner.Field("spec"), "it has no source").Obstacle)
	}
	app := application{Object: object, Spec: spec, repository: sight.Repository()}
	plan := owner.Plan{Namespace: spec.Destination.Namespace, Keep: applied(spec.Destination.Namespace), Persists: true}
	if plan.Cluster, err = spec.Destination.cluster(sight); err != nil {
		Record(&plan, err)
	} else {
		app.target = sight.On(plan.Cluster)
	}
	plan.Unsettled, plan.Uncertain = UnknownVariables(object, quote(spec.Sources))
	plan.Aliases = spec.Destination.aliases(sight, app.target)
	native := map[int]*Source{} // by recipe
	for _, source := range spec.Sources {
		built, err := app.read(source)
		Record(&plan, err)
		native[len(plan.Recipes)] = built.native
		plan.Recipes, plan.Obstacles = append(plan.Recipes, built.recipes...), append(plan.Obstacles, built.gaps...)
		plan.Uncertain, plan.Outputs = plan.Uncertain || built.uncertain, append(plan.Outputs, built.outputs...)
	}
	plan.Vet = func(recipe int, built owner.Built) []inventory.Obstacle {
		if native[recipe] == nil {
			return nil
		}
		return app.vet(*native[recipe], built, sight)
	}
	return plan
}

// read returns what a source deploys. With no target, it only checks the source's path.
func (app application) read(source Source) (part, error) {
	switch {
	case isPlaceholder(source.RepoURL + source.TargetRevision + source.Path + source.Chart):
		return part{}, Unseen("", "its source holds a placeholder, which is filled in only when it is applied")
	case source.RepoURL == "":
		return part{}, Refused(source.Field, "its source has no repoURL")
	case source.Chart != "" && app.target != nil:
		return app.repositoryChart(source)
	case source.Chart != "", source.Path == "" && source.Ref != "" && !fetch.IsOCI(source.RepoURL):
		return part{}, nil
	case source.Path == "":
		return part{}, Refused(source.Field, `its source has no path or chart; write "." for the top of the repository`)
	case app.target == nil && !app.repository.Is(source.RepoURL):
		return part{}, nil
	}
	dir, err := openDirectory(app.repository, source)
	if err != nil || app.target == nil {
		return part{}, err
	}
	if source.Tools, err = dir.override(source, app.Name); err != nil {
		return part{}, err
	}
	switch chosen, err := dir.tool(source); {
	case err != nil:
		return part{}, err
	case chosen == helmTool:
		return app.directoryChart(source, dir)
	case chosen == kustomizeTool:
		return app.kustomize(source, dir)
	case chosen == pluginTool:
		return dir.throughPlugin(source)
	}
	return dir.plainFiles(source), nil
}

// UnknownVariables reports whether part of an owner holds a variable that its own owner may fill in,
// with a value that is not known, and whether one is a whole value.
func UnknownVariables(object owner.Object, part string) (some, whole bool) {
	part = strings.ReplaceAll(part, "${ARGOCD_", "")
	some = (object.Unsettled || object.Uncertain) && strings.Contains(part, "${")
	return some, some && owner.HasWholeVariable(part)
}

// isPlaceholder finds the variables of envsubst and of argocd-vault-plugin.
func isPlaceholder(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "<path:")
}

// fixedCommit is the commit in build variables. The real one is not known before
// a change is merged, and would make every object that holds it differ.
const fixedCommit = "abcdef0123456789abcdef0123456789abcdef01"

// expand fills in the build variables; any other is empty (newEnv in reposerver/repository/repository.go).
func (app application) expand(source Source, text string) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   app.Name,
			"ARGOCD_APP_NAMESPACE":              app.Destination.Namespace,
			"ARGOCD_APP_PROJECT_NAME":           app.Project,
			"ARGOCD_APP_REVISION":               fixedCommit,
			"ARGOCD_APP_REVISION_SHORT":         fixedCommit[:7],
			"ARGOCD_APP_REVISION_SHORT_8":       fixedCommit[:8],
			"ARGOCD_APP_SOURCE_REPO_URL":        source.RepoURL,
			"ARGOCD_APP_SOURCE_PATH":            source.Path,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
		}[name]
	})
}
