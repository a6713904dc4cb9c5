package flux

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A generator is an ArtifactGenerator, which makes ExternalArtifacts out of other sources.
type generator struct {
	object  owner.Object
	Sources []struct {
		Alias string
		reference
	}
	PathPattern string
	Artifacts   []struct {
		Name string
		Copy []copyRule
	}
}

type copyRule struct {
	From, To, Strategy string
	Exclude            []string
}

// findGenerated starts the recipe of a Kustomization whose source is an ExternalArtifact.
func findGenerated(object owner.Object, spec kustomizationSpec, sight owner.Sight) (recipe.Recipe, *inventory.Obstacle) {
	namespace := cmp.Or(spec.SourceRef.Namespace, object.LandsIn)
	for _, found := range sight.List("source.extensions.fluxcd.io", "ArtifactGenerator") {
		if found.LandsIn != namespace {
			continue
		}
		g := specOf[generator](found.Object)
		g.object = found
		if rules := g.rulesOf(spec.SourceRef.Name, sight); len(rules) > 0 {
			return g.recipe(rules, spec.Path, sight)
		}
	}
	return recipe.Recipe{}, new(owner.Unseen("add its ArtifactGenerator to the cluster's bootstrap or context",
		"nothing in sight makes its source ExternalArtifact %s/%s", namespace, spec.SourceRef.Name))
}

// rulesOf returns the rules of one artifact, if the generator makes it.
func (g generator) rulesOf(name string, sight owner.Sight) []copyRule {
	for _, captured := range g.captures(sight) {
		inPath := strings.NewReplacer(captured...)
		for i := 1; i < len(captured); i += 2 {
			captured[i] = strings.ToLower(captured[i])
		}
		for _, made := range g.Artifacts {
			if strings.NewReplacer(captured...).Replace(made.Name) != name {
				continue
			}
			rules := slices.Clone(made.Copy)
			for i, rule := range rules {
				rules[i].From, rules[i].To = inPath.Replace(rule.From), inPath.Replace(rule.To)
			}
			return rules
		}
	}
	return nil
}

var (
	capture       = lazyregexp.New(`\{\w+\}`)
	globCharacter = lazyregexp.New(`[*?[\\]`)
)

// captures gives, for each directory of this repository that pathPattern matches, each
// placeholder and its text (artifactgenerator_pathpattern.go in fluxcd/source-watcher).
func (g generator) captures(sight owner.Sight) (all [][]string) {
	if g.PathPattern == "" {
		return [][]string{nil}
	}
	alias, pattern, _ := strings.Cut(g.PathPattern, "/")
	at, _, obstacle := g.locate(alias, pattern, sight)
	if obstacle != nil || !at.IsLocalDirectory() {
		return nil
	}
	literals := capture().Split(at.Path, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	matcher, err := regexp.Compile("^" + strings.Join(literals, "([^/]+)") + "$")
	if err != nil {
		return nil
	}
	files := sight.Repository().Files
	dirs, _ := fs.Glob(files, capture().ReplaceAllString(globCharacter().ReplaceAllString(at.Path, `\$0`), "*")) // the pattern is escaped
	for _, dir := range dirs {
		texts := matcher.FindStringSubmatch(dir)
		if info, err := fs.Stat(files, dir); err != nil || !info.IsDir() || texts == nil {
			continue
		}
		var pairs []string
		for i, placeholder := range capture().FindAllString(at.Path, -1) {
			pairs = append(pairs, placeholder, texts[i+1])
		}
		all = append(all, pairs)
	}
	return all
}

// locate finds a path in the source that an alias, such as "@repo", stands for.
func (g generator) locate(alias, name string, sight owner.Sight) (recipe.Recipe, artifact.Spec, *inventory.Obstacle) {
	for _, listed := range g.Sources {
		if "@"+listed.Alias != alias {
			continue
		}
		from, obstacle := findSource(g.object, listed.reference, sight)
		if obstacle != nil {
			return recipe.Recipe{}, artifact.Spec{}, obstacle
		}
		at, obstacle := sight.Repository().Locate(from, name)
		return at, packingOf(g.object, listed.reference, sight), obstacle
	}
	return recipe.Recipe{}, artifact.Spec{}, failed(owner.Field("spec", "sourceRef"), "%s has no source %s", g.object.ID, alias)
}

// recipe returns the build of a directory in the artifact that some rules make.
func (g generator) recipe(rules []copyRule, dir string, sight owner.Sight) (build recipe.Recipe, _ *inventory.Obstacle) {
	first, _, _ := strings.Cut(rules[0].From, "/")
	var copies []artifact.Copy
	for _, rule := range rules {
		alias, from, _ := strings.Cut(rule.From, "/")
		at, packing, obstacle := g.locate(alias, from, sight)
		switch obstacle = cmp.Or(unknownVariable(rule.From, rule.To), obstacle); {
		case obstacle != nil:
			return build, obstacle
		case alias != first:
			return build, new(owner.Unseen("", "%s makes its source out of several others", g.object.ID))
		case rule.Strategy == "Extract":
			return build, new(owner.Unseen("", "%s makes its source out of an archive", g.object.ID))
		}
		build, build.Artifact = at, packing
		copies = append(copies, artifact.Copy{From: from, To: strings.TrimPrefix(rule.To, "@artifact/"), Exclude: rule.Exclude, Merge: rule.Strategy == "Merge"})
	}
	build.Artifact.Copies, build.Artifact.Path = copies, owner.FromTop(dir)
	if build.Path = "@artifact/" + build.Artifact.Path; build.Source.URL == "" {
		build.Artifact.Prefix = sight.Repository().Prefix
	}
	if !build.IsLocalDirectory() {
		return build, nil
	}
	return inRepository(build, sight.Repository())
}

// inRepository gives a generated directory the path that it is copied from, so that an overlay is known as one.
func inRepository(build recipe.Recipe, repository owner.Repository) (recipe.Recipe, *inventory.Obstacle) {
	unwritten := map[string][]byte{}
	for folder := range repository.Folders {
		if _, err := fs.Stat(repository.Files, folder); folder != "" && err != nil {
			unwritten[folder+"/output"] = nil
		}
	}
	made, err := artifact.Open(source.FS{Store: source.Edit(source.Confine(repository.Files).Store, unwritten)}, build.Artifact)
	if err != nil || made.Foreign() != "" {
		return build, nil // the build says why
	}
	if _, err := made.Files.Stat(build.Artifact.Path); errors.Is(err, fs.ErrNotExist) {
		message := fmt.Sprintf("the path %s is not in the artifact that its ArtifactGenerator makes", build.Artifact.Path)
		return build, &inventory.Obstacle{Kind: inventory.MissingPath, Path: pathField, Message: message}
	}
	build.Path = cmp.Or(made.SourceOf(build.Artifact.Path), build.Path)
	return build, nil
}
