package lint

import (
	"cmp"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// unitTable describes how each unit is deployed.
func (all *subjects) unitTable(units []inventory.Unit) (*ast.Term, error) {
	decoded := map[*byte]*ast.Term{} // many units share their owners
	decode := func(object manifest.Object, of inventory.Owner) (*ast.Term, error) {
		if term := decoded[&object.JSON[0]]; term != nil {
			return term, nil
		}
		landsIn := cmp.Or(of.LandsIn, "?"+of.Unit)
		placed := &inventory.Entry{Object: &object, Origin: inventory.FromContext, Unit: of.Unit, LandsIn: landsIn, Key: inventory.Key(object.ID, landsIn)}
		_, err := all.list([]*inventory.Entry{placed})
		decoded[&object.JSON[0]] = all.terms[placed]
		return all.terms[placed], err
	}
	table := make([]item, len(units))
	for i, unit := range units {
		owners := make([]*ast.Term, len(unit.Owners))
		for j, owner := range unit.Owners {
			object, err := decode(owner.Object, owner)
			if err != nil {
				return nil, err
			}
			if owners[j] = ast.ObjectTerm(entry("object", object), entry("cluster", ast.StringTerm(owner.Cluster))); owner.After.JSON != nil {
				after, err := decode(owner.After, owner)
				if err != nil {
					return nil, err
				}
				owners[j] = with(owners[j], "after", after)
			}
			for key, holds := range map[string]bool{"moved": owner.Moved, "retargeted": owner.Retargeted} {
				if holds {
					owners[j] = with(owners[j], key, ast.InternedTerm(true))
				}
			}
		}
		table[i] = item{ast.StringTerm(unit.Name), ast.ObjectTerm(
			entry("dirs", stringList(unit.Dirs)), entry("owners", ast.ArrayTerm(owners...)),
			entry("followed", ast.InternedTerm(unit.Followed)), entry("chart", ast.InternedTerm(unit.Chart)),
			entry("uncertain", ast.InternedTerm(unit.Uncertain)),
			entry("seen", stringList(unit.Seen)), entry("partial", ast.InternedTerm(len(unit.Generators) > 0)),
		)}
		if unit.ChartName != "" {
			table[i][1] = with(table[i][1], "chartName", ast.StringTerm(unit.ChartName))
		}
	}
	return ast.ObjectTerm(table...), nil
}

// obstacleList gives what following the owners met, each with its object.
func (all *subjects) obstacleList() *ast.Term {
	var terms []*ast.Term
	add := func(on *inventory.Entry, obstacle inventory.Obstacle) {
		steps := make([]*ast.Term, len(obstacle.Path))
		for j, step := range obstacle.Path {
			if steps[j] = ast.StringTerm(step.Key); step.InList {
				steps[j] = ast.InternedTerm(step.Index)
			}
		}
		terms = append(terms, ast.ObjectTerm(
			entry("kind", ast.StringTerm(string(obstacle.Kind))), entry("path", ast.ArrayTerm(steps...)),
			entry("object", all.terms[on]),
			entry("message", ast.StringTerm(obstacle.Message)), entry("help", ast.StringTerm(obstacle.Help)),
		))
	}
	for _, gap := range all.Gaps() {
		if gap.Index == inventory.NoIndex {
			_, _ = all.list([]*inventory.Entry{gap.Entry}) // it has no fields that could fail to decode
		}
		add(gap.Entry, inventory.Obstacle{Kind: inventory.Unseen, Message: gap.Reason, Help: gap.Help})
	}
	byPosition := sync.OnceValue(all.ByPosition)
	for _, obstacle := range all.Input.Obstacles {
		if obstacle.Kind != inventory.Unseen {
			add(byPosition()[inventory.Position{Unit: obstacle.Unit, Index: obstacle.Index}], obstacle)
		}
	}
	return ast.ArrayTerm(terms...)
}

// targetTable gives, by each Application's key, what it sends and where.
func (all *subjects) targetTable() *ast.Term {
	byPosition := sync.OnceValue(all.ByPosition)
	table := make([]item, len(all.Input.Targets))
	for i, target := range all.Input.Targets {
		objects := make([]*ast.Term, len(target.Objects))
		for j, sent := range target.Objects {
			scope := "unknown"
			if sent.ClusterScoped {
				scope = "cluster"
			} else if sent.Namespaced {
				scope = "namespace"
			}
			objects[j] = ast.ObjectTerm(
				entry("group", ast.StringTerm(sent.Group)), entry("kind", ast.StringTerm(sent.Kind)), entry("scope", ast.StringTerm(scope)),
				entry("namespace", ast.StringTerm(sent.Namespace)), entry("name", ast.StringTerm(sent.Name)),
			)
		}
		table[i] = item{ast.StringTerm(byPosition()[target.Position].Key), ast.ObjectTerm(
			entry("names", stringList(target.Names)), entry("servers", stringList(target.Servers)), entry("objects", ast.ArrayTerm(objects...)),
		)}
	}
	return ast.ObjectTerm(table...)
}
