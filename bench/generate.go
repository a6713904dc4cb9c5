package main

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

var distros = []string{"minikube", "openshift", "openstack"}

// values fill the templates. No two apps are equal, so no result can be reused.
type values struct {
	App, Distro, Tag, Memory, Class         string
	Port, Threads, Hours, Gibibytes, Number int
}

func valuesOf(i int) values {
	names := []string{"orders", "invoices", "tickets", "alerts", "uploads"}
	return values{
		App:  fmt.Sprintf("%s-%04d", names[i%len(names)], i),
		Tag:  fmt.Sprintf("2.%d.%d", i%11, i%3),
		Port: 5000 + i%2000, Threads: 1 + i%8, Hours: 24 * (1 + i%7), Gibibytes: 8 << (i % 4),
	}
}

// generate writes a fleet that passes both sides' rules. Each app has a base of
// 12 objects and an overlay for each distro; the one for OpenStack adds a class.
func generate(root string, apps int) error {
	base := template.Must(template.ParseFS(templates, "templates/base/*"))
	overlay := template.Must(template.ParseFS(templates, "templates/overlay/*"))
	for i := range apps {
		v := valuesOf(i)
		dir := filepath.Join(root, "apps", v.App)
		if err := expand(base, filepath.Join(dir, "base"), v); err != nil {
			return err
		}
		classes := map[string]string{"minikube": "standard", "openshift": "standard-csi", "openstack": v.App + "-journal"}
		for size, distro := range distros {
			v.Distro, v.Class, v.Memory = distro, classes[distro], fmt.Sprintf("%dGi", 1+size)
			if err := expand(overlay, filepath.Join(dir, "overlays", distro), v); err != nil {
				return err
			}
		}
	}
	config := "clusters:\n"
	for _, distro := range distros {
		config += fmt.Sprintf("  %[1]s:\n    distro: %[1]s\n    overlays: [apps/*/overlays/%[1]s]\n", distro)
	}
	return os.WriteFile(filepath.Join(root, "ensemble.yaml"), []byte(config), 0o600)
}

// expand writes a file for each template that yields any text.
func expand(set *template.Template, dir string, v values) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for _, file := range set.Templates() {
		var text bytes.Buffer
		if err := file.Execute(&text, v); err != nil {
			return err
		}
		if text.Len() == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(file.Name(), ".tmpl")), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}
