package filecheck

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var imageAutomation = check.Rule{
	ID: "image-automation", Level: check.Warning,
	Title:       "Flux's image automation does not reach the rendered tree",
	Description: "It edits only the files that hold its marker comment, and rendered files hold none.",
	Help:        "let the automation edit the sources on a branch of its own (spec.git.push.branch), and render that branch in CI",
}

// A marker is a comment by which Flux's image automation finds a field.
type marker struct {
	manifest.Location
	namespace string // of its ImagePolicy
}

var markerComment = regexp.MustCompile(`^\s*[^\s#].*?\s(#)\s*\{\s*"\$imagepolicy"\s*:\s*"([^":]+):`)

// markersIn reads a file as image-automation-controller does (internal/update/filereader.go).
func markersIn(files source.FS, name string) (markers []marker) {
	if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" && path.Base(name) != "Kustomization" {
		return nil
	}
	data, _ := files.ReadFile(name) // a build has read it
	if !bytes.Contains(data, []byte(`"$imagepolicy"`)) {
		return nil
	}
	text, _ := manifest.Text(data)
	for i, line := range bytes.Split(text, []byte("\n")) {
		if at := markerComment.FindSubmatchIndex(line); at != nil {
			column := len(bytes.Runes(line[:at[2]])) + 1
			markers = append(markers, marker{manifest.Location{File: name, Line: i + 1, Column: column}, string(line[at[4]:at[5]])})
		}
	}
	return markers
}

func findIdleMarkers(_ context.Context, in input) (result Result, err error) {
	prefix, markers := in.project.Root.GitPrefix(), map[string][]marker{}
	inSight := sync.OnceValues(func() ([]hosts.Automation, error) { return automations(in) })
	for _, c := range in.clusters {
		for i, unit := range c.Units {
			if unit.Output == nil || !fluxReadsOutput(in, c, unit) {
				continue
			}
			for _, file := range unit.Output.FilesRead() {
				if _, known := markers[file]; !known {
					markers[file] = markersIn(in.project.Today.Files, file)
				}
				for _, m := range markers[file] {
					all, err := inSight()
					if err != nil {
						return Result{}, err
					}
					f := findingAt(imageAutomation, use{c.Chosen.Name, &c.Units[i]}, m.Location)
					if f.Message, f.Help = m.fate(all, prefix); f.Message != "" {
						result.Findings = append(result.Findings, f)
					}
				}
			}
		}
	}
	return result, nil
}

// fluxReadsOutput goes by the unit's owner or, with none in sight, by whether a Flux cluster has the output.
func fluxReadsOutput(in input, c load.Cluster, unit load.Unit) bool {
	if len(unit.Owners) > 0 {
		return hosts.FluxPath(unit.Owners[0].Object) == path.Join(in.project.Root.GitPrefix(), unit.Folder)
	}
	if c.Chosen.Controller != hosts.Flux {
		return false
	}
	_, err := in.project.Today.Files.Stat(unit.Folder)
	return err == nil
}

// automations lists those on any linted cluster, since one may edit the files of all.
func automations(in input) (all []hosts.Automation, err error) {
	settings := in.project.Today.Config
	for _, c := range in.clusters {
		objects, err := load.Objects(c.Contents())
		if err != nil {
			return nil, err
		}
		all = append(all, hosts.Automations(objects, settings.Repository, settings.BranchOf(c.Chosen.Name))...)
	}
	return all, nil
}

// fate says why new images for a marker are never deployed. It is empty if they can be.
func (m marker) fate(all []hosts.Automation, prefix string) (message, help string) {
	const never = "new images for this marker are never deployed: "
	own := slices.DeleteFunc(slices.Clone(all), func(a hosts.Automation) bool { return a.Namespace != "" && a.Namespace != m.namespace })
	editing := slices.DeleteFunc(slices.Clone(own), func(a hosts.Automation) bool {
		return !tree.Within(a.Path, path.Join(prefix, m.File))
	})
	switch direct := slices.IndexFunc(editing, func(a hosts.Automation) bool { return a.Direct }); {
	case len(own) == 0:
		return "new images for this marker are not deployed until someone renders: Flux reads the rendered folder, which has no marker",
			imageAutomation.Help + "; if it does, add the ImageUpdateAutomation to the cluster's bootstrap or context"
	case len(editing) == 0:
		return fmt.Sprintf(never+"%s edits only %s, which does not hold this file", own[0].ID, own[0].Path),
			"point spec.update.path at the sources; " + imageAutomation.Help
	case direct >= 0:
		return fmt.Sprintf(never+"%s commits this source to the deployed branch, and Flux reads the rendered folder", editing[direct].ID), imageAutomation.Help
	}
	return "", ""
}
