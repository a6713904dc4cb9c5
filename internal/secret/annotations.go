package secret

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// LastApplied is the annotation in which kubectl keeps a whole earlier object.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// copies are annotations in which tools repeat a Secret's values.
var copies = []string{
	LastApplied, "kubecfg.ksonnet.io/last-applied-configuration", "kapp.k14s.io/original",
	"objectset.rio.cattle.io/applied", "openshift.io/token-secret.value",
}

// credentialName matches a key of stringData that slipped under annotations. Tools prefix their own.
var credentialName = lazyregexp.Matcher(`(?i)^([\w.-]*[_.-])?(password|passwd|passphrase|token|api[_-]?key|(secret|private|access)[_-]?key|client[_-]?secret)$`)

// maskAnnotations takes an object that is a Secret or holds one.
func (m *masker) maskAnnotations(fields map[string]any, path manifest.Path, isSecret bool) {
	annotations := mapAt(fields, "metadata", "annotations")
	about := settingOf(fields, len(path) > 0)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		v := Value{Secret: path, Path: path.Below("metadata", "annotations", key), Place: InAnnotation, Written: annotations[key]}
		v.Text = textOf(v.Written, false)
		switch state, isCopy := stateOfCopy(v.Text); {
		case isCopy:
			v.State = state
		case slices.Contains(copies, key) && json.Valid([]byte(v.Text)) && strings.HasPrefix(v.Text, "{"):
			v.State = Empty
		case slices.Contains(copies, key), isSecret && credentialName(key):
			v.State = about.classify(key, v.Written, v.Text)
		default:
			continue
		}
		m.set(annotations, key, v)
	}
}

// stateOfCopy judges a text that is a Secret, or holds one, in JSON.
func stateOfCopy(text string) (state State, isCopy bool) {
	var earlier map[string]any
	if !strings.Contains(text, `"Secret"`) || json.Unmarshal([]byte(text), &earlier) != nil {
		return "", false
	}
	state = Empty
	inner := masker{hide: func(v Value) any {
		if v.State == Readable {
			state = Readable
		}
		return nil
	}}
	isCopy = inner.walk(earlier, nil)
	return state, isCopy
}
