package gate

import (
	"fmt"
	"slices"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A waiver is one of ensemble.yaml's, and what became of it in this run.
type waiver struct {
	config.Waiver
	expired bool
	lapsed  bool // it is expired, and so excuses nothing
	used    bool
	refused bool // it names a change, but is spent
}

type waivers []*waiver

func (r *run) newWaivers() waivers {
	all, now := make(waivers, len(r.config.Waivers)), time.Now()
	for i, w := range r.config.Waivers {
		all[i] = &waiver{
			Waiver:  w,
			expired: w.Expired(now),
			lapsed:  w.Expired(now) && r.verb != printing, // the date alone must never stop a running deployment
		}
	}
	return all
}

// excuse returns the reason of the first waiver that covers a finding.
func (all waivers) excuse(f *finding, deployed *baseline) (reason string, waived bool) {
	subject := f.subject()
	for _, w := range slices.Backward(all) {
		switch {
		case !w.Covers(subject) || w.lapsed:
		case f.Change && deployed.spent(w.Waiver):
			w.refused = true
		default:
			w.used, reason, waived = true, w.Reason, true
		}
	}
	return reason, waived
}

// reviewWaivers reports the waivers that have expired or excuse nothing.
func (r *run) reviewWaivers(all waivers) {
	for _, w := range all {
		name := fmt.Sprintf("the waiver of %s for %s/%s", w.Rule, w.Kind, w.Name)
		expiry := name + " expired on " + w.Expires.Format(time.DateOnly)
		const renew = "remove its cause and then the waiver, or set a later date"
		switch {
		case r.config.Level(w.Rule) == check.Off:
		case w.lapsed && r.touches(w.Waiver):
			r.reportWaiver(w, report.ExpiredWaiver, check.Error, expiry, renew)
		case r.verb == printing:
			if w.expired && w.used && r.opts.Strict {
				r.note("%s", expiry)
			} else if w.expired && w.used {
				r.reportWaiver(w, report.ExpiredWaiver, check.Warning, expiry, renew)
			}
		case w.used:
		case w.refused:
			r.reportWaiver(w, report.UnusedWaiver, check.Warning, name+" is in the baseline, so it has excused its one change",
				"to excuse this change too, give the waiver a new reason")
		case r.sawAllOf(w.Waiver):
			r.reportWaiver(w, report.UnusedWaiver, check.Warning, name+" excuses nothing", "remove it, or correct what it names")
		}
	}
}

func (r *run) reportWaiver(w *waiver, rule string, level check.Level, message, help string) {
	object := manifest.ID{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}
	r.report.Findings = append(r.report.Findings, report.Finding{
		Finding:  check.Finding{Rule: rule, Level: level, Message: message, Help: help, Overlay: w.Overlay, Object: object},
		Cluster:  w.Cluster,
		Location: manifest.Location{File: config.File, Line: w.Line, Column: w.Column},
	})
}

func (c *cluster) reachedBy(w config.Waiver) bool {
	return slices.ContainsFunc(slices.Concat(c.members, c.previous), func(m *member) bool { return w.Reaches(c.Name, m.path) })
}

// touches reports whether a waiver applies to anything in this run.
func (r *run) touches(w config.Waiver) bool {
	return r.unnamed && r.opts.Cluster == "" || slices.ContainsFunc(r.clusters, func(c *cluster) bool { return c.reachedBy(w) })
}

// sawAllOf reports whether this run linted everything that a waiver could excuse.
func (r *run) sawAllOf(w config.Waiver) bool {
	elsewhere := slices.ContainsFunc(r.declared, func(c *cluster) bool { return !slices.Contains(r.clusters, c) && c.reachedBy(w) })
	return r.baseline != nil && !elsewhere && r.touches(w)
}
