package render

// A HelmNotAllowedError says that a build has a chart, and [Options] do not allow Helm.
type HelmNotAllowedError struct {
	Chart string
}

func (*HelmNotAllowedError) Error() string {
	return "a Helm chart needs the helm program, which builds run only if allowed; add to ensemble.yaml:\n  helm: true"
}
