package waiver

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/edit"
)

// written is a waiver as ensemble.yaml spells it.
type written struct {
	Rule      string `json:"rule"                yaml:"rule"`
	Object    string `json:"object"              yaml:"object"`
	Namespace string `json:"namespace,omitempty" yaml:"namespace,omitempty"`
	Container string `json:"container,omitempty" yaml:"container,omitempty"`
	Field     string `json:"field,omitempty"     yaml:"field,omitempty"`
	Count     int    `json:"count,omitempty"     yaml:"count,omitempty"`
	Overlay   string `json:"overlay,omitempty"   yaml:"overlay,omitempty"`
	Cluster   string `json:"cluster,omitempty"   yaml:"cluster,omitempty"`
	Reason    string `json:"reason"              yaml:"reason"`
}

// AppendTo returns the content of ensemble.yaml with further waivers.
func AppendTo(saved []byte, waivers []config.Waiver) ([]byte, error) {
	entries := make([]edit.Entry, len(waivers))
	for i, w := range waivers {
		item := written{w.Rule, w.Kind + "/" + w.Name, w.Namespace, w.Container, w.Field, w.Count, w.Overlay, w.Cluster, w.Reason}
		var block strings.Builder
		encoder := yaml.NewEncoder(&block)
		encoder.SetIndent(2)
		flow, err := json.Marshal(item)
		if err := errors.Join(err, encoder.Encode([]written{item}), encoder.Close()); err != nil {
			return nil, err
		}
		entries[i] = edit.Entry{List: "waivers", Block: block.String(), Flow: escapeUnprintable(string(flow))}
	}
	edited, err := edit.Append(config.File, saved, entries)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.File, err)
	}
	_, err = config.Parse(edited)
	return edited, err
}

// escapeUnprintable escapes what JSON may hold as it is, and YAML may not.
func escapeUnprintable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
