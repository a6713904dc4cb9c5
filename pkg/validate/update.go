package validate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// An Update is what validation says of applying an object over its deployed version.
type Update struct {
	Refusals  []Refusal
	Variables []string // whose values may make for more, each as ${NAME}
}

// A Refusal is one edit that the server does not allow.
type Refusal struct {
	Path  manifest.Path `json:"path"`
	Cause string        `json:"cause"`
}

// Updates judges each of a cluster's changes. An object that left its unit is
// compared with the one of its identity in another, if there is one.
func Updates(cluster *inventory.Inventory) ([]Update, error) {
	if len(cluster.Changes) == 0 {
		return nil, nil
	}
	byKey := make(map[string]*inventory.Entry, len(cluster.Objects))
	for _, entry := range slices.Backward(cluster.Objects) {
		byKey[entry.Key] = entry
	}
	kinds, owners := newCatalog(cluster), findOwners(cluster)
	hidden := map[string]map[string]bool{}
	for _, unit := range cluster.Input.Previous {
		hidden[unit.Name] = unit.Hidden
	}
	updates := make([]Update, len(cluster.Changes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, change := range cluster.Changes {
		before, after := change.Before, cmp.Or(change.After, byKey[change.Before.Key])
		if after == nil || bytes.Equal(before.JSON, after.JSON) {
			continue
		}
		group.Go(func() (err error) {
			defer explainFailure(after, &err)
			gvk := gvkOf(after.Object)
			kind := kinds.kind(gvk)
			if kind == nil || before.APIVersion != after.APIVersion && server.BuiltIn(gvk) == nil && kinds.definition(gvk.GroupKind()).converts {
				return nil
			}
			e := edit{kind: kind, minor: kinds.minor, before: before.Object, after: after.Object}
			e.beforeHow, e.afterHow = owners.mannerOf(before), owners.mannerOf(after)
			// A CRD's rule may order two texts, which their variables cannot stand for.
			if before.Unit == after.Unit && server.BuiltIn(gvk) != nil {
				e.hidden = hidden[before.Unit]
			}
			if updates[i], err = e.judge(); errors.Is(err, server.ErrOtherVersion) {
				return nil
			}
			return err
		})
	}
	return updates, group.Wait()
}

// An edit is one object, as it is deployed and as it is to be.
type edit struct {
	kind                server.Kind
	minor               int
	before, after       *manifest.Object
	beforeHow, afterHow manner
	hidden              map[string]bool // see [inventory.Deployment]
}

func (e edit) judge() (update Update, err error) {
	stored, err := e.kind.Store(e.minor, e.before.JSON)
	if err != nil {
		return update, err
	}
	live, liveErr := decode.Tree(stored)
	before, beforeErr := decode.Tree(e.before.JSON)
	after, err := decode.Tree(e.after.JSON)
	if err := errors.Join(liveErr, beforeErr, err); err != nil {
		return update, err
	}
	refuse := func(next any) (field.ErrorList, error) {
		// One of the two may leave its namespace to the controller.
		data, err := json.Marshal(replaced(next, keys("metadata", "namespace"), valueAt(live, keys("metadata", "namespace"))))
		if err != nil {
			return nil, err
		}
		return e.kind.Update(e.minor, stored, data)
	}

	asWritten, err := refuse(applied(live, before, after, ""))
	if err != nil || len(asWritten) == 0 {
		return update, err
	}
	isOwn, err := e.ownFaults()
	if err != nil {
		return update, err
	}
	was, is := unknownsOf(e.before, e.beforeHow), unknownsOf(e.after, e.afterHow)
	was.compared, is.compared = e.hidden, e.hidden
	known, variables := keepKnown(before, after, was, is)
	next := applied(live, before, known, "")
	refused, err := refuse(next)
	if refused = slices.DeleteFunc(refused, isOwn); err != nil {
		return update, err
	}
	if len(slices.DeleteFunc(asWritten, isOwn)) > len(refused) {
		update.Variables = slices.Compact(slices.Sorted(slices.Values(variables)))
	}
	isPart, err := e.isPart()
	if err != nil {
		return update, err
	}
	for _, refusal := range refused[:min(len(refused), maxFaults)] {
		path := culprit(live, next, refusal, refuse)
		if isPart && (valueAt(before, path) == nil || valueAt(after, path) == nil) {
			continue // somebody else may write that field
		}
		if !slices.ContainsFunc(update.Refusals, func(r Refusal) bool { return liesIn(path, r.Path) || liesIn(r.Path, path) }) {
			update.Refusals = append(update.Refusals, e.word(refusal, path, live, after))
		}
	}
	return update, nil
}

// isPart reports whether the live object may have fields that a version does not show.
func (e edit) isPart() (bool, error) {
	if e.before.APIVersion != e.after.APIVersion && server.BuiltIn(gvkOf(e.after)) == nil {
		return true, nil // it has the defaults of the version that it was written in
	}
	// A missing field alone is not enough: a refusal that is passed over may hide a forced recreation.
	for object, how := range map[*manifest.Object]manner{e.before: e.beforeHow, e.after: e.afterHow} {
		if how.fragment || how.mayMerge {
			if lacks, err := lacksFields(e.kind, e.minor, object, how); lacks || err != nil {
				return true, err
			}
		}
	}
	return false, nil
}

// ownFaults returns a test for the errors that are not about the edit.
func (e edit) ownFaults() (func(*field.Error) bool, error) {
	now, err := e.kind.Create(e.minor, e.after.JSON)
	if err != nil {
		return nil, err
	}
	// What the server would have refused was never deployed, so its repair is no update.
	oldKind := cmp.Or(server.BuiltIn(gvkOf(e.before)), e.kind)
	was, wasErr := ask(oldKind, e.minor, e.before, e.beforeHow)
	is, err := ask(e.kind, e.minor, e.after, e.afterHow)
	// keepKnown puts the old variables back, and with them what validation says of their spelling.
	then, thenErr := oldKind.Create(e.minor, e.before.JSON)
	if err := errors.Join(wasErr, err, thenErr); err != nil {
		return nil, err
	}
	invalid := slices.Concat(now.Invalid, then.Invalid)
	if was.refusesCreation() && !is.refusesCreation() {
		return func(*field.Error) bool { return true }, nil
	}
	return func(refusal *field.Error) bool {
		// Whether a defaulted rollingUpdate stays beside a new type depends on the manner of applying, which the rule knows.
		return strings.HasSuffix(refusal.Field, "trategy.rollingUpdate") || slices.ContainsFunc(invalid, func(own *field.Error) bool {
			return own.Field == refusal.Field && own.Type == refusal.Type && own.Detail == refusal.Detail
		})
	}, nil
}

// refusesCreation passes over unknown fields, which a lenient client lets the server drop.
func (v verdict) refusesCreation() bool {
	return slices.ContainsFunc(v.faults, func(f fault) bool { return f.stage <= validating && f.Type != decode.UnknownField })
}

// culprit finds the smallest edit that brings an error on by itself. Upstream often names only "spec".
func culprit(live, next any, refusal *field.Error, refuse func(any) (field.ErrorList, error)) manifest.Path {
	trials := 100
	isEnough := func(path manifest.Path) bool {
		if trials <= 0 || reflect.DeepEqual(valueAt(live, path), valueAt(next, path)) {
			return false
		}
		trials--
		refused, _ := refuse(replaced(live, path, valueAt(next, path))) // an edit that cannot be judged is not the one
		return slices.ContainsFunc(refused, func(other *field.Error) bool { return other.Field == refusal.Field && other.Type == refusal.Type })
	}
	var path manifest.Path
	for {
		old, now := valueAt(live, path), valueAt(next, path)
		ways := slices.Concat(steps(now), steps(old))
		oldItems, wasList := old.([]any)
		items, isList := now.([]any)
		// What is added or removed whole is one edit, except for a map of data.
		if (old == nil || now == nil) && len(path) > 1 || (wasList || isList) && len(oldItems) != len(items) {
			return path
		}
		i := slices.IndexFunc(ways, func(step manifest.Step) bool { return isEnough(with(path, step)) })
		if i < 0 {
			if named, rest := resolve(next, refusal.Field); rest == "" && liesIn(named, path) {
				return named
			}
			return path
		}
		path = with(path, ways[i])
	}
}

var saysFixed = lazyregexp.New(`immutable|may not change|may not be changed|cannot change|cannot be changed|updates to .* are forbidden`)

func (e edit) word(refusal *field.Error, path manifest.Path, live, after any) Refusal {
	words := wording{tree: after, secrets: slices.Concat(secretValues(e.before), secretValues(e.after))}
	if words.isSecretKey(fault{path: path}) {
		path = path[:len(path)-1]
	}
	name, detail := cmp.Or(path.String(), refusal.Field), plainDetail(refusal.Detail)
	wasEmpty := valueAt(live, path) == nil
	switch {
	case e.after.IsSecret() && refusal.Field == "data":
		return Refusal{path, "the data of an immutable Secret cannot change"}
	case e.after.Kind == "PersistentVolumeClaim" && strings.Contains(detail, "less than"):
		return Refusal{path, "a bound claim cannot shrink"}
	case len(path) == 1 && reflect.DeepEqual(valueAt(after, path), map[string]any{}) && wasEmpty:
		// The server stores an empty map as none, and then tells the two apart.
		return Refusal{path, "an empty " + name + " counts as an edit on every update, so omit it"}
	case strings.HasPrefix(refusal.Field, "status.storedVersions"):
		return Refusal{keys("spec", "versions"), fmt.Sprintf("version %v must stay in spec.versions while objects are stored in it", refusal.BadValue)}
	case server.IsBuiltInGroup(e.after.Group) && saysFixed().MatchString(detail), words.isSecret(fault{path: path}), detail == "":
		return Refusal{path, name + " cannot change"}
	}
	return Refusal{path, name + " cannot change in this way: " + detail}
}
