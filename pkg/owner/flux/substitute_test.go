package flux

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
)

// Taking one expression at a time must give what envsubst makes of the whole text.
func TestExpandAgreesWithEnvsubst(t *testing.T) {
	values := map[string]string{"A": "Hello.world", "E": ""}
	known := &variables{defined: map[string]variable{}}
	for name, value := range values {
		known.add(name, value, nil)
	}
	pieces := strings.Fields(`${ ${A ${A ${E ${U ${A} ${U} ${#A} } } } $ $$ { A : := :- = - / // /# # ## % ^ , \ \\ \/ . * 1 :2 é "`)
	pieces = append(pieces, " ", "\n")
	random, substituted := rand.New(rand.NewPCG(1, 0)), 0
	for range 50_000 {
		var text string
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		want, ok := evalWhole(text, values)
		got, gaps, err := known.expand(text)
		if succeeded := err == nil && len(gaps) == 0; succeeded != ok || ok && got != want {
			t.Fatalf("%q gives %q, %v, %v; envsubst gives %q, %v", text, got, gaps, err, want, ok)
		}
		if ok && want != text {
			substituted++
		}
	}
	if substituted < 1000 {
		t.Errorf("only %d texts had a substitution", substituted)
	}
}

func evalWhole(text string, values map[string]string) (_ string, ok bool) {
	defer func() { _ = recover() }()
	out, err := envsubst.Eval(text, func(name string) (string, bool) {
		value, found := values[name]
		return value, found
	})
	return out, err == nil
}

func TestExpandLeavesWhatIsNotKnown(t *testing.T) {
	some := &variables{defined: map[string]variable{"SECRET": {}}, inherited: map[string]bool{"PARENT": true}}
	some.add("APP", "shop", nil)
	some.add("HOST", "shop.${DOMAIN}", nil)
	for text, want := range map[string]string{
		"${APP}.${SECRET}":    "shop.${SECRET}",
		"${SECRET/./-}-tls":   "${SECRET/./-}-tls",
		"${SECRET:=fallback}": "${SECRET:=fallback}",
		"${NONE:=${SECRET}}":  "${NONE:=${SECRET}}",
		"${NONE:=${APP}}":     "shop",
		"${PARENT}":           "${PARENT}",
		"${HOST}":             "shop.${DOMAIN}",
		"${HOST:0:7}":         "${HOST:0:7}",
	} {
		got, gaps, err := some.expand(text)
		if got != want || err != nil || len(gaps) > 0 && gaps[0].undefined {
			t.Errorf("%s gives %q, %v, %v; want %q", text, got, gaps, err, want)
		}
	}
}

func TestExpandRefusesEndlessGrowth(t *testing.T) {
	big := &variables{defined: map[string]variable{}}
	big.add("A", strings.Repeat("x", 1<<20), nil)
	if _, _, err := big.expand(strings.Repeat("${A}", 100_000)); err == nil || !strings.Contains(err.Error(), "past the limit") {
		t.Errorf("got %v", err)
	}
}
