package cache

import (
	"os"
	"path/filepath"
	"time"
)

// A Box is a directory of sealed files that serve any build of this program. It
// is plain data, so a worker can open it too. With no Dir it holds nothing.
type Box struct {
	Dir    string
	Secret string // the user's
}

// Fetched is where downloads are kept. A nil cache has no such place.
func (c *Cache) Fetched() Box {
	if c == nil {
		return Box{}
	}
	return Box{filepath.Join(c.dir, "fetched"), string(c.secret)}
}

func (b Box) seal(name string) seal { return newSeal([]byte(b.Secret), "", NewKey("box", name)) }

// Path returns the file that holds a name's content. It does not show the name.
func (b Box) Path(name string) string { return filepath.Join(b.Dir, b.seal(name).name) }

// Read reports false for content that is missing or damaged.
func (b Box) Read(name string) ([]byte, bool) {
	if b.Dir == "" {
		return nil, false
	}
	return b.seal(name).read(b.Dir)
}

// Write stores content under a name.
func (b Box) Write(name string, content []byte) error { return b.seal(name).write(b.Dir, content) }

// Touch makes a name the last that [Box.Trim] would remove.
func (b Box) Touch(name string) { _ = os.Chtimes(b.Path(name), time.Time{}, time.Now()) }

// Trim removes what was written or touched longest ago.
func (b Box) Trim(maxBytes int64, maxEntries int) { trimShard(b.Dir, maxBytes, maxEntries) }
