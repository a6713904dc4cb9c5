//go:build integration

package lint_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"
)

func TestSameMessagesAsConftest(t *testing.T) {
	for folder, flag := range map[string]string{"policy": "--rego-version=v1", "old": "--rego-version=v0", "combine": "--combine", "packages": "--all-namespaces"} {
		t.Run(folder, func(t *testing.T) {
			output, err := exec.CommandContext(t.Context(), "conftest", "test", "--no-fail", "--output", "json",
				flag, "--policy", "testdata/conftest/"+folder, conftestObjects).Output()
			if err != nil {
				t.Fatalf("conftest: %v", err)
			}
			var files []struct{ Failures, Warnings []struct{ Msg string } }
			if err := json.Unmarshal(output, &files); err != nil {
				t.Fatal(err)
			}
			var want, got []string
			for _, file := range files {
				for _, failure := range file.Failures {
					want = append(want, "error "+failure.Msg)
				}
				for _, warning := range file.Warnings {
					want = append(want, "warning "+warning.Msg)
				}
			}
			for _, finding := range lintWithFolders(t, folder).Findings {
				got = append(got, string(finding.Level)+" "+finding.Message)
			}
			if len(want) == 0 {
				t.Fatalf("conftest found nothing: %s", output)
			}
			wantEqual(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
		})
	}
}
