//go:build integration

package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// These scripts need helm on PATH.
func TestHelmScripts(t *testing.T) {
	testscript.Run(t, scripts("testdata/helm"))
}
