package secret

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// PrivateFiles are the files whose content Git keeps from those who read the repository.
type PrivateFiles struct {
	Ignored map[string]string // by file, where the ignore rule stands
	Filters map[string]string // by file, the name of its content filter
}

// Filtered reports whether Git may store a file encrypted. Only LFS is known not to.
func (p PrivateFiles) Filtered(file string) bool {
	return p.Filters[file] != "" && p.Filters[file] != "lfs"
}

// Leak says why a build's output may not be written, diffed or cached, if it read a private file.
func (p PrivateFiles) Leak(overlay string, read []string) error {
	for _, file := range read {
		switch {
		case p.Ignored[file] != "":
			return fmt.Errorf("%s: Git ignores this file (%s), but %s is built from it, so its content could leak and nobody else "+
				"could render it; commit the file, or keep it out of the overlay", file, p.Ignored[file], overlay)
		case p.Filtered(file):
			return fmt.Errorf("%s: Git stores this file through the filter %s, but %s is built from it, and would show its content in the clear; "+
				"move the content to a SOPS-encrypted Secret, a SealedSecret or an ExternalSecret. If it is no secret, "+
				"set -filter for the file in .gitattributes", file, p.Filters[file], overlay)
		}
	}
	return nil
}

// Leak says why objects may not be written or diffed, if they hold a value that
// was copied out of a Secret which they lack. Where a Secret among them has the
// value, plaintext-secret reports it, and a waiver can accept it.
func Leak(objects []manifest.Object, copied []manifest.Copy) error {
	if len(copied) == 0 {
		return nil
	}
	var inSecrets []string
	texts := make([][]string, len(objects))
	for i, object := range objects {
		fields, err := Mask(object, func(v Value) any {
			if v.State == Readable {
				inSecrets = scalars(inSecrets, v.Written)
			}
			return nil
		})
		if err != nil {
			return err
		}
		texts[i] = scalars(nil, fields)
	}
	for _, c := range copied {
		holds := func(text string) bool { return strings.Contains(text, c.Value) }
		// A short value is part of many texts by chance.
		if c.Value == "" || slices.Contains(inSecrets, c.Value) || len(c.Value) >= MinEmbedded && slices.ContainsFunc(inSecrets, holds) {
			continue
		}
		at := slices.IndexFunc(texts, func(all []string) bool { return slices.Contains(all, c.Value) })
		if at < 0 {
			at = slices.IndexFunc(texts, func(all []string) bool { return slices.ContainsFunc(all, holds) })
		}
		if at >= 0 {
			holder := NewValues(nil, []string{c.Value}).Replace(objects[at].String(), func(string) string { return "(hidden)" })
			return fmt.Errorf("%s:%d: this copies a Secret's value into %s, where anyone who can read the output could read it; "+
				"have the workload read the Secret on the cluster, as with secretKeyRef. If the value is no secret, keep it in a ConfigMap",
				c.By.File, c.By.Line, holder)
		}
	}
	return nil
}
