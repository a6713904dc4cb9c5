// Package waiver matches findings with the waivers of ensemble.yaml, and
// reports the waivers that have expired or excuse nothing.
package waiver

import (
	"fmt"
	"slices"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Ledger records what became of each waiver in one run.
type Ledger struct {
	entries []*entry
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
	alreadyInBaseline         // it names a change, but has excused one before
	excused
)

// NewLedger starts a run's ledger. While deploying, an expired waiver still excuses.
func NewLedger(waivers []config.Waiver, now time.Time, deploying bool) *Ledger {
	ledger := &Ledger{deploying: deploying}
	for _, w := range waivers {
		ledger.entries = append(ledger.entries, &entry{Waiver: w, expired: w.Expired(now)})
	}
	return ledger
}

// Excuse returns the reason of the first waiver that covers a finding. One for
// which spent is true excuses no further change.
func (l *Ledger) Excuse(subject config.Subject, isChange bool, spent func(config.Waiver) bool) (reason string, waived bool) {
	for _, w := range slices.Backward(l.entries) {
		switch {
		case !w.Covers(subject), w.expired && !l.deploying:
		case isChange && spent(w.Waiver):
			w.outcome = max(w.outcome, alreadyInBaseline)
		default:
			w.outcome, reason, waived = excused, w.Reason, true
		}
	}
	return reason, waived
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
