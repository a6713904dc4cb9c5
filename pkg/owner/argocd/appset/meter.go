package appset

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"text/template"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// Go cannot cancel a template, and these run in the main process. So each step is
// paid for before it is taken, which also makes the limit the same on every machine.
// The unit is about one byte read or written.
const (
	budget   = 256 << 20 // for one set
	maxValue = 4 << 20   // for one value, and one template's output
	maxDepth = 200

	itemCost  = 16       // of a value in a list or a map
	stepCost  = 512      // of a call, or one pass of a loop
	parseCost = 16 << 10 // of giving a template its functions
)

var errTooCostly = errors.New("its templates and parameters take more than the limit of 256 MiB of work, or 4 MiB for one value; " +
	"shorten their loops, or split the set")

// A meter holds what is left of a set's budget.
type meter struct{ left int }

func newMeter() *meter { return &meter{left: budget} }

func (m *meter) take(cost int) error {
	if m.left -= cost; m.left < 0 {
		return errTooCostly
	}
	return nil
}

// spend pays for holding some parameters.
func (m *meter) spend(params any) error { return m.take(sizeOf(reflect.ValueOf(params), m.left, 0)) }

// sizeOf counts a shared part each time, as printing would. It stops once past limit, and at a cycle.
func sizeOf(value reflect.Value, limit, depth int) int {
	if depth > maxDepth {
		return limit + 1
	}
	size := itemCost
	switch value.Kind() {
	case reflect.Interface:
		return sizeOf(value.Elem(), limit, depth)
	case reflect.String:
		size += value.Len()
	case reflect.Slice:
		for i := 0; i < value.Len() && size <= limit; i++ {
			size += sizeOf(value.Index(i), limit-size, depth+1)
		}
	case reflect.Map:
		for pairs := value.MapRange(); size <= limit && pairs.Next(); {
			size += sizeOf(pairs.Key(), limit, depth) + sizeOf(pairs.Value(), limit-size, depth+1)
		}
	}
	return size
}

// An output is a template's text so far.
type output struct {
	meter *meter
	text  strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	if o.meter.take(len(data)) != nil || o.text.Len()+len(data) > maxValue {
		return 0, errTooCostly
	}
	return o.text.Write(data)
}

// wrap returns functions that pay for their arguments and results. A template turns their panic into an error.
func (m *meter) wrap(functions template.FuncMap) template.FuncMap {
	wrapped := make(template.FuncMap, len(functions))
	for name, function := range functions {
		wrapped[name] = m.metered(name, function)
	}
	return wrapped
}

func (m *meter) metered(name string, function any) any {
	original := reflect.ValueOf(function)
	call := original.Call
	if original.Type().IsVariadic() {
		call = original.CallSlice
	}
	pay := func(cost int) {
		if cost > maxValue || m.take(cost) != nil {
			panic(errTooCostly)
		}
	}
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		pay(stepCost)
		for _, arg := range args {
			pay(sizeOf(arg, maxValue, 0))
		}
		pay(int(min(growth(name, args), maxValue+1)))
		results := call(args)
		pay(sizeOf(results[0], maxValue, 0))
		return results
	}).Interface()
}

// padding finds the widths and precisions in a format.
var padding = lazyregexp.New(`\d+|\*`)

// growth bounds the work of the functions that can do far more than read their arguments.
func growth(name string, args []reflect.Value) float64 {
	size := func(i int) float64 { return float64(sizeOf(args[i], maxValue, 0)) }
	length := func(i int) float64 { return float64(args[i].Len() + 1) }
	count := func(i int, part string) float64 { return float64(strings.Count(args[i].String(), part) + 1) }
	number := func(value reflect.Value) float64 { return math.Abs(float64(value.Int())) }
	switch strings.Replace(strings.ToLower(name), "must", "", 1) {
	case "repeat":
		return number(args[0]) * length(1)
	case "indent", "nindent":
		return number(args[0]) * count(1, "\n")
	case "until", "untilstep":
		total := 0.0
		for _, arg := range args {
			total += number(arg)
		}
		return total * itemCost
	case "seq":
		total := 0.0
		for _, arg := range args[0].Seq2() {
			total += number(arg)
		}
		return total * itemCost
	case "replace":
		return count(2, args[0].String()) * length(1)
	case "join":
		return length(0) * size(1) / itemCost
	case "wrapwith":
		return length(1) * length(2)
	case "regexreplaceall", "regexreplaceallliteral":
		return (length(0) + length(2)) * length(1)
	case "regexmatch", "regexfind", "regexfindall", "regexsplit":
		return length(0) * length(1)
	case "uniq":
		return size(0) * size(0) / itemCost / itemCost
	case "without":
		return size(0) * size(1) / itemCost / itemCost
	case "split", "splitlist", "splitn":
		return count(len(args)-1, args[0].String()) * itemCost
	case "printf":
		return formatGrowth(args[0].String(), size(1))
	}
	return 0
}

func formatGrowth(format string, argsSize float64) (total float64) {
	if strings.Contains(format, "[") { // a verb can then name an argument that another has used
		total = float64(strings.Count(format, "%")) * argsSize
	}
	for _, verb := range strings.Split(format, "%")[1:] {
		flags := verb[:len(verb)-len(strings.TrimLeft(verb, "+-# .[]*0123456789"))]
		for _, written := range padding().FindAllString(flags, -1) {
			width, err := strconv.ParseFloat(written, 64)
			if err != nil {
				width = 1e6 // the most that Go takes from an argument
			}
			total += width * argsSize / itemCost / 2 // each item of a list is padded
		}
	}
	return total
}
