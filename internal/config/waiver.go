package config

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// ReasonPlaceholder stands for the reason in the waivers that reports print.
const ReasonPlaceholder = "<why this is safe>"

// A Subject is what a finding is about. In a waiver, an empty Cluster, Overlay,
// Namespace, Container or Field stands for any, and all but the rule, the
// container and the field may be globs.
type Subject struct {
	Rule, Kind, Name                       string
	Cluster, Overlay, Namespace, Container string
	Field                                  string // as [FieldOf] spells it
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// FieldOf takes the indexes out of a field's path, so that a waiver survives a new item in a list.
func FieldOf(path string) string {
	return listIndex.ReplaceAllString(path, "[*]")
}

// A Waiver excuses one rule's findings on the objects that it names.
type Waiver struct {
	Subject
	Count        int // the most findings that one object may have; 0 for any number
	Reason       string
	Expires      time.Time // its last day, in UTC; zero if it has none
	Line, Column int
}

// Covers reports whether the waiver fits a finding's subject.
func (w Waiver) Covers(s Subject) bool {
	allows := func(want, got string) bool { return want == "" || want == got }
	return w.Rule == s.Rule && allows(w.Container, s.Container) && allows(w.Field, s.Field) &&
		Matches(w.Kind, s.Kind) && (w.Name == "*" || Matches(w.Name, s.Name)) && fits(w.Namespace, s.Namespace) && w.Reaches(s.Cluster, s.Overlay)
}

// Names reports whether the waiver spells out a subject's object, as one for a change must.
func (w Waiver) Names(s Subject) bool {
	return w.Kind == s.Kind && (w.Name == s.Name || w.Name == Literal(s.Name))
}

// Reaches reports whether the waiver applies to an overlay on a cluster.
func (w Waiver) Reaches(cluster, overlay string) bool {
	return fits(w.Cluster, cluster) && fits(w.Overlay, overlay)
}

func fits(pattern, name string) bool {
	return pattern == "" || Matches(pattern, name)
}

// Expired reports whether the waiver's last day is over.
func (w Waiver) Expired(now time.Time) bool {
	return !w.Expires.IsZero() && !now.Before(w.Expires.AddDate(0, 0, 1))
}

// CheckReasons refuses a waiver that was pasted and never given its reason.
// [Parse] takes one, since a baseline's file must stay readable.
func (c *Config) CheckReasons() error {
	for _, w := range c.Waivers {
		if IsPlaceholder(w.Reason) {
			return Errorf(w.Line, "this waiver's reason is still the placeholder; replace %s with why the finding is acceptable", ReasonPlaceholder)
		}
	}
	return nil
}

// IsPlaceholder reports whether a reason was pasted from a report.
func IsPlaceholder(reason string) bool {
	reason = strings.ToLower(reason)
	return strings.Contains(reason, ReasonPlaceholder) || "<"+reason+">" == ReasonPlaceholder
}

// Holds reports whether the file has the same waiver. A new reason makes a new
// waiver, so that a second change to one object can be excused; a new date does not.
func (c *Config) Holds(w Waiver) bool {
	return slices.ContainsFunc(c.Waivers, func(held Waiver) bool {
		return held.Subject == w.Subject && held.Reason == w.Reason
	})
}
