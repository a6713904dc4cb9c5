//go:build integration

package apiserver

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

const (
	rounds            = 40
	questionsPerRound = 100
)

// The vocabulary is small, so that grants and requests meet, and holds near misses.
var (
	namespaces = []string{"red", "blue"}
	scopes     = []string{"", "red", "blue"}
	accounts   = []string{"operator", "default"}
	roleNames  = []string{"reader", "writer"}

	askedVerbs     = []string{"update", "watch"}
	askedGroups    = []string{"", "example.com"}
	askedResources = []string{"widgets", "widgets/finalizers", "widgets/status", "pods"}
	askedNames     = []string{"", "one", "two"}

	grantedVerbs     = append([]string{"*", "patch", "UPDATE"}, askedVerbs...)
	grantedGroups    = append([]string{"*", "*.com"}, askedGroups...)
	grantedResources = append([]string{"*", "*/finalizers", "widgets/*", "*/*", "widget"}, askedResources...)
	grantedNames     = append([]string{"*"}, askedNames...)
)

func TestRBACAgreesWithTheServer(t *testing.T) {
	source, err := os.ReadFile("testdata/allowed.rego")
	harness.Must(t, err)
	library := loadRule(t, "allowed", lint.Module{File: "policy/allowed.rego", Source: string(source)})
	s := startServer(t)
	for _, name := range namespaces {
		s.applyAll(t, namespace(t, name))
	}

	allowed := 0
	for seed := range uint64(rounds) {
		allowed += compareRound(t, s, library, seed)
	}
	const asked = rounds * questionsPerRound
	t.Logf("the server allowed %d of %d requests", allowed, asked)
	if allowed < asked/4 || allowed > asked*3/4 {
		t.Error("one answer is too rare for the comparison to mean much")
	}
}

// compareRound returns how many of one seed's requests the server allowed.
func compareRound(t *testing.T, s *server, library rule, seed uint64) (allowed int) {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	grants := append(g.roles(t), g.bindings(t)...)
	s.applyAll(t, grants...)
	defer s.deleteAll(t, grants...)
	s.awaitAuthorizer(t)

	questions := make([]manifest.Object, questionsPerRound)
	want := make([]bool, questionsPerRound)
	for i := range questions {
		who := account{g.pick(namespaces), g.pick(accounts)}
		what := request{g.pick(askedVerbs), g.pick(askedGroups), g.pick(askedResources), g.pick(askedNames), g.pick(scopes)}
		want[i] = s.allows(t, who, what)
		questions[i] = parse(t, `{apiVersion: example.com/v1, kind: Question, metadata: {name: q%d}, spec: %s}`,
			i, toJSON(t, tree{"account": who, "request": what}))
	}

	findings := library.findings(t, inventory.Input{Units: overlay(slices.Concat(grants, questions)...)})
	for i, question := range questions {
		if got := slices.ContainsFunc(findings, func(f check.Finding) bool { return f.Object == question.ID }); got != want[i] {
			for _, grant := range grants {
				t.Logf("%s", grant.JSON)
			}
			t.Fatalf("seed %d: the library says %t and the server %t to %s", seed, got, want[i], question.JSON)
		}
		if want[i] {
			allowed++
		}
	}
	return allowed
}

type generator struct{ *rand.Rand }

func (g generator) pick(from []string) string { return from[g.IntN(len(from))] }

func (g generator) some(from []string) []string {
	picked := make([]string, 1+g.IntN(3))
	for i := range picked {
		picked[i] = g.pick(from)
	}
	return picked
}

// roles reuses each name in every scope, and leaves some out for bindings to miss.
func (g generator) roles(t *testing.T) []manifest.Object {
	t.Helper()
	var roles []manifest.Object
	for _, scope := range scopes {
		for _, name := range roleNames {
			if g.IntN(6) > 0 {
				roles = append(roles, role(t, scope, name, g.rules()...))
			}
		}
	}
	return roles
}

func (g generator) rules() []policyRule {
	rules := make([]policyRule, g.IntN(7))
	for i := range rules {
		rules[i] = policyRule{APIGroups: g.some(grantedGroups), Resources: g.some(grantedResources), Verbs: g.some(grantedVerbs)}
		if g.IntN(3) == 0 {
			rules[i].ResourceNames = g.some(grantedNames)
		}
	}
	return rules
}

func (g generator) bindings(t *testing.T) []manifest.Object {
	t.Helper()
	bindings := make([]manifest.Object, 12)
	for i := range bindings {
		scope := g.pick(scopes)
		bound := manifest.ID{Kind: "ClusterRole", Name: g.pick(roleNames)}
		switch {
		case g.IntN(25) == 0:
			bound.Name = "cluster-admin"
		case scope != "" && g.IntN(2) == 0:
			bound.Kind = "Role"
		}
		bindings[i] = binding(t, scope, fmt.Sprint("binding-", i), bound, g.subject(scope), g.subject(scope))
	}
	return bindings
}

func (g generator) subject(scope string) subject {
	who := account{g.pick(namespaces), g.pick(accounts)}
	choices := []subject{
		{Kind: "ServiceAccount", Name: who.Name, Namespace: who.Namespace},
		{Kind: "User", Name: who.user()},
		{Kind: "Group", Name: "system:serviceaccounts:" + who.Namespace},
		{Kind: "Group", Name: g.pick([]string{"system:serviceaccounts", "system:authenticated", "system:unauthenticated"})},
		{Kind: "User", Name: g.pick([]string{who.Name, "*", "system:serviceaccounts"})},
		{Kind: "Group", Name: g.pick([]string{who.user(), "*", "system:serviceaccount:" + who.Namespace})},
	}
	if scope != "" { // only a RoleBinding lends its namespace to a subject
		choices = append(choices, subject{Kind: "ServiceAccount", Name: who.Name})
	}
	return choices[g.IntN(len(choices))]
}
