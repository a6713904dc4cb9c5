package gate

import (
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// cover starts a report with what the run saw, and what it could not judge.
func cover(chosen selection.Selection, verdicts []verdict, rules ruleSet) *report.Report {
	result := &report.Report{Notes: slices.Clone(chosen.Notes)}
	checked, counted, schemaless := &result.Checked, map[string]bool{}, map[check.Schemaless]bool{}
	for _, v := range verdicts {
		name := v.cluster.Chosen.Name
		checked.Clusters = append(checked.Clusters, name)
		result.Notes = slices.Concat(result.Notes, v.cluster.Notes, v.BaselineNotes)
		current, previous := load.ByName(v.cluster.Units), load.ByName(v.cluster.Previous)
		for _, object := range v.Schemaless {
			if current[object.Overlay].Named && !schemaless[object] {
				schemaless[object] = true
				checked.Schemaless = append(checked.Schemaless, object.Object)
			}
		}
		for _, unit := range v.cluster.Units {
			if unit.Named && isEmptyBootstrap(unit) {
				result.Notes = append(result.Notes, emptyBootstrap(v.cluster, unit))
			}
			switch {
			case !unit.Named:
				if checked.Siblings++; unit.Folder != "" {
					checked.SiblingOverlays++
				}
			case unit.Name == load.PlainUnit:
				countPlain(checked, unit)
				checked.Workloads += v.Workloads[unit.Name]
			case unit.Followed:
				checked.Followed = append(checked.Followed, report.Followed{
					Cluster: name, Overlay: unit.Name, Owner: unit.Owners[0].Object.ID, Source: unit.Source, Objects: len(unit.Content.Files),
				})
				for _, built := range unit.Content.Builds {
					if built.Recipe.Chart != nil { // these say what was assumed or not checked
						result.Notes = append(result.Notes, built.Notes...)
					}
				}
				checked.Objects += len(unit.Content.Files)
				checked.Workloads += v.Workloads[unit.Name]
			case !counted[unit.Name]: // an overlay on two clusters counts once
				if counted[unit.Name] = true; unit.Folder == "" {
					checked.EntryPoints++
				}
				checked.Overlays = append(checked.Overlays, unit.Name)
				checked.Objects += len(unit.Content.Files)
				checked.Workloads += v.Workloads[unit.Name]
				for _, built := range unit.Content.Builds {
					result.Notes = append(result.Notes, built.Notes...)
				}
			}
		}

		for _, undecided := range slices.Concat(v.Undecided, withoutBaseline(v.cluster, rules)) {
			if answersFor(chosen, current, previous, undecided.Overlay) {
				result.Undecided = append(result.Undecided, report.Undecided{Undecided: undecided, Cluster: name})
			}
		}
		for _, unseen := range v.Unseen {
			if answersFor(chosen, current, previous, unseen.Overlay) {
				result.Unseen = append(result.Unseen, report.Unseen{Unseen: unseen, Cluster: name})
			}
		}
	}
	return result
}

func countPlain(checked *report.Coverage, unit load.Unit) {
	plain, _ := unit.Content.Load() // they were parsed as they were read
	args := map[string]bool{}
	for _, from := range plain.Origins {
		args[from.File.Arg] = true
	}
	checked.Objects += len(plain.Objects)
	checked.Plain += len(args)
	checked.Overlays = slices.AppendSeq(checked.Overlays, maps.Keys(args))
}

// withoutBaseline says of each unit whose baseline does not build that no change in it was judged.
func withoutBaseline(c load.Cluster, rules ruleSet) (undecided []check.Undecided) {
	for _, unit := range c.NoBaseline {
		for _, rule := range rules.list {
			if rule.Baseline && !rules.isOff(rule.ID) && !filecheck.Has(rule.ID) {
				undecided = append(undecided, check.Undecided{Rule: rule.ID, Fact: report.BaselineFact, Overlay: unit})
			}
		}
	}
	return undecided
}
