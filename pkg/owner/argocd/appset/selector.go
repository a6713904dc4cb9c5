package appset

import "slices"

// A selector is a label selector whose values may be any text, such as URLs, so
// Kubernetes' own cannot serve (utils/selector.go).
type selector struct {
	MatchLabels      map[string]string `json:"matchLabels"`
	MatchExpressions []struct {
		Key      string   `json:"key"`
		Operator string   `json:"operator"`
		Values   []string `json:"values"`
	} `json:"matchExpressions"`
}

func (s selector) check() error {
	for _, e := range s.MatchExpressions {
		takesValues, known := map[string]bool{"In": true, "NotIn": true, "Exists": false, "DoesNotExist": false}[e.Operator]
		if !known || takesValues != (len(e.Values) > 0) {
			return refused("its selector on %s must be In or NotIn with values, or Exists or DoesNotExist with none", e.Key)
		}
	}
	return nil
}

func (s selector) matches(labels map[string]string) bool {
	for key, want := range s.MatchLabels {
		if got, has := labels[key]; !has || got != want {
			return false
		}
	}
	for _, e := range s.MatchExpressions {
		value, has := labels[e.Key]
		found := has && (len(e.Values) == 0 || slices.Contains(e.Values, value))
		if found != (e.Operator == "In" || e.Operator == "Exists") {
			return false
		}
	}
	return true
}

// keys lists the labels that it asks about.
func (s selector) keys() (keys []string) {
	for key := range s.MatchLabels {
		keys = append(keys, key)
	}
	for _, e := range s.MatchExpressions {
		keys = append(keys, e.Key)
	}
	return keys
}
