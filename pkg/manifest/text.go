package manifest

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a YAML or JSON file as UTF-8 with LF line ends and no byte order
// mark. Lines keep their numbers. The result may share memory with data.
func Text(data []byte) ([]byte, error) {
	if err := CheckSmudged(data); err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	// The last is what `cat` makes of files that each start with a mark.
	for _, lineEnd := range []string{"\r\n", "\r", "\n\ufeff"} {
		if bytes.Contains(text, []byte(lineEnd)) {
			text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
		}
	}
	return text, nil
}
