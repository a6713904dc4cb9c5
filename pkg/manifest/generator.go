package manifest

// A Generator is the configuration of a generator plugin that a build left out.
type Generator struct {
	APIVersion string
	ID         ID
	At         Location
	Digest     string // of the whole configuration, which may hold secrets and so is not kept
}
