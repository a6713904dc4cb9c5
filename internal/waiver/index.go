package waiver

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

// An index finds the waivers of a subject without trying each of thousands.
type index struct {
	waivers  []config.Waiver
	byObject map[[2]string][]int // places in waivers, by kind and name
	patterns []int
}

func newIndex(waivers []config.Waiver) index {
	x := index{waivers: waivers, byObject: map[[2]string][]int{}}
	for i, w := range waivers {
		if object := [2]string{w.Kind, w.Name}; (config.Pattern{Path: w.Kind + w.Name}).IsGlob() {
			x.patterns = append(x.patterns, i)
		} else {
			x.byObject[object] = append(x.byObject[object], i)
		}
	}
	return x
}

// covering returns the places of the waivers that fit a subject, in order.
func (x index) covering(s config.Subject) []int {
	places := slices.Concat(x.byObject[[2]string{s.Kind, s.Name}], x.patterns)
	slices.Sort(places)
	return slices.DeleteFunc(places, func(place int) bool { return !x.waivers[place].Covers(s) })
}
