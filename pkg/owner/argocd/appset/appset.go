// Package appset gives the Applications that an Argo CD ApplicationSet generates.
//
// It mirrors Argo CD's controller. Comments cite its source by its path below
// applicationset/ in argoproj/argo-cd. Templates and parameters have no fixed
// shape, so they stay decoded JSON.
package appset

import (
	"encoding/json"
	"errors"
	"slices"

	"dario.cat/mergo"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// A mapping is a JSON object: a template, a generator, or one Application's parameters.
type mapping = map[string]any

type spec struct {
	Generators        []json.RawMessage `json:"generators"`
	Template          json.RawMessage   `json:"template"`
	TemplatePatch     string            `json:"templatePatch"`
	GoTemplate        bool              `json:"goTemplate"`
	GoTemplateOptions []string          `json:"goTemplateOptions"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
}

// An expansion is one reading of a set.
type expansion struct {
	spec
	set      owner.Object
	sight    owner.Sight
	text     *renderer
	ownName  string // of the set's cluster, unless a Secret gives it
	guesses  bool   // other declared clusters count as registered
	listings map[listingKey][]string

	gaps      []inventory.Obstacle
	unmatched string // says which git pattern of the current generator matched nothing, if one did
	named     bool   // ownName was used
	guessed   bool   // some cluster may not be registered
}

// Read is the [owner.Reader] of an ApplicationSet.
func Read(set owner.Object, sight owner.Sight) owner.Plan {
	names := ownNames(sight.Cluster())
	plan, named := expandAndDoubt(set, sight, names[0])
	if !named {
		return plan
	}
	// Only a Secret says what Argo CD calls its own cluster. With none in sight, the paths tell.
	missing := missingPaths(plan, sight)
	if len(missing) == 0 {
		return plan
	}
	other, _ := expandAndDoubt(set, sight, names[1])
	stillMissing := missingPaths(other, sight)
	if len(stillMissing) < len(missing) && len(other.Objects) == len(plan.Objects) {
		return other
	}
	underEither := map[string]bool{}
	for _, message := range stillMissing {
		underEither[message] = true
	}
	for id, message := range missing {
		plan.Guessed[id] = plan.Guessed[id] || !underEither[message]
	}
	return plan
}

// missingPaths says, by Application, which of its paths do not exist.
func missingPaths(plan owner.Plan, sight owner.Sight) map[manifest.ID]string {
	messages := map[manifest.ID]string{}
	for _, application := range plan.Objects {
		for _, obstacle := range argocd.Application(owner.Object{Object: application}, sight).Obstacles {
			if obstacle.Kind == inventory.MissingPath {
				messages[application.ID] += obstacle.Message
			}
		}
	}
	return messages
}

// expandAndDoubt marks the Applications that the set gives only if Argo CD knows the declared clusters.
func expandAndDoubt(set owner.Object, sight owner.Sight, ownName string) (_ owner.Plan, named bool) {
	x := &expansion{set: set, sight: sight, ownName: ownName, guesses: true}
	plan := x.expand()
	if plan.Guessed = map[manifest.ID]bool{}; x.guessed {
		certain := map[string]bool{}
		for _, application := range (&expansion{set: set, sight: sight, ownName: ownName}).expand().Objects {
			certain[string(application.JSON)] = true
		}
		for _, application := range plan.Objects {
			plan.Guessed[application.ID] = !certain[string(application.JSON)]
		}
	}
	return plan, x.named
}

var isList = lazyregexp.Matcher(`^\{\s*"list"`)

func (x *expansion) expand() owner.Plan {
	var read struct {
		Spec spec `json:"spec"`
	}
	if err := argocd.Decode(x.set.JSON, &read); err != nil {
		return owner.Blocked(argocd.Refused(owner.Field("spec"), "%v", err).Obstacle)
	}
	text, err := newRenderer(read.Spec.GoTemplate, read.Spec.GoTemplateOptions)
	if err != nil {
		return owner.Blocked(argocd.Refused(owner.Field("spec", "goTemplateOptions"), "%v", err).Obstacle)
	}
	x.spec, x.text, x.listings = read.Spec, text, map[listingKey][]string{}
	plan := owner.Plan{Namespace: x.set.LandsIn, Template: owner.Field("spec", "template")}
	plan.Unsettled, _ = argocd.UnknownVariables(x.set, string(x.set.JSON))
	for i, written := range x.Generators {
		// Only a generator decides which Applications there are, and a list just passes its texts on.
		some, whole := argocd.UnknownVariables(x.set, string(written))
		plan.Uncertain = plan.Uncertain || whole || some && !isList(string(written))
		x.unmatched = ""
		applications, err := x.applications(written)
		field := append(owner.Field("spec", "generators"), manifest.Index(i))
		blocked := asObstacle(err, field)
		switch {
		case err == nil && len(applications) == 0 && x.unmatched != "":
			x.gaps = append(x.gaps, inventory.Obstacle{Kind: inventory.EmptyPattern, Path: field, Message: x.unmatched})
		case err == nil:
			plan.Objects = append(plan.Objects, applications...)
		case blocked == nil:
			return owner.Plan{Err: err}
		case blocked.Kind == inventory.Unseen:
			x.gaps = append(x.gaps, blocked.Obstacle)
		default:
			return owner.Blocked(blocked.Obstacle) // the controller then changes no Application
		}
		if len(plan.Objects) > maxApplications {
			return owner.Plan{Err: errTooMany}
		}
	}
	plan.Objects, plan.Obstacles = withoutTwins(plan.Objects)
	for _, gap := range x.gaps {
		if !slices.ContainsFunc(plan.Obstacles, func(other inventory.Obstacle) bool { return other.Message == gap.Message }) {
			plan.Obstacles = append(plan.Obstacles, gap)
		}
	}
	return plan
}

// asObstacle returns nil for an error that is not the set's own, such as a failed fetch.
func asObstacle(err error, field manifest.Path) *argocd.Blocked {
	blocked, ok := errors.AsType[*argocd.Blocked](err)
	if ok && blocked.Path == nil {
		blocked.Path = field
	}
	return blocked
}

// refused is a fault of the generator that is being read.
func refused(format string, args ...any) error { return argocd.Refused(nil, format, args...) }

// withoutTwins keeps the first Application of each name.
func withoutTwins(applications []manifest.Object) (kept []manifest.Object, obstacles []inventory.Obstacle) {
	times := map[string]int{}
	for _, application := range applications {
		switch times[application.Name]++; times[application.Name] {
		case 1:
			kept = append(kept, application)
		case 2:
			twin := argocd.Refused(owner.Field("spec", "template", "metadata", "name"), "it generates more than one Application named %s", application.Name)
			obstacles = append(obstacles, twin.Obstacle)
		}
	}
	return kept, obstacles
}

// applications mirrors GenerateApplications in controllers/template/template.go.
func (x *expansion) applications(written json.RawMessage) (all []manifest.Object, err error) {
	g, err := readGenerator(written)
	if err != nil {
		return nil, err
	}
	for _, kind := range g.kinds() {
		template, base := mapping{}, mapping{}
		if json.Unmarshal(x.Template, &base) != nil {
			return nil, argocd.Refused(owner.Field("spec", "template"), "it needs a template, which is a map")
		}
		// The generator's own template outranks the set's.
		if err := errors.Join(mergo.Merge(&template, kind.template), mergo.Merge(&template, base)); err != nil {
			return nil, refused("its generator's template does not fit the set's")
		}
		sets, err := x.selected(g, kind, 0)
		if err != nil {
			return nil, err
		}
		for _, params := range sets {
			application, err := x.application(template, params)
			if err != nil {
				return nil, err
			}
			all = append(all, application)
		}
	}
	return all, nil
}
