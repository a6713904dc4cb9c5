// Package cache stores results under a hash of what produced them. Each is
// encrypted, so reading one takes both its inputs and the user's secret. It never
// fails: an entry that is missing, damaged or cannot be written only costs time.
// A nil *Cache stores nothing.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// A Cache is a directory of entries. Many processes may share it.
type Cache struct {
	dir      string
	program  string
	secret   []byte
	readOnly bool
	written  sync.Map // the shards to trim
}

// Open returns the user's cache, or nil if there is no place for it or for the user's secret.
func Open(readOnly bool) *Cache {
	dir, dirErr := os.UserCacheDir()
	settings, settingsErr := os.UserConfigDir()
	program, err := identifyProgram()
	if cmp.Or(dirErr, settingsErr, err) != nil {
		return nil
	}
	file := filepath.Join(settings, secretFile)
	secret := readSecret(file)
	if secret == nil && !readOnly {
		secret = makeSecret(file)
	}
	if secret == nil {
		return nil
	}
	return &Cache{dir: filepath.Join(dir, "ensemblectl"), program: program, secret: secret, readOnly: readOnly}
}

// identifyProgram tells one build of this program from another. The Go linker
// puts a hash of the whole binary near its start, which saves reading the rest.
func identifyProgram() (string, error) {
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	start := sha256.New()
	_, err = io.CopyN(start, file, 64<<10)
	return fmt.Sprintf("%x %d", start.Sum(nil), info.Size()), err
}

// A Key collects everything that a result depends on.
type Key struct {
	hash hash.Hash
}

// NewKey starts a key with its first parts.
func NewKey(parts ...string) Key {
	key := Key{sha256.New()}
	key.Add(parts...)
	return key
}

// Add appends parts. Lengths are included, so different lists never run together.
func (k Key) Add(parts ...string) {
	data := binary.AppendUvarint(make([]byte, 0, 256), uint64(len(parts)))
	for _, part := range parts {
		data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
	}
	k.hash.Write(data)
}

// Writable reports whether entries are stored.
func (c *Cache) Writable() bool { return c != nil && !c.readOnly }

func (c *Cache) shardOf(s seal) string { return filepath.Join(c.dir, s.name[:1]) }

// Get returns the value stored under a key.
func Get[T any](c *Cache, key Key) (value T, ok bool) {
	if c == nil {
		return value, false
	}
	s := newSeal(c.secret, c.program, key)
	data, ok := s.read(c.shardOf(s))
	return value, ok && gob.NewDecoder(bytes.NewReader(data)).Decode(&value) == nil
}

// Put stores a value.
func Put[T any](c *Cache, key Key, value T) {
	var payload bytes.Buffer
	if !c.Writable() || gob.NewEncoder(&payload).Encode(value) != nil || payload.Len() > maxShardBytes {
		return
	}
	s := newSeal(c.secret, c.program, key)
	c.written.Store(c.shardOf(s), true)
	_ = s.write(c.shardOf(s), payload.Bytes())
}
