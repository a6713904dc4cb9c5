package release

import "github.com/ensemblectl/ensemblectl/pkg/manifest"

// A Place says what set a field of a rendered object. With neither a file nor an
// Object, no line of the user's did, and the place is the release.
type Place struct {
	// Location is in a file, if it names one. Otherwise it is within the text of
	// Field, should that be a string.
	Location manifest.Location
	Object   manifest.ID
	Field    manifest.Path // of Object
	Key      manifest.Path // within Field, should that be a map

	Template string // such as "web/templates/service.yaml"
	Value    string // the key of the value that the field follows, such as "image.tag"
	API      string // one that helmCharts did not name, and that would change the field
}

// An UnsureError says that a release does not render here, though it may for its controller.
type UnsureError struct {
	Why string
}

func (e *UnsureError) Error() string { return e.Why }
