package secret

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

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
