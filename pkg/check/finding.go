package check

import (
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Level says whether a finding stops a write.
type Level string

// The levels of a finding. Off is only for a rule.
const (
	Off     Level = "off"
	Warning Level = "warning"
	Error   Level = "error"
)

// A Rule describes one rule, for listings and reports.
type Rule struct {
	ID          string
	Title       string
	Description string
	Help        string
	Level       Level  // the highest level that it reports; Off if ensemble.yaml must switch it on
	Baseline    bool   // it compares with the baseline, in whole or in part
	Custom      bool   // it comes from the user's policies
	Page        string // Markdown: cause, bad and good example, remedy and evidence
}

// Finding starts the rule's finding on an object. It still needs a message.
func (r Rule) Finding(on *inventory.Entry) Finding {
	removed := on.Origin == inventory.FromPrevious
	return Finding{
		Rule: r.ID, Level: r.Level, Help: r.Help,
		Overlay: on.Unit, Object: on.ID, APIVersion: on.APIVersion, Index: on.Index,
		Removed: removed, Change: removed,
	}
}

// A Finding is one thing that a rule holds against one object.
type Finding struct {
	Rule       string
	Level      Level
	Message    string
	Help       string
	Overlay    string      // the name of the object's unit
	Object     manifest.ID // as written, without the unit's default namespace; zero if the finding is on the whole unit
	APIVersion string
	Index      int // the object's place in its unit's Objects
	Path       manifest.Path
	Container  string      // the one container at fault, if there is one
	Change     bool        // found by comparing with the baseline
	Removed    bool        // Overlay and Index refer to the baseline
	Repair     []Operation // the one safe repair, if there is one
	Related    *Related    // where the cause lies, if that is in another object

	NoWaiverOffer bool // the help is a cure that a waiver would only hide, so reports propose none
}

// A Related is a second place that explains a finding. Its fields are as in [Finding].
type Related struct {
	Message string // follows the object's name, as in "is defined here"
	Overlay string
	Object  manifest.ID
	Index   int
	Path    manifest.Path
	Removed bool
}

// An Operation is one step of a JSON patch on a finding's object.
type Operation struct {
	Op    string          `json:"op"` // "add", "replace" or "remove"
	Path  manifest.Path   `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}
