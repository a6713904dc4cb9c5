package render

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxExact is where a float64 stops holding every integer.
const maxExact = 1 << 53

// numbers remembers the large numbers in the sources by the float they round to.
// Kustomize rounds an integer that needs more than 64 bits, and any large one in
// an object that a JSON patch touches: it decodes them as floats on the way through
// JSON (kyaml/yaml/rnode.go, MarshalJSON and UnmarshalJSON).
type numbers map[float64][]number

type number struct {
	site
	digits string // empty if it is written as a float
}

func (n numbers) collect(in input, node *yaml.Node) {
	for _, child := range node.Content {
		n.collect(in, child)
	}
	if node.Tag != "!!int" && node.Tag != "!!float" {
		return
	}
	text := strings.ReplaceAll(node.Value, "_", "")
	found := number{site: in.within(node.Line)}
	rounded, err := strconv.ParseFloat(text, 64)
	if err == nil && math.Abs(rounded) < maxExact {
		return
	}
	base := 10
	if node.Tag == "!!int" {
		base = 0 // only an integer that fits can be octal or hexadecimal
	}
	if whole, ok := new(big.Int).SetString(text, base); ok {
		found.digits = whole.String()
		rounded, _ = whole.Float64()
	}
	if math.Abs(rounded) >= maxExact {
		n[rounded] = append(n[rounded], found)
	}
}

// digits returns the integer that was rounded to the float, or "" if none was.
func (n numbers) digits(rounded float64) (string, error) {
	candidates := n[rounded]
	for _, other := range candidates {
		if first := candidates[0]; other.digits != first.digits {
			return "", first.errorf("Kustomize rounds this number so that it cannot be told from the one at %s; quote them", other.site)
		}
	}
	if len(candidates) == 0 {
		return "", nil
	}
	return candidates[0].digits, nil
}

// checkText refuses text into which a replacement copied a rounded integer.
func (n numbers) checkText(text string) error {
	if !strings.Contains(text, "e+") {
		return nil
	}
	for rounded, candidates := range n {
		if candidates[0].digits != "" && strings.Contains(text, strconv.FormatFloat(rounded, 'e', -1, 64)) {
			return candidates[0].errorf("Kustomize rounds this number, and then copies it into text; quote it")
		}
	}
	return nil
}
