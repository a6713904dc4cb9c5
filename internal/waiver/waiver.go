// Package waiver matches findings with the waivers of ensemble.yaml, reports
// the waivers that have expired or excuse nothing, and proposes new ones.
package waiver

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Ledger records what became of each waiver in one run.
type Ledger struct {
	entries []*entry
	index   index
	// A running deployment must never be stopped by the date alone.
	deploying bool
}

type entry struct {
	config.Waiver
	expired bool
	outcome outcome
}

// An outcome is the most that a waiver did for any finding.
type outcome int

const (
	matchedNothing    outcome = iota
	patternForChange          // it fits a change's object, but does not name it
	tooMany                   // an object has more findings than its count
	alreadyInBaseline         // it names a change, but has excused one before
	excused
)

// NewLedger starts a run's ledger. While deploying, an expired waiver still excuses.
func NewLedger(waivers []config.Waiver, now time.Time, deploying bool) *Ledger {
	ledger := &Ledger{index: newIndex(waivers), deploying: deploying}
	for _, w := range waivers {
		ledger.entries = append(ledger.entries, &entry{Waiver: w, expired: w.Expired(now)})
	}
	return ledger
}

// A Claim is a finding that a waiver might excuse.
type Claim struct {
	config.Subject
	Change bool // it was found by comparing with the baseline
}

// Excuse gives each finding the reason of the first waiver that covers it, or none. It takes
// all findings of an object at once. A waiver for which spent is true excuses no further change.
func (l *Ledger) Excuse(claims []Claim, spent func(config.Waiver) bool) (reasons []string) {
	type use struct {
		waiver int
		object config.Subject
	}
	covering, counts := make([][]int, len(claims)), map[use]int{}
	for i, claim := range claims {
		covering[i] = l.index.covering(claim.Subject)
		for _, place := range covering[i] {
			counts[use{place, objectOf(claim.Subject)}]++
		}
	}
	reasons = make([]string, len(claims))
	for i, claim := range claims {
		for _, place := range covering[i] {
			switch w := l.entries[place]; {
			case w.expired && !l.deploying:
			case claim.Change && !w.Names(claim.Subject):
				w.outcome = max(w.outcome, patternForChange)
			case claim.Change && spent(w.Waiver):
				w.outcome = max(w.outcome, alreadyInBaseline)
			// Nothing tells the new finding from the old, so all of them stand.
			case w.Count > 0 && counts[use{place, objectOf(claim.Subject)}] > w.Count:
				w.outcome = max(w.outcome, tooMany)
			default:
				w.outcome, reasons[i] = excused, cmp.Or(reasons[i], w.Reason)
			}
		}
	}
	return reasons
}

// objectOf leaves of a subject its rule and its object, in its place.
func objectOf(s config.Subject) config.Subject {
	s.Container, s.Field = "", ""
	return s
}

// A Reach says how much of what a waiver could excuse was linted.
type Reach int

// The reaches.
const (
	None Reach = iota
	Some
	All
)

// Review reports the waivers that have expired or excuse nothing. It passes over
// those whose rule is off. With strict, a warning would stop a deployment, so it is a note.
func (l *Ledger) Review(isOff func(rule string) bool, reach func(config.Waiver) Reach, strict bool) (findings []report.Finding, notes []string) {
	const renew = "remove its cause and then the waiver, or set a later date"
	for _, w := range l.entries {
		name := fmt.Sprintf("the waiver of %s for %s/%s", w.Rule, w.Kind, w.Name)
		expiry := name + " expired on " + w.Expires.Format(time.DateOnly)
		switch {
		case isOff(w.Rule):
		case l.deploying && w.expired && w.outcome == excused && strict:
			notes = append(notes, expiry)
		case l.deploying && w.expired && w.outcome == excused:
			findings = append(findings, w.finding(report.ExpiredWaiver, check.Warning, expiry, renew))
		case l.deploying, w.outcome == excused:
		case w.expired && reach(w.Waiver) != None:
			findings = append(findings, w.finding(report.ExpiredWaiver, check.Error, expiry, renew))
		case w.outcome == alreadyInBaseline:
			findings = append(findings, w.finding(report.UnusedWaiver, check.Warning, name+" is in the baseline, so it has excused its one change",
				"to excuse this change too, give the waiver a new reason"))
		case w.outcome == tooMany:
			findings = append(findings, w.finding(report.UnusedWaiver, check.Warning, fmt.Sprintf("%s has `count: %d`, and there are more findings now", name, w.Count),
				"repair the new ones, or raise its count; remove it if another waiver has taken its place"))
		case w.outcome == patternForChange:
			findings = append(findings, w.finding(report.UnusedWaiver, check.Warning, name+" is a pattern, so it excuses no change",
				"name each object in a waiver of its own"))
		case reach(w.Waiver) == All:
			findings = append(findings, w.finding(report.UnusedWaiver, check.Warning, name+" excuses nothing", "remove it, or correct what it names"))
		}
	}
	return findings, notes
}

func (w *entry) finding(rule string, level check.Level, message, help string) report.Finding {
	object := manifest.ID{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}
	return report.Finding{
		Finding:  check.Finding{Rule: rule, Level: level, Message: message, Help: help, Overlay: w.Overlay, Object: object},
		Cluster:  w.Cluster,
		Location: manifest.Location{File: config.File, Line: w.Line, Column: w.Column},
	}
}
