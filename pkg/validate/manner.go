package validate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// A manner is how an object reaches the API server.
type manner struct {
	controller  string // "argocd", "flux", "helm", or empty if unknown
	application bool   // the Application that deploys it is in sight
	withheld    bool   // it is never sent
	serverSide  bool   // by server-side apply
	replaced    bool   // whole, with no apply
	recreated   bool   // it is a hook, which is deleted first
	fragment    bool   // it is merged into an object that exists
	saysPart    bool   // a switch makes it a fragment, and not only its presence in the context
	mayMerge    bool   // it asks for server-side apply itself, as a fragment would
	literal     bool   // no ${VAR} in it is substituted
	missingFact string // that would tell whether it goes by server-side apply
}

// An owner is what applies a unit.
type owner struct {
	controller string
	options    []string // an Application's syncOptions
	serverSide string   // a HelmRelease's choice: "enabled", "disabled", or anything else if it makes none
	paths      []string // that it deploys
	literal    bool     // it names no plugin or has no postBuild, so nothing fills in a variable
}

var controllerOfKind = map[string]string{
	"argoproj.io/Application":                   "argocd",
	"kustomize.toolkit.fluxcd.io/Kustomization": "flux",
	"helm.toolkit.fluxcd.io/HelmRelease":        "helm",
}

func readOwner(object *manifest.Object) (found owner) {
	if found.controller = controllerOfKind[object.Group+"/"+object.Kind]; found.controller == "" {
		return found
	}
	type source struct{ Path string }
	var read struct {
		Spec struct {
			source
			Source     source
			Sources    []source
			SyncPolicy struct{ SyncOptions []string }
			Install    struct{ ServerSideApply *bool }
			Upgrade    struct{ ServerSideApply string }
		}
	}
	_ = json.Unmarshal(object.JSON, &read) // a mistyped field stays empty, and the others are read
	found.options, found.serverSide = read.Spec.SyncPolicy.SyncOptions, read.Spec.Upgrade.ServerSideApply
	if onInstall := read.Spec.Install.ServerSideApply; onInstall != nil && !*onInstall && found.serverSide != "enabled" {
		found.serverSide = "disabled"
	}
	if found.controller == "argocd" {
		spec, _ := argocd.ReadSpec(*object) // likewise
		found.literal = !spec.NamesPlugin()
	}
	for _, from := range append(read.Spec.Sources, read.Spec.source, read.Spec.Source) {
		if from.Path != "" {
			found.paths = append(found.paths, path.Join(".", from.Path))
		}
	}
	return found
}

// lacksPostBuild needs a Kustomization's parent too, since one that is out of sight may patch a postBuild in.
func lacksPostBuild(chain []inventory.Owner) bool {
	var read struct{ Spec struct{ PostBuild *struct{} } }
	return len(chain) > 1 && chain[0].Object.Kind == "Kustomization" && chain[1].Object.Kind == "Kustomization" &&
		json.Unmarshal(chain[0].Object.JSON, &read) == nil && read.Spec.PostBuild == nil
}

// owners holds what a cluster's objects say of how the others are applied.
type owners struct {
	controller string
	byUnit     map[inventory.Origin]map[string]owner
	existing   map[string]bool // the keys of the context
}

