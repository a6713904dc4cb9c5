package follow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// A tree is the units that can be reached from the roots, with what is known of their owners.
type tree struct {
	units  []*unit
	owners []*node // each once, parents first
	byID   map[onCluster]*node
	index  *index
}

// A unit is one of the tree's units.
type unit struct {
	load.Unit
	cluster string
	owner   *node   // nil for a root that nothing in sight deploys
	held    []*node // the owners among its objects
	repeats []*node // those that an earlier unit also defines, and which are followed there
	// unsettled holds the indexes of the objects in which a variable is left.
	unsettled map[int]bool
	asWritten bool // it is an overlay that its owner reads beside others, and so is not its result's content
}

// A node is an owner in its place.
type node struct {
	id     onCluster
	object owner.Object
	holder *unit
	index  int     // among the holder's objects
	result *result // nil until it is read
}

// chain lists an owner and those above it. One that deploys itself ends the list.
func (n *node) chain() (chain []*node, cyclic bool) {
	for ; n != nil; n = n.holder.owner {
		if at := slices.Index(chain, n); at >= 0 {
			return chain, isCycle(chain[at:])
		}
		chain = append(chain, n)
	}
	return chain, false
}

// isCycle reports whether some owners that deploy one another in turn must be refused.
// An entry point may deploy itself. Argo CD's often does so from further down, with Argo CD.
func isCycle(loop []*node) bool {
	return len(loop) > 1 && !slices.ContainsFunc(loop, func(n *node) bool { return !n.holder.Followed && n.id.Group == argocd.Group })
}

// grow lays out the tree that some results give.
func grow(w world, results map[onCluster]*result) (*tree, error) {
	t := &tree{byID: map[onCluster]*node{}, index: newIndex()}
	roots := map[onCluster]*unit{}
	for _, c := range w.clusters {
		for _, root := range w.roots[c.Name] {
			t.units = append(t.units, &unit{Unit: root, cluster: c.Name})
			roots[rootID(c.Name, root.Name)] = t.units[len(t.units)-1]
		}
	}
	// A root is judged as its owner deploys it, and so holds its owners as that patches them.
	adopters := firstAdopters(results)
	for id, root := range roots {
		if adopter, ok := adopters[id]; ok && results[adopter].root == root.Name {
			root.take(results[adopter])
		} else if ok {
			root.Namespace, root.asWritten = cmp.Or(results[adopter].plan.Namespace, root.Namespace), true
		}
	}
	for i := 0; i < len(t.units); i++ {
		holder := t.units[i]
		objects, err := holder.Content.Objects()
		if err != nil {
			return nil, err
		}
		for at, object := range objects {
			placed := landed(object, holder.Namespace)
			if holder.owner != nil {
				placed.DeployedBy = holder.owner.id.ID
			}
			placed.Unsettled, placed.Uncertain = holder.unsettled[at], holder.Uncertain
			t.index.add(holder.cluster, placed)
			if readers[groupKind{object.Group, object.Kind}] == nil {
				continue
			}
			n := &node{id: identify(holder.cluster, placed), object: placed, holder: holder, index: at}
			if first := t.byID[n.id]; first != nil {
				if err := checkSecondDefinition(first, holder); err != nil {
					return nil, err
				}
				holder.repeats = append(holder.repeats, n)
				continue
			}
			n.result, t.byID[n.id], t.owners = results[n.id], n, append(t.owners, n)
			holder.held = append(holder.held, n)
			if n.result != nil {
				t.attach(n, roots, adopters)
			}
			if err := t.checkLimits(n); err != nil {
				return nil, err
			}
		}
	}
	// An owner that is gone after all must not keep its hold on a root.
	for id, adopter := range adopters {
		if root := roots[id]; root.owner == nil {
			// An entry point that names no namespace moves to the one into which it deploys itself.
			if i := slices.IndexFunc(root.held, func(n *node) bool { return n.result == nil && n.id.isNamesake(adopter) }); i >= 0 {
				results[root.held[i].id] = results[adopter]
			}
			delete(results, adopter)
			return grow(w, results)
		}
	}
	return t, t.addContext(w)
}

// attach gives an owner the roots that it has adopted, and a unit for the rest of what it deploys.
func (t *tree) attach(n *node, roots map[onCluster]*unit, adopters map[onCluster]onCluster) {
	r := n.result
	for _, name := range r.beside {
		if id := rootID(r.cluster, name); adopters[id] == n.id {
			roots[id].owner = n
		}
	}
	switch id := rootID(r.cluster, r.root); {
	case r.content == nil:
	case r.root != "" && adopters[id] == n.id:
		roots[id].owner = n
	default:
		t.units = append(t.units, n.newUnit())
	}
}

func rootID(cluster, name string) onCluster {
	return onCluster{cluster: cluster, ID: manifest.ID{Name: name}}
}

