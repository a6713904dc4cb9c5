package config

import (
	"slices"
	"strings"
	"time"
)

// ReasonPlaceholder stands for the reason in the waivers that reports print.
const ReasonPlaceholder = "<why this is safe>"

// A Subject is what a finding is about. In a waiver, an empty Cluster, Overlay,
// Namespace or Container stands for any.
type Subject struct {
	Rule, Kind, Name                       string
	Cluster, Overlay, Namespace, Container string
}

// A Waiver excuses one rule's findings on one object.
type Waiver struct {
	Subject
	Reason       string
	Expires      time.Time // its last day, in UTC; zero if it has none
	Line, Column int
}

// Covers reports whether the waiver names a finding's subject.
func (w Waiver) Covers(s Subject) bool {
	allows := func(want, got string) bool { return want == "" || want == got }
	return w.Rule == s.Rule && w.Kind == s.Kind && w.Name == s.Name &&
		allows(w.Namespace, s.Namespace) && allows(w.Container, s.Container) && w.Reaches(s.Cluster, s.Overlay)
}

// Reaches reports whether the waiver applies to an overlay on a cluster.
func (w Waiver) Reaches(cluster, overlay string) bool {
	return (w.Cluster == "" || w.Cluster == cluster) && (w.Overlay == "" || Matches(w.Overlay, overlay))
}

// Expired reports whether the waiver's last day is over.
func (w Waiver) Expired(now time.Time) bool {
	return !w.Expires.IsZero() && !now.Before(w.Expires.AddDate(0, 0, 1))
}

// CheckReasons refuses a waiver that was pasted and never given its reason.
// [Parse] takes one, since a baseline's file must stay readable.
func (c *Config) CheckReasons() error {
	for _, w := range c.Waivers {
		reason := strings.ToLower(w.Reason)
		if strings.Contains(reason, ReasonPlaceholder) || "<"+reason+">" == ReasonPlaceholder {
			return Errorf(w.Line, "this waiver's reason is still the placeholder; replace %s with why the finding is acceptable", ReasonPlaceholder)
		}
	}
	return nil
}

// Holds reports whether the file has the same waiver. A new reason makes a new
// waiver, so that a second change to one object can be excused; a new date does not.
func (c *Config) Holds(w Waiver) bool {
	return slices.ContainsFunc(c.Waivers, func(held Waiver) bool {
		return held.Subject == w.Subject && held.Reason == w.Reason
	})
}