func findOwners(cluster *inventory.Inventory) owners {
	all := owners{controller: cluster.Input.Cluster.Controller, existing: map[string]bool{}}
	for _, entry := range cluster.Context {
		all.existing[entry.Key] = true
	}
	// An owner in the context, or one whose source is not known to be this repository, is not followed.
	// Of several that name one directory, none is known to be the one.
	byPath, skip := map[string][]owner{}, map[string]bool{}
	for _, unit := range cluster.Input.Units {
		if len(unit.Owners) > 0 {
			skip[inventory.Key(unit.Owners[0].Object.ID, unit.Owners[0].LandsIn)] = true
		}
	}
	for _, entry := range slices.Concat(cluster.Objects, cluster.Context) {
		if found := readOwner(entry.Object); len(found.paths) > 0 && !skip[entry.Key] {
			skip[entry.Key] = true
			for _, dir := range slices.Compact(slices.Sorted(slices.Values(found.paths))) {
				byPath[dir] = append(byPath[dir], found)
			}
		}
	}
	ownersOf := func(units []inventory.Unit) map[string]owner {
		byUnit := make(map[string]owner, len(units))
		for _, unit := range units {
			if len(unit.Owners) > 0 {
				found := readOwner(&unit.Owners[0].Object)
				found.literal = found.literal || lacksPostBuild(unit.Owners)
				byUnit[unit.Name] = found
				continue
			}
			for _, dir := range slices.Concat(unit.Dirs, []string{unit.Name}) {
				if found := byPath[dir]; len(found) == 1 {
					byUnit[unit.Name] = found[0]
				}
			}
		}
		return byUnit
	}
	all.byUnit = map[inventory.Origin]map[string]owner{
		inventory.FromUnit: ownersOf(cluster.Input.Units), inventory.FromPrevious: ownersOf(cluster.Input.Previous),
	}
	return all
}

// mannerOf is the one place that decides how an object is applied.
func (all owners) mannerOf(entry *inventory.Entry) manner {
	by := all.byUnit[entry.Origin][entry.Unit]
	how := manner{controller: cmp.Or(by.controller, all.controller), application: by.controller == "argocd", fragment: all.existing[entry.Key]}
	if how.controller == "helm" {
		how.replaced = true // Helm creates an object whole, and reads neither controller's switches
		// The default depends on the Flux that installed the release.
		if how.serverSide = by.serverSide == "enabled"; !how.serverSide && by.serverSide != "disabled" {
			how.missingFact = "serverSideApply"
		}
		return how
	}
	if how.controller == "" {
		how.missingFact = "controller"
	}
	switches := readSwitches(entry.JSON)
	if how.controller != "argocd" {
		how.withheld = switches.flux("reconcile") == "disabled" || switches.flux("ssa") == "ignore"
		how.saysPart = switches.flux("ssa") == "merge"
		how.literal = by.literal || switches.flux("substitute") == "disabled"
		how.serverSide = how.controller == "flux"
	}
	if how.controller != "flux" {
		how.literal = how.literal || by.literal
		own := switches.argo("sync-options")
		has := func(option string) bool { return slices.Contains(own, option) || slices.Contains(by.options, option) }
		how.withheld = how.withheld || slices.Equal(switches.argo("hook"), []string{"Skip"}) ||
			how.controller == "argocd" && argocd.NeverRuns(*entry.Object)
		how.recreated = len(switches.argo("hook")) > 0
		how.replaced = has("Replace=true")
		how.serverSide = has("ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false") && !how.replaced
		how.saysPart = how.saysPart || how.serverSide && has("Validate=false")
		how.mayMerge = slices.Contains(own, "ServerSideApply=true")
	}
	how.fragment = (how.fragment || how.saysPart) && !how.replaced
	return how
}

// switches are an object's annotations and labels.
type switches struct{ Annotations, Labels map[string]string }

func readSwitches(object []byte) switches {
	var read struct{ Metadata switches }
	if bytes.Contains(object, []byte("argocd.argoproj.io/")) || bytes.Contains(object, []byte("kustomize.toolkit.fluxcd.io/")) {
		_ = json.Unmarshal(object, &read) // a mistyped switch is none
	}
	return read.Metadata
}

func (s switches) flux(name string) string {
	key := "kustomize.toolkit.fluxcd.io/" + name
	return strings.ToLower(cmp.Or(s.Annotations[key], s.Labels[key]))
}

func (s switches) argo(name string) []string {
	return strings.FieldsFunc(s.Annotations["argocd.argoproj.io/"+name], func(char rune) bool { return char == ',' || char == ' ' })
}
