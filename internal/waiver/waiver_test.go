package waiver_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/waiver"
)

var today = time.Date(2030, 6, 1, 12, 0, 0, 0, time.UTC)

var web = config.Subject{
	Rule: "r", Kind: "Pod", Name: "web", Cluster: "prod", Overlay: "apps/web", Namespace: "shop", Container: "app", Field: "spec.env[*].value",
}

func parse(t *testing.T, text string) []config.Waiver {
	t.Helper()
	parsed, err := config.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Waivers
}

func TestLedger(t *testing.T) {
	const exact = "object: Pod/web"
	for name, test := range map[string]struct {
		keys                     string
		findings                 int
		change, spent, deploying bool
		excused                  bool
		complaint                string
	}{
		"by name":                  {keys: exact, findings: 3, excused: true},
		"another name":             {keys: "object: Pod/we", complaint: "excuses nothing"},
		"a pattern":                {keys: "object: Pod/*", excused: true},
		"a pattern for any kind":   {keys: `object: "*/w*"`, excused: true},
		"another kind's pattern":   {keys: "object: Secret/*", complaint: "excuses nothing"},
		"globs of places":          {keys: exact + `, cluster: "{dev,prod}", namespace: "sh*", overlay: "apps/*"`, excused: true},
		"other clusters":           {keys: exact + `, cluster: "{dev,lab}"`, complaint: "excuses nothing"},
		"a field with any index":   {keys: exact + `, field: "spec.env[7].value"`, excused: true},
		"another field":            {keys: exact + ", field: spec.env", complaint: "excuses nothing"},
		"within its count":         {keys: exact + ", count: 2", findings: 2, excused: true},
		"past its count":           {keys: exact + ", count: 2", findings: 3, complaint: "`count: 2`"},
		"a change":                 {keys: exact, change: true, excused: true},
		"a change, by pattern":     {keys: "object: Pod/*", change: true, complaint: "is a pattern"},
		"a second change":          {keys: exact, change: true, spent: true, complaint: "is in the baseline"},
		"deployed, and no change":  {keys: exact, spent: true, excused: true},
		"on its last day":          {keys: exact + ", expires: 2030-06-01", excused: true},
		"expired":                  {keys: exact + ", expires: 2030-05-31", complaint: "expired on"},
		"expired, while deploying": {keys: exact + ", expires: 2030-05-31", deploying: true, excused: true, complaint: "expired on"},
	} {
		t.Run(name, func(t *testing.T) {
			ledger := waiver.NewLedger(parse(t, "waivers: [{rule: r, reason: why, "+test.keys+"}]"), today, test.deploying)
			claims := slices.Repeat([]waiver.Claim{{Subject: web, Change: test.change}}, max(test.findings, 1))
			for _, reason := range ledger.Excuse(claims, func(config.Waiver) bool { return test.spent }) {
				if (reason == "why") != test.excused {
					t.Errorf("the reason is %q", reason)
				}
			}
			found, _ := ledger.Review(func(string) bool { return false }, func(config.Waiver) waiver.Reach { return waiver.All }, false)
			if (len(found) == 1) != (test.complaint != "") || len(found) > 0 && !strings.Contains(found[0].Message, test.complaint) {
				t.Errorf("got %v, want %q", found, test.complaint)
			}
		})
	}
}

// standing returns the findings that no waiver excuses.
func standing(waivers []config.Waiver, findings []config.Subject) (left []config.Subject) {
	claims := make([]waiver.Claim, len(findings))
	for i, s := range findings {
		claims[i].Subject = s
	}
	for i, reason := range waiver.NewLedger(waivers, today, false).Excuse(claims, nil) {
		if reason == "" {
			left = append(left, findings[i])
		}
	}
	return left
}

func TestOneFaultOnManyClustersIsOneWaiver(t *testing.T) {
	request := waiver.Request{Reason: "why", Clusters: map[string][]string{}}
	for _, name := range []string{"c", "a", "b"} {
		s := web
		s.Cluster, s.Overlay = name, "sites/"+name+"/web"
		request.Wanted, request.Clusters[s.Overlay] = append(request.Wanted, s), []string{name}
	}
	want := config.Waiver{Subject: web, Count: 1, Reason: "why"}
	want.Cluster, want.Overlay = "", "sites/{a,b,c}/web"
	if diff := cmp.Diff([]config.Waiver{want}, waiver.Propose(request)); diff != "" {
		t.Error(diff)
	}
	request.Followed, want.Cluster = map[string]bool{"sites/a/web": true}, "{a,b,c}"
	if diff := cmp.Diff([]config.Waiver{want}, waiver.Propose(request)); diff != "" {
		t.Error(diff)
	}
}

func TestProposeLeavesAnExpiredWaiverToItsOwner(t *testing.T) {
	existing := parse(t, "waivers: [{rule: r, object: Pod/web, reason: old, expires: 2030-01-01}]")
	if got := waiver.Propose(waiver.Request{Reason: "new", Wanted: []config.Subject{web}, Existing: existing, Now: today}); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

// Whatever the names, the saved waivers excuse every finding, and no further one.
func TestProposedWaiversHoldTheLine(t *testing.T) {
	overlays := []string{".", "a", "a/b", "a/c/b", "a/*", "x,y", "{z}", `w\v`, "no", "Kustomization flux-system/apps"}
	clusters := []string{"dev", "prod", "1.10"}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		finding := func() config.Subject {
			return config.Subject{
				Rule: pick("r", "s"), Kind: "Pod", Name: pick("a", "${APP}", "b:c"), Cluster: pick(clusters...), Overlay: pick(overlays...),
				Namespace: "n", Container: pick("", "app"), Field: pick("", "spec.a[*]", "data.#x: y"),
			}
		}
		request := waiver.Request{Reason: "yes: # é \x7f\u0090", Clusters: map[string][]string{}}
		for _, overlay := range overlays {
			request.Clusters[overlay] = clusters
		}
		for range 100 {
			request.Wanted = append(request.Wanted, finding())
		}
		saved, err := waiver.AppendTo([]byte(pick("# Mine.\n", "{output: out}")), waiver.Propose(request))
		if err != nil {
			t.Fatal(err)
		}
		request.Existing = parse(t, string(saved))
		if left := standing(request.Existing, request.Wanted); len(left) > 0 {
			t.Fatalf("seed %d: %v still stand in\n%s", seed, left, saved)
		}
		if again := waiver.Propose(request); len(again) > 0 {
			t.Fatalf("seed %d: %v are proposed twice", seed, again)
		}
		fresh := finding()
		if len(standing(request.Existing, append(request.Wanted, fresh))) == 0 {
			t.Fatalf("seed %d: the new finding %v passes in\n%s", seed, fresh, saved)
		}
	}
}

func TestAProposedWaiverNamesOneObject(t *testing.T) {
	for _, name := range []string{"*", "w?b", "{web,db}", "[w]eb"} {
		odd := web
		odd.Name = name
		waivers := waiver.Propose(waiver.Request{Reason: "old", Wanted: []config.Subject{odd}})
		if left := standing(waivers, []config.Subject{odd, web}); len(left) != 1 || !waivers[0].Names(odd) || waivers[0].Covers(web) {
			t.Errorf("%s: with %v, what stands is %v", name, waivers, left)
		}
	}
}
