package render

import (
	"bufio"
	"bytes"
	"path"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// addSources vets what a ConfigMap or Secret is generated from. Each file gets a
// path of its own, because the same file may also be a manifest, which is cleaned.
func (p *plan) addSources(l *layer, at site, sources *types.KvPairSources) error {
	for i := range sources.LiteralSources {
		if err := p.addLiteral(at, &sources.LiteralSources[i]); err != nil {
			return err
		}
	}
	for i := range sources.FileSources {
		if err := p.addData(l, at, &sources.FileSources[i]); err != nil {
			return err
		}
	}
	if sources.EnvSource != "" {
		sources.EnvSources, sources.EnvSource = append(sources.EnvSources, sources.EnvSource), ""
	}
	for i := range sources.EnvSources {
		if err := p.addEnv(l, at, &sources.EnvSources[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addLiteral(at site, literal *string) error {
	if strings.Index(*literal, "=") < 1 {
		return at.errorf("a literal of this generator is not KEY=VALUE; correct it, and quote it if it holds a comma")
	}
	p.inputs = append(p.inputs, input{site: at, role: asEnv, text: []byte(*literal)})
	return nil
}

// addData takes an entry of "files", which is PATH or KEY=PATH.
func (p *plan) addData(l *layer, at site, entry *string) error {
	key, ref, named := strings.Cut(*entry, "=")
	if !named {
		key, ref = path.Base(*entry), *entry
	}
	if key == "" || ref == "" || strings.Contains(ref, "=") {
		return at.errorf("an entry of this generator's files is not PATH or KEY=PATH; correct it")
	}
	// What follows "=" may be a literal's value, listed under files by mistake.
	if named && !fetch.IsHTTP(ref) && !strings.Contains(ref, "://") {
		if _, err := l.tree.find(l.dir, ref); err != nil {
			return at.errorf("the file for the key %s %v", displayRef(key), err)
		}
	}
	file, err := p.load(l, at, ref)
	if err != nil {
		return err
	}
	if err := manifest.CheckSmudged(file.data); err != nil {
		return file.errorf("%v", err)
	}
	p.inputs = append(p.inputs, input{site: file.site, role: asData, text: file.data, key: key})
	*entry = key + "=" + p.standIn(l, ref, file.data)
	return p.spend(file.site, len(file.data))
}

func (p *plan) addEnv(l *layer, at site, ref *string) error {
	file, err := p.load(l, at, *ref)
	if err != nil {
		return err
	}
	if err := manifest.CheckSmudged(file.data); err != nil {
		return file.errorf("%v", err)
	}
	// Kustomize copes with a UTF-8 mark and CRLF, and among other line ends a lone CR is data.
	text := file.data
	if !utf8.Valid(text) || !bytes.Contains(text, []byte("\n")) {
		if text, err = manifest.Text(text); err != nil {
			return file.errorf("%v", err)
		}
	}
	line := file.site
	for content := range bytes.Lines(text) {
		line.line++
		switch {
		case !utf8.Valid(content), bytes.IndexByte(content, 0) >= 0:
			return line.errorf("is not UTF-8 text; save the file as UTF-8")
		case len(bytes.TrimSuffix(content, []byte("\n"))) >= bufio.MaxScanTokenSize:
			return line.errorf("Kustomize would drop this line of 64 KiB or more, and all after it; put the value under files")
		}
	}
	p.inputs = append(p.inputs, input{site: file.site, role: asEnv, text: text})
	*ref = p.standIn(l, *ref, text)
	return p.spend(file.site, len(text))
}
