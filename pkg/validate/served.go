package validate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// checkServed is the rule removed-api, and invalid-object's verdict on a kind
// that does not exist. It reports whether the server would look no further.
func checkServed(kinds *catalog, entry *inventory.Entry) (result check.Result, refused bool) {
	gvk := gvkOf(entry.Object)
	var finding check.Finding
	if version, known := server.VersionOf(gvk); known {
		finding = builtInServed(kinds, entry, version)
		switch {
		case finding.Message != "":
		case !kinds.declared && version.Removed <= server.Newest:
			result.Undecided = append(result.Undecided, undecided(removedAPI, entry, "version"))
		case version.IsOffByDefault() && len(kinds.cluster.Snapshot.APIs) == 0:
			result.Undecided = append(result.Undecided, undecided(removedAPI, entry, "snapshot"))
		}
	} else if crd := kinds.definition(gvk.GroupKind()); crd != nil {
		finding = customServed(kinds, entry, crd)
	} else if (server.IsBuiltInGroup(gvk.Group) || !strings.Contains(gvk.Group, ".")) && !(unknowns{}).holds(entry.APIVersion+entry.Kind) {
		finding = neverServed(kinds, entry) // the group of a CRD must have a dot
	} else {
		finding = misspeltKind(kinds, entry)
	}
	if finding.Message != "" {
		result.Findings = append(result.Findings, finding)
	}
	return result, finding.Level == check.Error
}

func unserved(entry *inventory.Entry, cause string, args ...any) check.Finding {
	finding := removedAPI.Finding(entry)
	finding.Path = keys("apiVersion")
	finding.Message = fmt.Sprintf("the API server will refuse this %s: ", entry.Kind) + fmt.Sprintf(cause, args...)
	return finding
}

func builtInServed(kinds *catalog, entry *inventory.Entry, version server.Version) (finding check.Finding) {
	oldest := kinds.minor
	if !kinds.declared {
		oldest = oldestAssumed - 1
	}
	apis := kinds.cluster.Snapshot.APIs
	switch {
	case version.Removed <= oldest:
		finding = unserved(entry, "Kubernetes %s removed it from %s", minorName(version.Removed), entry.APIVersion)
	case version.Introduced > kinds.minor:
		finding = unserved(entry, "%s has it from Kubernetes %s on, and the cluster is at %s", entry.APIVersion, minorName(version.Introduced), minorName(kinds.minor))
	case version.Removed != server.Never && len(apis) > 0 && !slices.Contains(apis, entry.APIVersion):
		finding = unserved(entry, "the cluster did not serve %s when its snapshot was taken", entry.APIVersion)
		finding.Level = check.Warning
	default:
		return finding
	}
	finding.Help = "no version of this kind takes its place; remove the object"
	if successor, ok := servedVersion(kinds, version.GroupVersionKind); ok {
		suggestVersion(&finding, entry, successor, meansTheSame(kinds, entry, successor))
	}
	return finding
}

// servedVersion finds the best other version of a kind. Only the kinds of extensions moved to other groups.
func servedVersion(kinds *catalog, gvk schema.GroupVersionKind) (schema.GroupVersionKind, bool) {
	for _, other := range server.Versions() {
		if other.Kind == gvk.Kind && (other.Group == gvk.Group || gvk.Group == "extensions") && other.GroupVersionKind != gvk && other.ServedBy(kinds.minor) {
			return other.GroupVersionKind, true
		}
	}
	return gvk, false
}

func suggestVersion(finding *check.Finding, entry *inventory.Entry, successor schema.GroupVersionKind, same bool) {
	apiVersion := successor.GroupVersion().String()
	finding.Help = "use " + apiVersion + ", whose fields or defaults differ"
	if same && successor.Group == entry.Group { // another group would make it another object
		value, _ := json.Marshal(apiVersion) // a string encodes
		finding.Repair = []check.Operation{{Op: "replace", Path: finding.Path, Value: value}}
	}
	if same {
		finding.Help = "use " + apiVersion + ", which takes the same fields"
	}
}

