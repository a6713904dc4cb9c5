package policies_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/validate"
)

var update = flag.Bool("update", false, "rewrite compiled/, docs/rules.md and docs/rules/")

const generated = "<!-- Generated from policies/rules by `go test ./policies -run TestPages -update`. -->\n\n"

// everyRule is an engine of the whole library, as it is on disk.
func everyRule(t testing.TB) *lint.Engine {
	t.Helper()
	library, err := lint.Open(os.DirFS("."))
	if err != nil {
		t.Fatal(err)
	}
	engine, err := library.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func TestFoldersAreComplete(t *testing.T) {
	for _, rule := range check.Rules(everyRule(t), validate.Checker{}) {
		t.Run(rule.ID, func(t *testing.T) {
			dir := "rules/" + rule.ID
			if rule.Description == "" || rule.Help == "" {
				t.Error("the metadata needs a description and custom.help")
			}
			about := "\n" + string(readFile(t, dir+"/about.md"))
			for _, heading := range []string{"Cause", "Remedy", "Evidence"} {
				if !strings.Contains(about, "\n## "+heading+"\n") {
					t.Errorf("about.md has no section %s", heading)
				}
			}
			// TestCases runs both examples.
			fires := func(c testCase) bool {
				return slices.ContainsFunc(c.want, func(line string) bool { return strings.Fields(line)[1] == rule.ID })
			}
			if !fires(readCase(t, dir+"/bad.txtar")) {
				t.Error("bad.txtar must want a finding of this rule")
			}
			if good := readCase(t, dir+"/good.txtar"); fires(good) || !slices.Contains(good.judged, rule.ID) {
				t.Error("good.txtar must list this rule under want-not")
			}
		})
	}
}

func TestPages(t *testing.T) {
	rules := check.Sorted(append(check.Rules(everyRule(t), validate.Checker{}), filecheck.Rules()...))
	pages := map[string]string{"../docs/rules.md": generated + index(rules)}
	for _, rule := range rules {
		pages["../docs/rules/"+rule.ID+".md"] = generated + rule.Page
	}
	checkGenerated(t, pages, append(glob(t, "../docs/rules/*"), "../docs/rules.md"))
}

func index(rules []check.Rule) string {
	var page strings.Builder
	page.WriteString(`# Rules

An **error** says that something will fail or lose data on that cluster, and stops the write. A **warning** says that it
will hurt under a named condition. Rules see a whole cluster: its overlays, its context and its baseline. A value that
holds a Flux ` + "`${VAR}`" + ` is unknown, and a rule that lacks a fact says which.

` + "`ensemblectl explain RULE`" + ` prints a rule's page. See [configuration](configuration.md) for levels and waivers, and
[custom policies](policies.md) for rules of your own.

| Rule | Fires when | Highest level | Uses the baseline |
|---|---|---|---|
`)
	for _, rule := range rules {
		baseline := map[bool]string{true: "yes", false: "no"}[rule.Baseline]
		fmt.Fprintf(&page, "| [`%s`](rules/%[1]s.md) | %s | %s | %s |\n", rule.ID, rule.Title, rule.Level, baseline)
	}
	return page.String()
}
