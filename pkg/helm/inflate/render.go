package inflate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// An output is what one rendering gave.
type output struct {
	chart     string // its name
	objects   []made
	values    map[string]any // with the chart's defaults
	notes     []string
	used      *impure
	templates map[string]string
}

// A made is an object, and the template that made it.
type made struct {
	manifest.Object
	template string
	isHook   bool
	inCRDs   bool

	onUpgrade bool // no install makes it
	guessed   bool // and it may depend on what a template looked up
}

// A templateError holds Helm's words, which may quote values.
type templateError struct {
	error
	lookedUp bool // a template asked the cluster first
}

// renderOnce follows RunWithContext in pkg/action/install.go, as far as it needs no cluster.
func (j job) renderOnce(ctx context.Context) (out output, err error) {
	c, err := j.loadChart()
	if err != nil {
		return out, err
	}
	if err := chartutil.ProcessDependencies(c, j.values); err != nil {
		return out, templateError{error: err}
	}
	crds, err := j.definitions(c)
	if err != nil {
		return out, err
	}
	out.chart, out.templates = c.Name(), templatesOf(c)
	options := common.ReleaseOptions{Name: j.Name, Namespace: j.Namespace, Revision: 1, IsInstall: !j.upgrade, IsUpgrade: j.upgrade}
	if j.Installer == release.Flux {
		options.Revision = j.revision
	}
	top, err := util.ToRenderValuesWithSchemaValidation(c, j.values, options, capabilities(j.Release, crds), true)
	if err != nil {
		return out, templateError{error: err}
	}
	out.values, out.used = top["Values"].(common.Values), &impure{revision: j.revision, lenient: j.lenient}
	if out.notes, err = checkSchema(j, c, out.values); err != nil {
		return out, err
	}
	texts, err := engine.Engine{CustomTemplateFuncs: out.used.functions()}.RenderWithContext(ctx, c, top)
	if err != nil {
		return out, templateError{err, out.used.lookup}
	}
	objects, err := j.objectsIn(texts, out.used.random)
	if err == nil {
		objects, err = postRender(ctx, j, objects)
	}
	out.objects = withoutRepeats(slices.Concat(crds, slices.DeleteFunc(objects, j.neverRuns)))
	return out, err
}

// loadChart refuses what Helm would not install.
func (j job) loadChart() (*chart.Chart, error) {
	c, err := load(j.chart)
	if err != nil {
		return nil, err
	}
	about := c.Metadata
	// Flux marks the version with the digest of an OCIRepository (mutateChartWithSourceRevision in helm-controller).
	if version, err := semver.NewVersion(about.Version); err == nil && j.digest != "" {
		_, sum, _ := strings.Cut(j.digest, ":")
		if marked, err := version.SetMetadata(sum[:min(12, len(sum))]); err == nil {
			about.Version = marked.String()
		}
	}
	switch {
	case about.Type == "library" && j.Installer == release.ArgoCD:
		return nil, errors.New("its chart is a library, which cannot be installed")
	case chartutil.ValidateReleaseName(j.Name) != nil && !strings.Contains(j.Name, "${"):
		return nil, errors.New("Helm refuses its name; use at most 53 lower-case letters, digits, dashes and dots") //nolint:staticcheck // a name
	case !suitsVersion(about.KubeVersion, j.Cluster.Version):
		return nil, fmt.Errorf("its chart needs Kubernetes %s, and the cluster has %s", about.KubeVersion, j.Cluster.Version)
	}
	return c, nil
}
