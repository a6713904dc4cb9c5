package report

import (
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/secret"
)

const hidden = "(hidden)"

// without returns the report with no secret value in its messages and excerpts.
func without(secrets secret.Values, r *Report) *Report {
	hide := func(text string) string { return secrets.Replace(text, func(string) string { return hidden }) }
	clean := func(f Finding) Finding {
		f.Message, f.Help = hide(f.Message), hide(f.Help)
		if _, token, _ := splitExcerpt(f); hide(f.Excerpt) != f.Excerpt || secrets.Has(strings.Trim(token, `"'`)) {
			f.Excerpt = ""
		}
		return f
	}
	out := *r
	out.Findings, out.Waived, out.Notes = convert(r.Findings, clean), convert(r.Waived, clean), convert(r.Notes, hide)
	return &out
}
