package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/report"
)

func on(cluster string, changes ...report.Change) []report.Change {
	for i := range changes {
		changes[i].Cluster, changes[i].Overlay = cluster, "overlays/"+cluster
	}
	return changes
}

// edited makes a change of a text in which each «old|new» is an edit.
func edited(t *testing.T, text string) report.Change {
	t.Helper()
	var before, after strings.Builder
	for {
		same, rest, found := strings.Cut(text, "«")
		edit, rest, _ := strings.Cut(rest, "»")
		old, current, _ := strings.Cut(edit, "|")
		before.WriteString(same + old)
		after.WriteString(same + current)
		if text = rest; !found {
			return changed(t, before.String(), after.String())
		}
	}
}

func workload(name, pod string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}, spec: {template: " + pod + "}}"
}

func TestDiffOfARelease(t *testing.T) {
	const labels = `labels: {helm.sh/chart: web-«1.0.0|1.1.0», app.kubernetes.io/version: "«1|2»"}`
	sums := "«" + strings.Repeat("a", 64) + "|" + strings.Repeat("b", 64) + "»"
	var changes []report.Change
	for i, cluster := range []string{"dev", "prod"} {
		settings := "settings-«2456789bc%[1]d|fghkmt245%[1]d»"
		changes = append(changes, on(cluster,
			edited(t, `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {chart: {spec: {chart: web, version: «1.0.0|1.1.0»}}}}`),
			edited(t, workload("web", `{metadata: {`+labels+`}, spec: {containers: [{name: web, image: "host:5000/web:«1|2»"}]}}`)),
			edited(t, workload("worker", `{metadata: {annotations: {checksum/config: `+sums+`}}}`)),
			edited(t, workload("reader", fmt.Sprintf(`{spec: {volumes: [{name: v, configMap: {name: `+settings+`}}]}}`, i+4))),
			edited(t, `{apiVersion: v1, kind: Service, metadata: {name: web, namespace: `+cluster+`, `+labels+`}}`),
			edited(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, `+labels+`}}`),
			changed(t, configMap(fmt.Sprint("settings-2456789bc", i+4), "site="+cluster+"\nlevel=info\n"), ""),
			changed(t, "", configMap(fmt.Sprint("settings-fghkmt245", i+4), "site="+cluster+"\nlevel=debug\n")),
		)...)
	}
	login := func(hash, password string) string {
		return strings.Replace(secret("stringData: {user: admin-name, password: "+password+"}"), "db", "db-"+hash, 1)
	}
	changes = append(changes, changed(t, "", login("tttttttttt", "new-value")), changed(t, login("2222222222", "old-value"), ""))
	for i := range 4 {
		changes = append(changes, changed(t, configMap(fmt.Sprint("gone-", i), "x"), ""))
	}
	r := passing()
	r.Inflated = []report.ChartChange{{Cluster: "dev", Name: "cache", Before: "3.0.0", After: "3.1.0"}}
	for _, format := range report.DiffFormats {
		golden(t, "diff-release."+format, writeDiff(t, r, changes, format))
	}

	var full strings.Builder
	if err := report.WriteDiff(&full, r, changes, "text", report.Style{FullDiff: true}); err != nil {
		t.Fatal(err)
	}
	if got := full.String(); !strings.Contains(got, "3 added, 12 changed, 7 removed on 2 clusters") || strings.Count(got, "\n+    helm.sh/chart") != 4 {
		t.Errorf("the full diff is\n%s", got)
	}
}

func TestDiffNamesVersions(t *testing.T) {
	resource := func(kind, spec string) string {
		return "{apiVersion: example.com/v1, kind: " + kind + ", metadata: {name: a}, spec: " + spec + "}"
	}
	digests := "«" + strings.Repeat("1", 64) + "|" + strings.Repeat("2", 64) + "»"
	for want, text := range map[string]string{
		"OCI source host/charts/a: 1.0 -> 1.10": resource("OCIRepository", `{url: "oci://host/charts/a", ref: {tag: "«1.0|1.10»"}}`),
		"chart a: 1.0.0 -> 2.x":                 resource("Application", `{source: {chart: a, targetRevision: «1.0.0|2.x»}}`),
		"chart b: 1 -> 2":                       resource("ApplicationSet", `{template: {spec: {sources: [{ref: v}, {chart: b, targetRevision: «1|2»}]}}}`),
		"image host/a: 1 -> 2":                  resource("HelmRelease", `{values: {image: {registry: host, repository: a, tag: «1|2»}}}`),
		"image pg: 16 -> 17":                    resource("Cluster", `{imageName: "pg:«16|17»"}`),
		"image a: 1@sha256:111111111111 -> 1@sha256:222222222222 on":    resource("Pod", `{containers: [{image: "a:1@sha256:`+digests+`"}]}`),
		"image a: 1 (dropped) on cluster prod\n  image b: latest (new)": resource("Pod", `{containers: [{image: "«a:1|b»"}]}`),
	} {
		if got := writeDiff(t, passing(), []report.Change{edited(t, text)}, "text"); !strings.HasPrefix(got, "Versions\n  "+want) {
			t.Errorf("want %q, got\n%s", want, got)
		}
	}
}

func TestDiffFoldsNothingThatMatters(t *testing.T) {
	pod := func(fields string) report.Change { return edited(t, workload("a", fields)) }
	secretImage := passing()
	secretImage.SecretTexts = []string{"private-tag"}
	relabelled := edited(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: zk, labels: {chart: «a|b»}}}`)
	for name, test := range map[string]struct {
		report  *report.Report
		changes []report.Change
		want    string
	}{
		"a selector":         {passing(), on("a", pod(`{selector: {matchLabels: {app.kubernetes.io/version: «a|b»}}}`)), "+        app.kubernetes.io/version: b"},
		"a label that comes": {passing(), on("a", pod(`{metadata: {labels: {«x|chart»: a}}}`)), "+        chart: a"},
		"a setting":          {passing(), on("a", pod(`{metadata: {annotations: {upstream-hash-by: «host|path»}}}`)), "+        upstream-hash-by: path"},
		"an unpaired name":   {passing(), on("a", pod(`{secretName: db-«2222222222|tttttttttt»}`)), "+    secretName: db-tttttttttt"},
		"a dangerous change": {passing(prunedClaim()), []report.Change{relabelled}, "+    chart: b"},
		"a secret version":   {secretImage, on("a", pod(`{image: "a:«1|private-tag»"}`)), "+    image: a:(hidden, new)"},
		"the same line in another field": {
			passing(), append(on("a", pod(`{requests: {cpu: «1|2»}}`)), on("b", pod(`{limits: {cpu: «1|2»}}`))...), "2 changed on 2 clusters",
		},
		"the same line in another item": {
			passing(), append(on("a", pod(`{rules: [{on: pods, verbs: [«get|delete»]}]}`)), on("b", pod(`{rules: [{on: secrets, verbs: [«get|delete»]}]}`))...), "secrets",
		},
		"a maker's name":  {passing(), on("a", pod(`{metadata: {annotations: {vault.hashicorp.com/id: «a|b»`+strings.Repeat("0", 32)+`}}}`)), "/id: b000"},
		"a secret as key": {secretImage, on("a", pod(`{tokens: {«a|private-tag»: admin}}`)), "(hidden, new): admin"},
		"a long removal with a finding": {
			passing(prunedClaim()), []report.Change{changed(t, strings.Replace(claim, "}}", "}, a: ["+strings.Repeat("b, ", 50)+"]}", 1), "")}, "-kind: PersistentVolumeClaim",
		},
		"two successors": {passing(), []report.Change{
			changed(t, configMap("c-2222222222", "1"), ""), changed(t, "", configMap("c-4444444444", "2")), changed(t, "", configMap("c-5555555555", "3")),
		}, "2 added, 1 removed"},
	} {
		if got := writeDiff(t, test.report, test.changes, "text"); !strings.Contains(got, test.want) || strings.Contains(got, "private-tag") {
			t.Errorf("%s: want %q, got\n%s", name, test.want, got)
		}
	}
}
