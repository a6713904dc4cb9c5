package policies_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// TestHelpEndsItsFinding runs testdata/help/<rule>. Each file is a case on which the rule fires, with further parts:
// "help" holds words of each finding's help, and "helped/NAME" is the part NAME once that help is followed.
// The rule must then be quiet, and no other may have a new error.
func TestHelpEndsItsFinding(t *testing.T) {
	t.Parallel()
	engine := everyRule(t)
	judge := func(t *testing.T, parts []txtar.File) []check.Finding {
		t.Helper()
		file := filepath.Join(t.TempDir(), "case.txtar")
		if err := os.WriteFile(file, txtar.Format(&txtar.Archive{Files: parts}), 0o600); err != nil {
			t.Fatal(err)
		}
		return outcome(t, engine, readCase(t, file).input).Findings
	}
	for _, file := range glob(t, "testdata/help/*/*.txtar") {
		id := filepath.Base(filepath.Dir(file))
		t.Run(id+"/"+strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			faulty, helped, help := splitHelpCase(txtar.Parse(readFile(t, file)).Files)
			fired := map[string]bool{}
			for _, f := range judge(t, faulty) {
				fired[f.Rule] = true
				if f.Rule == id && (help == "" || !strings.Contains(f.Help, help)) {
					t.Errorf("the help is %q, and should hold %q", f.Help, help)
				}
			}
			if !fired[id] {
				t.Error("the rule does not fire")
			}
			for _, f := range judge(t, helped) {
				if f.Rule == id || f.Level == check.Error && !fired[f.Rule] {
					t.Errorf("with the help followed, %s says of %s: %s", f.Rule, f.Object, f.Message)
				}
			}
		})
	}
}

func splitHelpCase(parts []txtar.File) (faulty, helped []txtar.File, help string) {
	for _, part := range parts {
		switch name, isHelped := strings.CutPrefix(part.Name, "helped/"); {
		case name == "help":
			help = strings.TrimSpace(string(part.Data))
		case isHelped:
			helped = append(helped, txtar.File{Name: name, Data: part.Data})
		default:
			faulty = append(faulty, part)
		}
	}
	for _, part := range faulty {
		if !slices.ContainsFunc(helped, func(other txtar.File) bool { return other.Name == part.Name }) {
			helped = append(helped, part)
		}
	}
	return faulty, helped, help
}
