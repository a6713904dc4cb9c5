package render

import (
	"errors"
	"fmt"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// maxBuildSize bounds the bytes that one build reads, a file counting once for
// each use. Package manifest has the limits on each file.
const maxBuildSize = 256 << 20

// A format is what Kustomize reads a file as. It decides how the file is checked, and
// whether its bytes may be cleaned.
type format int

const (
	asResources     format = iota
	asPlugins              // configurations of generators and transformers
	asPatch                // a strategic merge patch or a JSON patch
	asKustomization        // one document
	asSettings             // one document, such as replacements
	asSchema               // one document, often a very large one in JSON
	asValues               // a chart's values
	asEnv                  // lines of KEY=VALUE
	asData                 // a generator's file: any bytes
)

// An input is the content of a file, or of a string that stands for one.
type input struct {
	site   // for a string, the line of its kustomization; else line 0
	format format
	text   []byte

	secret bool   // it generates a Secret
	key    string // under which a generator stores the file
}

// within returns the place of a line of the input. For a string, that is where
// the string is written, since its own lines may be folded or escaped.
func (in input) within(line int) site {
	if in.line > 0 {
		return in.site
	}
	return site{in.file, line}
}

func (in input) errorAt(line int, format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	if in.line > 0 && line > 0 {
		cause = fmt.Sprintf("line %d of the inline YAML: %s", line, cause)
	}
	return in.within(line).errorf("%s", cause)
}

// place moves an error of package manifest to where the input is written.
func (in input) place(err error) error {
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return in.errorAt(fault.Line, "%s", fault.Cause)
	}
	return err
}

// An inputSet holds the inputs of a build, and what is known of them together.
type inputSet struct {
	all        []input
	numbers    numbers
	fullSchema bool // whether Kustomize needs more than the merge schema

	bytes, objects int
}

func (s *inputSet) add(in input) { s.all = append(s.all, in) }

// markSecret notes that the inputs from an index on generate a Secret.
func (s *inputSet) markSecret(from int) {
	for i := from; i < len(s.all); i++ {
		s.all[i].secret = true
	}
}

func (s *inputSet) countBytes(at site, size int) error {
	if s.bytes += size; s.bytes > maxBuildSize {
		return at.errorf("the build reads more than the limit of %d MiB; split the overlay", maxBuildSize>>20)
	}
	return nil
}
