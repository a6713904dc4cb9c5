package inflate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

const maxDependencyDepth = 8

func (s sources) chart(ctx context.Context, c release.Chart) (helm.Pulled, error) {
	switch {
	case c.Repo != "":
		return helm.Pull(ctx, s.client, helm.Reference{Repo: c.Repo, Name: c.Name, Version: c.Version, PlainHTTP: c.Source.PlainHTTP})
	case c.Path == "" && fetch.IsOCI(c.Source.URL):
		return helm.PullArtifact(ctx, s.client, c.Source)
	}
	files, err := s.open(ctx, c.Source)
	if err != nil {
		return helm.Pulled{}, err
	}
	return loadAt(files, path.Clean(c.Path))
}

func loadAt(files fs.FS, name string) (helm.Pulled, error) {
	pulled, err := helm.Load(files, name)
	if err != nil {
		return pulled, fmt.Errorf("cannot read the chart at %s: %w", name, err)
	}
	return pulled, nil
}

// complete gives a directory what `helm dependency build` and `helm package` would.
// A published chart is whole already, unless a mirror holds its sources instead.
func (s sources) complete(ctx context.Context, pulled helm.Pulled, published bool, depth int) (helm.Chart, error) {
	if pulled.Home == nil {
		return maps.Clone(pulled.Chart), nil
	}
	files, err := withoutIgnored(pulled.Chart)
	if err != nil || depth > 0 && !published {
		return files, err
	}
	if depth > maxDependencyDepth {
		return nil, fmt.Errorf("its dependencies go deeper than the limit of %d; look for a chart that depends on itself", maxDependencyDepth)
	}
	loaded, err := load(files)
	if err != nil {
		return nil, err
	}
	for i, wanted := range missing(loaded) {
		local := strings.HasPrefix(wanted.Repository, "file://")
		dependency, err := s.dependency(ctx, pulled, wanted)
		if err == nil {
			dependency.Chart, err = s.complete(ctx, dependency, published || !local, depth+1)
		}
		if err != nil {
			return nil, fmt.Errorf("its dependency %s: %w", wanted.Name, err)
		}
		for name, content := range dependency.Chart {
			files[fmt.Sprintf("charts/fetched-%d/%s", i, name)] = content
		}
	}
	return files, nil
}

// missing lists the dependencies that charts/ lacks, at the versions that the lock gives them.
func missing(c *chart.Chart) (wanted []chart.Dependency) {
	for _, declared := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(has *chart.Chart) bool { return has.Name() == declared.Name }) {
			continue
		}
		next := chart.Dependency{Name: declared.Name, Version: declared.Version, Repository: declared.Repository}
		if c.Lock != nil {
			for _, locked := range c.Lock.Dependencies {
				if locked != nil && locked.Name == next.Name && chartutil.IsCompatibleRange(declared.Version, locked.Version) {
					next.Version = locked.Version
				}
			}
		}
		if !slices.ContainsFunc(wanted, func(other chart.Dependency) bool { return other.Name == next.Name && other.Version == next.Version }) {
			wanted = append(wanted, next)
		}
	}
	return wanted
}

func (s sources) dependency(ctx context.Context, of helm.Pulled, wanted chart.Dependency) (helm.Pulled, error) {
	switch dir, local := strings.CutPrefix(wanted.Repository, "file://"); {
	case local:
		return loadAt(of.Home, path.Join(of.Dir, dir))
	case wanted.Repository == "":
		return helm.Pulled{}, errors.New("is not in charts/; put it there, or name its repository")
	case !fetch.IsOCI(wanted.Repository) && !fetch.IsHTTP(wanted.Repository):
		return helm.Pulled{}, &recipe.UnseenError{Reason: "only its controller knows the repository " + fetch.Display(wanted.Repository)}
	}
	return helm.Pull(ctx, s.client, helm.Reference{Repo: wanted.Repository, Name: wanted.Name, Version: wanted.Version})
}

// withoutIgnored applies .helmignore (pkg/chart/v2/loader/directory.go, loadDir).
func withoutIgnored(files helm.Chart) (helm.Chart, error) {
	rules, err := ignore.Parse(bytes.NewReader(files[ignore.HelmIgnore]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	// The rules ask only whether a name is a directory's.
	samples := fstest.MapFS{"file": {}}
	asFile, _ := samples.Stat("file")
	asDir, _ := samples.Stat(".")
	kept := helm.Chart{}
	for name, content := range files {
		ignored := rules.Ignore(name, asFile)
		for dir := path.Dir(name); dir != "." && !ignored; dir = path.Dir(dir) {
			ignored = rules.Ignore(dir, asDir)
		}
		if !ignored {
			kept[name] = content
		}
	}
	return kept, nil
}

// load gives a chart of its own to each caller, since Helm changes one as it renders.
func load(files helm.Chart) (*chart.Chart, error) {
	buffered := make([]*archive.BufferedFile, 0, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(files[name], []byte("\ufeff"))})
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, fmt.Errorf("its chart does not load: %s", render.Redact(err.Error()))
	}
	return loaded, nil
}

// withDependencies yields a chart, if there is one, and all those within it.
func withDependencies(top *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		charts := []*chart.Chart{top}
		for i := 0; top != nil && i < len(charts) && yield(charts[i]); i++ {
			charts = append(charts, charts[i].Dependencies()...)
		}
	}
}

// replaceDefaults puts the files that a release names in the place of values.yaml.
// It returns the chart's defaults as far as they are in the root.
func replaceDefaults(files helm.Chart, pulled helm.Pulled, c release.Chart) (inRoot []layer, err error) {
	isDirectory := c.Repo == "" && c.Path != "" && pulled.Home != nil
	isLocal := isDirectory && c.Source.URL == ""
	if len(c.Defaults) == 0 && isLocal {
		return []layer{{file: source.Join(pulled.Dir, "values.yaml"), Values: release.Values{Text: string(files["values.yaml"])}}}, nil
	} else if len(c.Defaults) == 0 {
		return nil, nil
	}
	var all []layer
	for _, name := range c.Defaults {
		name = path.Clean(name)
		text, found := pulled.Chart[name]
		if isDirectory {
			text, err = fs.ReadFile(pulled.Home, name)
			found = err == nil
		}
		if !found && !c.IgnoreMissingDefaults {
			return nil, fmt.Errorf("its values file %s is missing; correct valuesFiles", name)
		}
		next, err := fileLayer(release.Values{OneDocument: true}, name, text, isLocal)
		if err != nil {
			return nil, err
		}
		all = append(all, next)
	}
	merged, err := merge(all)
	if err == nil {
		files["values.yaml"], err = k8syaml.Marshal(merged)
	}
	if !isLocal {
		all = nil
	}
	return all, err
}
