package helm

import (
	"context"
	"fmt"
	"os"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// An Output is what a chart's templates gave.
type Output struct {
	YAML          []byte
	SchemaSkipped bool // the values were not validated, as Helm would have fetched for that
}

// Template runs `helm template` with the arguments that Kustomize makes of the
// settings, but for those that say where the chart and its values are. The
// values are the content of values files, the weakest first.
func Template(ctx context.Context, client *fetch.Client, chart Chart, settings types.HelmChart, values [][]byte) (Output, error) {
	program, err := newProgram(client)
	if err != nil {
		return Output{}, err
	}
	settings.Name, settings.Debug, settings.ValuesFile, settings.AdditionalValuesFiles = "chart", false, "", nil
	for name, content := range chart {
		if err := writeFile(program.Dir, path.Join(settings.Name, name), content); err != nil {
			return Output{}, err
		}
	}
	for i, content := range values {
		name := fmt.Sprintf("values-%d.yaml", i)
		settings.AdditionalValuesFiles = append(settings.AdditionalValuesFiles, name)
		if err := writeFile(program.Dir, name, content); err != nil {
			return Output{}, err
		}
	}
	args := settings.AsHelmArgs(program.Dir.Name())
	skipSchema := chart.SchemaRefersOutside()
	if skipSchema {
		args = append(args, "--skip-schema-validation")
	}
	text, err := run(ctx, program, args...)
	return Output{YAML: text, SchemaSkipped: skipSchema}, err
}

func writeFile(dir *os.Root, name string, content []byte) error {
	if err := dir.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return dir.WriteFile(name, content, 0o600)
}