// meansTheSame reports whether an object needs nothing but another apiVersion.
func meansTheSame(kinds *catalog, entry *inventory.Entry, successor schema.GroupVersionKind) bool {
	kind := kinds.kind(successor)
	tree, err := decode.Tree(entry.JSON)
	if kind == nil || err != nil {
		return false
	}
	moved := *entry.Object
	moved.APIVersion = successor.GroupVersion().String()
	moved.JSON, _ = json.Marshal(replaced(tree, keys("apiVersion"), moved.APIVersion)) // it came from JSON
	if v, err := ask(kind, kinds.minor, &moved, manner{}); err != nil || len(v.faults) > 0 {
		return false
	}
	// Where the old type is still there, its defaults and conversion have their say too.
	before, err := kind.Store(kinds.minor, entry.JSON)
	if err != nil {
		return true
	}
	after, err := kind.Store(kinds.minor, moved.JSON)
	return err == nil && bytes.Equal(before, after)
}

func customServed(kinds *catalog, entry *inventory.Entry, crd *definition) (finding check.Finding) {
	gvk := gvkOf(entry.Object)
	version := crd.version(gvk.Version)
	if version != nil && version.Served || (unknowns{}).holds(gvk.Version) {
		return finding
	}
	finding = unserved(entry, "the CRD %s does not serve version %s", crd.name, gvk.Version)
	var best *definedVersion
	for _, other := range crd.versions {
		if other.Served && (best == nil || other.Storage) {
			best = other
		}
	}
	if best != nil {
		successor := gvk.GroupKind().WithVersion(best.Name)
		suggestVersion(&finding, entry, successor, meansTheSame(kinds, entry, successor))
		if crd.converts { // a field may have kept its name and changed its meaning
			finding.Repair = nil
		}
	}
	return finding
}

// neverServed words the finding on a kind that no known Kubernetes has, in a group that is Kubernetes' own.
func neverServed(kinds *catalog, entry *inventory.Entry) check.Finding {
	gvk := gvkOf(entry.Object)
	if slices.Contains(kinds.cluster.Snapshot.APIs, entry.APIVersion+"/"+entry.Kind) {
		return check.Finding{}
	}
	finding := unserved(entry, "there is no %s in %s", entry.Kind, entry.APIVersion)
	if successor, ok := servedVersion(kinds, gvk); ok && gvk.Version != "" {
		suggestVersion(&finding, entry, successor, meansTheSame(kinds, entry, successor))
	} else {
		finding.Rule = invalidObject.ID
		finding.Path, finding.Help = suggestKind(kinds, gvk)
	}
	// Alphas come and go with no record, and a newer Kubernetes may have anything.
	if server.IsBuiltInGroup(gvk.Group) && (strings.Contains(gvk.Version, "alpha") && (!kinds.declared || kinds.minor != server.Newest) || kinds.minor > server.Newest) {
		finding.Level = check.Warning
		finding.Message += " as of Kubernetes " + minorName(server.Newest)
	}
	return finding
}

func suggestKind(kinds *catalog, gvk schema.GroupVersionKind) (at manifest.Path, help string) {
	var siblings []string
	for _, other := range server.Versions() {
		if other.Kind == gvk.Kind && other.ServedBy(kinds.minor) {
			return keys("apiVersion"), "use " + other.GroupVersion().String()
		}
		if other.Group == gvk.Group {
			siblings = append(siblings, other.Kind)
		}
	}
	if suggestion := config.Suggest(gvk.Kind, siblings); suggestion != "" {
		return keys("kind"), suggestion
	}
	var elsewhere []string
	for other := range makersTypes() {
		if other.Kind == gvk.Kind {
			elsewhere = append(elsewhere, other.GroupVersion().String())
		}
	}
	slices.Sort(elsewhere)
	return keys("apiVersion"), cmp.Or(prefixed("use ", strings.Join(elsewhere, " or ")), "correct the apiVersion or the kind")
}
