package render

import (
	"bufio"
	"bytes"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func (w *walker) addLiteral(at site, literal string) (string, error) {
	if strings.Index(literal, "=") < 1 {
		return "", at.errorf("a literal of this generator is not KEY=VALUE; correct it, and quote it if it holds a comma")
	}
	w.inputs.add(input{site: at, format: asEnv, text: []byte(literal)})
	return literal, nil
}

// addData takes an entry of "files", which is PATH or KEY=PATH. Here and in
// addEnv the file gets a path of its own, because the same file may also be a
// manifest, which is cleaned.
func (w *walker) addData(l *layer, at site, entry string) (string, error) {
	key, ref, named := strings.Cut(entry, "=")
	if !named {
		key, ref = path.Base(entry), entry
	}
	if key == "" || ref == "" || strings.Contains(ref, "=") {
		return "", at.errorf("an entry of this generator's files is not PATH or KEY=PATH; correct it")
	}
	// What follows "=" may be a literal's value, listed under files by mistake.
	if named && !fetch.IsHTTP(ref) && !strings.Contains(ref, "://") {
		if _, err := l.tree.find(l.dir, ref); err != nil {
			return "", at.errorf("the file for the key %s %v", displayRef(key), err)
		}
	}
	file, err := w.load(l, at, ref)
	if err != nil {
		return "", err
	}
	if err := manifest.CheckSmudged(file.data); err != nil {
		return "", file.errorf("%v", err)
	}
	w.inputs.add(input{site: file.site, format: asData, text: file.data, key: key})
	return key + "=" + w.files.mountFile(l, ref, file.data), w.inputs.countBytes(file.site, len(file.data))
}

func (w *walker) addEnv(l *layer, at site, ref string) (string, error) {
	file, err := w.load(l, at, ref)
	if err != nil {
		return "", err
	}
	if err := manifest.CheckSmudged(file.data); err != nil {
		return "", file.errorf("%v", err)
	}
	// Kustomize copes with a UTF-8 mark and CRLF, and among other line ends a lone CR is data.
	// It ignores the error of its line scanner (api/kv/kv.go, keyValuesFromLines).
	text := file.data
	if !utf8.Valid(text) || !bytes.Contains(text, []byte("\n")) {
		if text, err = manifest.Text(text); err != nil {
			return "", file.errorf("%v", err)
		}
	}
	line := file.site
	for content := range bytes.Lines(text) {
		line.line++
		switch {
		case !utf8.Valid(content), bytes.IndexByte(content, 0) >= 0:
			return "", line.errorf("is not UTF-8 text; save the file as UTF-8")
		case len(bytes.TrimSuffix(content, []byte("\n"))) >= bufio.MaxScanTokenSize:
			return "", line.errorf("Kustomize would drop this line of 64 KiB or more, and all after it; put the value under files")
		}
	}
	w.inputs.add(input{site: file.site, format: asEnv, text: text})
	return w.files.mountFile(l, ref, text), w.inputs.countBytes(file.site, len(text))
}