// firstAdopters gives each root the first, by name, of the owners that deploy it.
// Any further one deploys a unit of its own. One that only reads it beside others comes last.
func firstAdopters(results map[onCluster]*result) map[onCluster]onCluster {
	adopters, others := map[onCluster]onCluster{}, map[onCluster]onCluster{}
	offer := func(to map[onCluster]onCluster, root, id onCluster) {
		if other, taken := to[root]; !taken || cmp.Or(strings.Compare(id.cluster, other.cluster), id.Compare(other.ID)) < 0 {
			to[root] = id
		}
	}
	for id, r := range results {
		if r.root != "" && r.content != nil {
			offer(adopters, rootID(r.cluster, r.root), id)
		}
		for _, name := range r.beside {
			if name != r.root {
				offer(others, rootID(r.cluster, name), id)
			}
		}
	}
	maps.Copy(others, adopters)
	return others
}

func (u *unit) take(r *result) {
	u.Content, u.Namespace = r.content, cmp.Or(r.plan.Namespace, u.Namespace)
	u.Uncertain, u.Chart = r.plan.Uncertain && u.Followed, hasChart(r.plan) // an overlay must pass as it is written
	u.Guessed, u.SetBy, u.unsettled = r.plan.Guessed, r.plan.SetBy, map[int]bool{}
	for _, obstacle := range r.inObjects {
		u.unsettled[obstacle.Index] = true
	}
	if r.plan.Unsettled && u.Followed {
		u.Guessed = map[manifest.ID]bool{}
		maps.Copy(u.Guessed, r.plan.Guessed)
		objects, _ := r.content.Objects() // the walk meets the error again
		for i, object := range objects {
			if variable().Match(object.JSON) {
				u.Guessed[object.ID], u.unsettled[i] = true, true
			}
		}
	}
	u.ChartName, u.ChartParts = "", nil
	for _, built := range r.content.Builds {
		// What an overlay's helmCharts make is written, like the rest of it.
		if made := built.Chart; len(made.Parts) > 0 && (u.Followed || built.Recipe.Chart != nil) {
			if u.ChartName = made.Name; u.ChartParts == nil {
				u.ChartParts = map[manifest.ID]manifest.ChartPart{}
			}
			if maps.Copy(u.ChartParts, made.Parts); len(made.Guessed) > 0 {
				u.Guessed = made.Guessed // only a HelmRelease's has any, and its plan has none
			}
		}
	}
}

func (n *node) newUnit() *unit {
	u := &unit{cluster: n.result.cluster, owner: n}
	if u.Name, u.Followed = n.id.String(), true; u.cluster != n.id.cluster {
		u.Name += " on " + n.id.cluster
	}
	for _, how := range n.result.plan.Recipes {
		if how.IsLocalDirectory() {
			u.Source = cmp.Or(u.Source, how.Path)
		}
	}
	u.take(n.result)
	return u
}

func (t *tree) addContext(w world) error {
	for cluster, contents := range w.context {
		objects, err := load.Objects(contents)
		if err != nil {
			return err
		}
		for _, object := range objects {
			t.index.add(cluster, owner.Object{Object: object, LandsIn: object.Namespace, InContext: true})
		}
	}
	return nil
}

func (t *tree) checkLimits(n *node) error {
	switch chain, cyclic := n.chain(); {
	case cyclic:
		return cycleError(chain)
	case len(chain) > maxDepth:
		return fmt.Errorf("%s: lies below more than the limit of %d owners; flatten the tree", n.id.ID, maxDepth)
	case len(t.owners) > maxOwners:
		return fmt.Errorf("%s: is past the limit of %d owners; check one cluster at a time", n.id.ID, maxOwners)
	}
	return nil
}

// checkSecondDefinition refuses an owner that one of its own descendants deploys.
func checkSecondDefinition(first *node, holder *unit) error {
	chain, _ := holder.owner.chain()
	if at := slices.Index(chain, first); at >= 0 && isCycle(chain[:at+1]) {
		return cycleError(chain[:at+1])
	}
	return nil
}

func cycleError(chain []*node) error {
	var names []string
	for _, n := range slices.Backward(chain) {
		names = append(names, n.id.String())
	}
	return fmt.Errorf("these owners deploy one another in a cycle: %s, and that deploys %s; take one of them out of the other's path",
		strings.Join(names, " deploys "), names[0])
}

func (t *tree) firstError() error {
	for _, n := range t.owners {
		if chain, cyclic := n.chain(); cyclic {
			return cycleError(chain)
		}
		if n.result.err != nil {
			return n.result.err
		}
	}
	return nil
}

// owners describes the chain above a unit to the rules.
func (u *unit) owners() (owners []inventory.Owner) {
	chain, _ := u.owner.chain()
	for _, n := range chain {
		owners = append(owners, inventory.Owner{Object: n.object.Object, Cluster: n.id.cluster, LandsIn: n.object.LandsIn, Unit: n.holder.Name})
	}
	return owners
}
