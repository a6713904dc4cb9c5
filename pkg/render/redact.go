package render

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var (
	word      = lazyregexp.New(`[\pL\pN]+`)
	quotedKey = lazyregexp.New(`unknown field "(\w+)"`)
	dumpStart = lazyregexp.New("[\n\"`{\\[]|(^|[ :=])'")
	plainWord = lazyregexp.New(`^([a-z]*([A-Z][a-z]+)*|[A-Z]{1,5}|[0-9]{1,4})$`)
)

// Redact makes a message about a chart safe to show, given its values as YAML.
func Redact(message string, values ...[]byte) string {
	inputs := make([]input, len(values))
	for i, text := range values {
		inputs[i] = input{format: asValues, text: text}
	}
	return redact(message, inputs)
}

// redact makes a message that we do not know safe to show. It ends where the
// first quotation or dump starts. Of the rest, it hides each word that occurs in
// a value that could be a Secret's, or that reads like a token and not like prose.
func redact(message string, inputs []input) string {
	message = quotedKey().ReplaceAllString(message, "unknown field $1")
	if at := dumpStart().FindStringIndex(message); at != nil {
		message = message[:at[0]]
	}
	message = strings.TrimRight(message[:min(len(message), 300)], " :")

	hidden := map[string]bool{}
	for _, w := range word().FindAllString(message, -1) {
		hidden[w] = !plainWord().MatchString(w)
	}
	eachSensitive(inputs, func(value string) {
		decoded, _ := base64.StdEncoding.DecodeString(value) // what does not decode adds no words
		for w := range hidden {
			hidden[w] = hidden[w] || holdsWord(value, w) || holdsWord(string(decoded), w)
		}
	})
	return word().ReplaceAllStringFunc(message, func(w string) string {
		if hidden[w] {
			return "***"
		}
		return w
	})
}

func holdsWord(text, w string) bool {
	return strings.Contains(text, w) && slices.Contains(word().FindAllString(text, -1), w)
}

// eachSensitive visits every text of the inputs that could end up in a Secret.
func eachSensitive(inputs []input, visit func(string)) {
	var walk func(node *yaml.Node, sensitive bool)
	walk = func(node *yaml.Node, sensitive bool) {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		if sensitive && node.Kind == yaml.ScalarNode {
			visit(node.Value)
		}
		for _, field := range manifest.Fields(node) {
			walk(field.Value, sensitive || slices.Contains([]string{"data", "stringData", "value", "sourceValue"}, field.Key.Value))
		}
		if node.Kind == yaml.SequenceNode {
			for _, item := range node.Content {
				walk(item, sensitive)
			}
		}
	}
	for _, in := range inputs {
		if in.format == asEnv || in.format == asData {
			visit(string(in.text))
			continue
		}
		documents, _ := manifest.Documents(in.file, in.text) // it was parsed before
		for _, document := range documents {
			walk(document, in.format == asValues)
		}
	}
}
