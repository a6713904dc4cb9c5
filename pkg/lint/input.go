package lint

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// document builds the rules' input, which policies/schema/input.json describes.
func (all *subjects) document() (*ast.Term, error) {
	in := all.Input
	objects, err := all.list(all.Objects)
	if err != nil {
		return nil, err
	}
	context, err := all.list(all.Context)
	if err != nil {
		return nil, err
	}
	var baseline, baselineContext []*inventory.Entry
	if all.HasChanges() {
		baseline, baselineContext = all.Previous, all.Context
	}
	previous, err := all.list(baseline)
	if err != nil {
		return nil, err
	}
	units, err := all.unitTable(in.Units)
	if err != nil {
		return nil, err
	}
	previousUnits, err := all.unitTable(in.Previous)
	if err != nil {
		return nil, err
	}
	changes, err := all.changeList()
	if err != nil {
		return nil, err
	}
	kinds, index := all.indexes(all.Objects, all.Context)
	previousKinds, previousIndex := all.indexes(baseline, baselineContext)
	return withSnapshot(ast.ObjectTerm(
		entry("cluster", clusterFacts(in.Cluster)),
		entry("run", ast.ObjectTerm(
			entry("printing", ast.InternedTerm(in.Printing)),
			entry("baseline", ast.InternedTerm(in.Baseline)),
		)),
		entry("objects", objects),
		entry("context", context),
		entry("previous", previous),
		entry("kinds", kinds),
		entry("index", index),
		entry("previousKinds", previousKinds),
		entry("previousIndex", previousIndex),
		entry("units", units),
		entry("previousUnits", previousUnits),
		entry("obstacles", all.obstacleList()),
		entry("targets", all.targetTable()),
		entry("shared", all.shared(all.Objects)),
		entry("changes", changes),
		entry("added", lookupTable(all.Undeployed())),
	), all.Snapshot), nil
}

func clusterFacts(cluster inventory.Cluster) *ast.Term {
	enforced := cluster.OwnerReferencesEnforced == inventory.Yes ||
		cluster.OwnerReferencesEnforced == inventory.Undeclared && cluster.Distro == "openshift"
	facts := []item{
		entry("name", ast.StringTerm(cluster.Name)),
		entry("distro", ast.StringTerm(cluster.Distro)),
		entry("ignoreVolumeAZ", ast.InternedTerm(cluster.IgnoreVolumeAZ)),
		entry("ownerReferencesEnforced", ast.InternedTerm(enforced)),
	}
	if cluster.Nodes > 0 || cluster.Distro == "minikube" {
		facts = append(facts, entry("nodes", ast.InternedTerm(max(cluster.Nodes, 1))))
	}
	for name, zones := range map[string][]string{"computeZones": cluster.ComputeZones, "volumeZones": cluster.VolumeZones} {
		if len(zones) > 0 {
			facts = append(facts, entry(name, stringList(slices.Compact(slices.Sorted(slices.Values(zones))))))
		}
	}
	for name, rows := range map[string][]inventory.Row{"references": cluster.References, "makers": cluster.Makers} {
		if len(rows) > 0 {
			facts = append(facts, entry(name, ast.NewTerm(ast.MustInterfaceToValue(rows))))
		}
	}
	if len(cluster.HoldsData) > 0 {
		facts = append(facts, entry("holdsData", stringList(slices.Compact(slices.Sorted(slices.Values(cluster.HoldsData))))))
	}
	if cluster.Version != "" {
		facts = append(facts, entry("version", ast.StringTerm(cluster.Version)))
	}
	if cluster.Controller != "" {
		facts = append(facts, entry("controller", ast.StringTerm(cluster.Controller)))
	}
	return ast.ObjectTerm(facts...)
}

// indexes lists objects by kind and by key, with the context that they do not redefine.
func (all *subjects) indexes(objects, context []*inventory.Entry) (kinds, index *ast.Term) {
	byKind := map[string][]*ast.Term{}
	byKey := make([]item, 0, len(objects)+len(context))
	seen := make(map[string]bool, cap(byKey))
	for _, s := range slices.Concat(objects, context) {
		if !seen[s.Key] || s.Origin != inventory.FromContext {
			kind := s.Group + "/" + s.Kind
			byKind[kind] = append(byKind[kind], all.terms[s])
		}
		if !seen[s.Key] {
			seen[s.Key] = true
			byKey = append(byKey, item{ast.StringTerm(s.Key), all.terms[s]})
		}
	}
	lists := make([]item, 0, len(byKind))
	for kind, terms := range byKind {
		lists = append(lists, entry(kind, ast.ArrayTerm(terms...)))
	}
	return ast.ObjectTerm(lists...), ast.ObjectTerm(byKey...)
}

// shared lists the groups of objects that have one key.
func (all *subjects) shared(objects []*inventory.Entry) *ast.Term {
	byKey := make(map[string][]*ast.Term, len(objects))
	for _, s := range objects {
		byKey[s.Key] = append(byKey[s.Key], all.terms[s])
	}
	maps.DeleteFunc(byKey, func(_ string, terms []*ast.Term) bool { return len(terms) == 1 })
	groups := make([]*ast.Term, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, ast.ArrayTerm(byKey[key]...))
	}
	return ast.ArrayTerm(groups...)
}
