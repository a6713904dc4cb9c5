// Package validate asks Kubernetes' own code whether a cluster would take its
// objects, and words the answers as findings.
//
// [Checker] holds the rules that need nothing else. [Updates] and
// [PodSecurity] answer for the Rego rules that also know about admission and
// controllers.
package validate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// A Checker is the [check.Checker] of invalid-object, removed-api and apply-size.
type Checker struct {
	Memory *Memory // may be nil
}

// A subject is an object to judge.
type subject struct {
	*inventory.Entry
	how      manner
	deployed *inventory.Entry // the baseline's version of it, or nil
	set      []byte           // the ApplicationSet that generates it, or nil
}

// Rules implements [check.Checker].
func (Checker) Rules() []check.Rule { return slices.Clone(documentedRules()) }

// Check implements [check.Checker].
func (c Checker) Check(ctx context.Context, cluster *inventory.Inventory, skip []string) (check.Result, error) {
	kinds, owners := newCatalog(cluster), findOwners(cluster)
	changedFrom := make(map[*inventory.Entry]*inventory.Entry, len(cluster.Changes))
	for _, change := range cluster.Changes {
		changedFrom[change.After] = change.Before
	}
	// An object that has moved is looked up with no unit.
	type place struct{ unit, key string }
	deployed := make(map[place]*inventory.Entry, 2*len(cluster.Previous))
	for _, entry := range cluster.Previous {
		deployed[place{entry.Unit, entry.Key}], deployed[place{key: entry.Key}] = entry, entry
	}
	sets := map[string][]byte{}
	for _, unit := range cluster.Input.Units {
		if len(unit.Owners) > 0 && unit.Owners[0].Object.Kind == "ApplicationSet" {
			sets[unit.Name] = unit.Owners[0].Object.JSON
		}
	}
	results := make([]check.Result, len(cluster.Objects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range cluster.Objects {
		group.Go(func() (err error) {
			defer explainFailure(entry, &err)
			if err := context.Cause(ctx); err != nil {
				return err
			}
			s := subject{Entry: entry, how: owners.mannerOf(entry), set: sets[entry.Unit]}
			s.deployed = cmp.Or(deployed[place{entry.Unit, entry.Key}], deployed[place{key: entry.Key}])
			if s.deployed != nil && !bytes.Equal(s.deployed.JSON, entry.JSON) && owners.mannerOf(s.deployed).withheld {
				s.deployed = nil
			}
			// A snapshot also holds what Git itself deployed, and an apply removes the fields that Git drops.
			if before := changedFrom[entry]; before != nil && s.how.fragment && !s.how.saysPart {
				if s.how.fragment, err = lacksFields(kinds.kind(gvkOf(before.Object)), kinds.minor, before.Object, owners.mannerOf(before)); err != nil {
					return err
				}
			}
			results[i], err = c.checkObject(kinds, s, skip)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return check.Result{}, err
	}
	if !slices.Contains(skip, invalidObject.ID) {
		results = append(results, checkNodePorts(cluster, owners))
	}
	return check.Merge(results...), nil
}

func (c Checker) checkObject(kinds *catalog, s subject, skip []string) (result check.Result, err error) {
	if s.how.withheld {
		return result, nil
	}
	served, refused := checkServed(kinds, s.Entry)
	if !refused && !slices.Contains(skip, invalidObject.ID) {
		if result, err = c.Memory.checkValid(kinds, s); err != nil {
			return result, err
		}
	}
	result.Findings = slices.Concat(result.Findings, served.Findings, checkSize(s.Entry, s.how))
	result.Undecided = append(result.Undecided, served.Undecided...)
	result.Findings = slices.DeleteFunc(result.Findings, func(f check.Finding) bool { return slices.Contains(skip, f.Rule) })
	result.Undecided = slices.DeleteFunc(result.Undecided, func(u check.Undecided) bool { return slices.Contains(skip, u.Rule) })
	return result, nil
}

// explainFailure names the object in an error, and makes one of a panic, as the server's handlers do.
func explainFailure(entry *inventory.Entry, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the validation of Kubernetes failed on it: %v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("%s: %s: %w", entry.Unit, entry.ID, *err)
	}
}

func undecided(rule check.Rule, entry *inventory.Entry, fact string) check.Undecided {
	return check.Undecided{Rule: rule.ID, Fact: fact, Overlay: entry.Unit, Object: entry.ID}
}
