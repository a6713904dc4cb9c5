package config_test

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

func TestReads(t *testing.T) {
	for entry, want := range map[string]bool{
		"overlays: [apps/billing]":              true,
		"overlays: [apps/*/prod]":               true,
		"overlays: ['**/prod']":                 true,
		"overlays: ['apps/{billing/prod,web}']": true,
		"overlays: [apps]":                      false, // its build says whether it needs the directory
		"overlays: [apps/web/*, infra/**]":      false,
		"context: [apps]":                       true,
		"context: [apps/*.yaml]":                false,
	} {
		c, err := config.Parse([]byte("clusters: {a: {distro: kubernetes, " + entry + "}}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Reads("apps/billing"); got != want {
			t.Errorf("%s: got %t, want %t", entry, got, want)
		}
	}
}
