package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// Waivable reports whether a waiver could name the finding.
func (f Finding) Waivable() bool {
	return f.Object.Kind != "" && f.Object.Name != "" && f.Rule != UnusedWaiver && f.Rule != ExpiredWaiver
}

// Subject returns what waivers know the finding by.
func (f Finding) Subject() config.Subject {
	return config.Subject{
		Rule: f.Rule, Kind: f.Object.Kind, Name: f.Object.Name, Container: f.Container, Field: config.FieldOf(f.Path.String()),
		Cluster: f.Cluster, Overlay: f.Overlay, Namespace: f.LandsIn,
	}
}

// waivable reports whether a report should propose a waiver for the group's findings.
func (g group) waivable() bool {
	return g[0].Waivable() && !g[0].NoWaiverOffer
}

// waiveHint gives the command that accepts a failing run's findings, if they are too many to paste.
func waiveHint(r *Report, groups []group, style Style) string {
	const many = 4
	accepted := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !g.waivable() || g[0].Change || g[0].Sibling })
	if len(accepted) < many || !r.Strict && accepted[0][0].Level != check.Error {
		return ""
	}
	selects := slices.DeleteFunc(slices.Clone(style.RenderArgs), func(arg string) bool { return arg == "--staged" || arg == "--prune" })
	return fmt.Sprintf("To accept these %d findings as they stand, and fail only on new ones:\n  %s %s\n\n", len(accepted), style.program(),
		shellWords(append([]string{"waive", "--reason", config.ReasonPlaceholder}, selects...)...))
}

// waivers returns YAML for ensemble.yaml that excuses the group's findings. It
// is not indented, so that it can be pasted as it stands.
func (g group) waivers() string {
	// Past a few overlays, one entry for them all is what anyone would write.
	const maxEntries = 3
	entries := distinct(g, func(f Finding) string { return waiverEntry(f, true) })
	if len(entries) > maxEntries {
		entries = distinct(g, func(f Finding) string { return waiverEntry(f, false) })
	}
	return "waivers:\n" + strings.Join(entries, "")
}

func waiverEntry(f Finding, narrow bool) string {
	entry := "  - rule: " + yamlString(f.Rule) + "\n"
	add := func(key, value string) {
		if value != "" {
			entry += "    " + key + ": " + yamlString(value) + "\n"
		}
	}
	add("object", f.Object.Kind+"/"+config.Literal(f.Object.Name))
	add("container", f.Container)
	if narrow {
		add("namespace", f.Object.Namespace)
		add("overlay", f.Overlay)
	}
	return entry + "    reason: " + config.ReasonPlaceholder + "\n"
}

var (
	plainYAML   = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	yamlKeyword = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// yamlString quotes whatever a YAML 1.1 or 1.2 parser might not read as this
// string. Go's escapes, and those that defuse adds, are also YAML's.
func yamlString(text string) string {
	if plainYAML.MatchString(text) && !yamlKeyword.MatchString(text) {
		return text
	}
	return strconv.QuoteToASCII(text)
}
