package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A findingID recognises a finding from one lint to the next. It leaves out
// the message, which may change with the object's other fields.
type findingID struct {
	subject
	cluster, rule, path, container string
}

func idOf(f report.Finding) findingID {
	return findingID{subjectOf(f), f.Cluster, f.Rule, pointer(f.Path), f.Container}
}

// A repairID is a finding together with what it asks for.
type repairID struct {
	findingID
	repair string
}

func repairOf(f report.Finding) repairID { return repairID{idOf(f), string(encode(f.Repair))} }

func repairsIn(r *report.Report) map[repairID]bool {
	repairs := map[repairID]bool{}
	for _, f := range r.Findings {
		repairs[repairOf(f)] = true
	}
	return repairs
}

// A fault is a reason not to keep a group of repairs, and the object it shows on.
type fault struct {
	subject subject
	reason  string
	vague   bool // any repair of the same overlay may be the cause
}

// judge compares the findings before a group of repairs with those after it.
func judge(before *report.Report, next state) (faults []fault) {
	errorsBefore, changesBefore := map[findingID]int{}, map[findingID]int{}
	for _, f := range slices.Concat(before.Findings, before.Waived) {
		if f.Change {
			changesBefore[idOf(f)]++
		}
	}
	for _, f := range before.Findings {
		if f.Level == check.Error {
			errorsBefore[idOf(f)]++
		}
	}

	// What a change does to deployed objects counts whatever its level, and even if it is waived.
	for _, f := range slices.Concat(next.report.Findings, next.report.Waived) {
		if !f.Change {
			continue
		}
		touched := slices.ContainsFunc(next.changes[subjectOf(f)].ops, func(op check.Operation) bool { return overlap(op.Path, f.Path) })
		if changesBefore[idOf(f)]--; changesBefore[idOf(f)] < 0 || touched {
			faults = append(faults, fault{subject: subjectOf(f), reason: "it is deployed, and the repair would cause " + describe(f)})
		}
	}
	standing := repairsIn(next.report)
	for _, f := range next.repaired {
		if standing[repairOf(f)] {
			faults = append(faults, fault{subject: subjectOf(f), reason: "the finding would still stand after its repair"})
		} else if f.Level == check.Error {
			errorsBefore[idOf(f)]--
		}
	}
	for _, f := range next.report.Findings {
		if f.Level != check.Error {
			continue
		}
		if errorsBefore[idOf(f)]--; errorsBefore[idOf(f)] < 0 {
			faults = append(faults, fault{subject: subjectOf(f), reason: "the repair would cause " + describe(f)})
		}
	}
	return faults
}

func describe(f report.Finding) string {
	return fmt.Sprintf("%s on %s: %s", f.Rule, f.Object, f.Message)
}

// overlap reports whether one field lies in the other.
func overlap(a, b manifest.Path) bool {
	shorter := min(len(a), len(b))
	return shorter > 0 && slices.Equal(a[:shorter], b[:shorter])
}

// A request is a subject as one cluster sees it.
type request struct {
	subject
	cluster string
}

// requests holds the operations that each cluster's findings ask for.
type requests map[request][]check.Operation

func requestsIn(r *report.Report) requests {
	asked := requests{}
	for _, f := range r.Findings {
		by := request{subjectOf(f), f.Cluster}
		asked[by] = append(asked[by], f.Repair...)
	}
	return asked
}

// objection says why a repair may not even be tried, or returns "".
func (asked requests) objection(o *overlay, f report.Finding, hidden secret.Values) string {
	if f.Object.IsSecret() {
		return "a patch could show the Secret's values; edit the source by hand"
	}
	for _, op := range guarded(o.objects[f.Object], f.Repair) {
		if !strings.HasSuffix(op.Path, "/name") && hidden.In(op.Value) {
			return "the patch would quote a file that Git encrypts or ignores; edit the source by hand"
		}
	}
	for _, op := range f.Repair {
		// One more rule in a role breaks nothing on a cluster that does without it.
		if f.Object.Group == "rbac.authorization.k8s.io" && op.Op == "add" && slices.Equal(op.Path, manifest.Path{manifest.Key("rules"), appendStep}) {
			continue
		}
		for _, cluster := range o.clusters {
			theirs := asked[request{subjectOf(f), cluster}]
			if !slices.ContainsFunc(theirs, func(other check.Operation) bool { return sameOperation(op, other) }) {
				return fmt.Sprintf("%s is also on cluster %s, which does not ask for this repair; give each cluster its own overlay", f.Overlay, cluster)
			}
		}
	}
	return ""
}
