package report

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

// waivable reports whether a waiver could name the group's findings.
func (g group) waivable() bool {
	return g[0].Object.Kind != "" && !g[0].NoWaiverOffer && g[0].Rule != UnusedWaiver && g[0].Rule != ExpiredWaiver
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
	add("object", f.Object.Kind+"/"+f.Object.Name)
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
