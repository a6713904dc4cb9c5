// Package cache stores results under a hash of what produced them. It never
// fails: an entry that is missing, damaged or cannot be written only costs time.
// A nil *Cache stores nothing.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// A Cache is a directory of entries. Many processes may share it.
type Cache struct {
	dir     string
	program string
	written sync.Map // the shards to trim
}

// Open returns the user's cache, or nil if the user has no cache directory.
func Open() *Cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	program, err := identifyProgram()
	if err != nil {
		return nil
	}
	return &Cache{dir: filepath.Join(dir, "ensemblectl"), program: program}
}

// FetchedDir is where downloads are kept, which serve any build of this program. A nil cache has none.
func (c *Cache) FetchedDir() string {
	if c == nil {
		return ""
	}
	return filepath.Join(c.dir, "fetched")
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

func (c *Cache) locate(key Key) (shard, name string) {
	sum := sha256.Sum256(key.hash.Sum([]byte(c.program)))
	name = hex.EncodeToString(sum[:])
	return filepath.Join(c.dir, name[:1]), name
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// checksum covers the name too, so that an entry copied over another is refused.
func checksum(name string, payload []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.Checksum([]byte(name), castagnoli()), castagnoli(), payload))
}

// Get returns the value stored under a key.
func Get[T any](c *Cache, key Key) (value T, ok bool) {
	if c == nil {
		return value, false
	}
	shard, name := c.locate(key)
	data, err := os.ReadFile(filepath.Join(shard, name))
	if err != nil || len(data) < crc32.Size || !bytes.Equal(data[:crc32.Size], checksum(name, data[crc32.Size:])) {
		return value, false
	}
	err = gob.NewDecoder(bytes.NewReader(data[crc32.Size:])).Decode(&value)
	return value, err == nil
}

// Put stores a value. A reader sees the whole entry or none.
func Put[T any](c *Cache, key Key, value T) {
	if c == nil {
		return
	}
	var payload bytes.Buffer
	shard, name := c.locate(key)
	if gob.NewEncoder(&payload).Encode(value) != nil || payload.Len() > maxShardBytes || os.MkdirAll(shard, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(shard, "new-")
	if err != nil {
		return
	}
	c.written.Store(shard, true)
	_, err = io.Copy(file, io.MultiReader(bytes.NewReader(checksum(name, payload.Bytes())), &payload))
	if file.Close() != nil || err != nil || os.Rename(file.Name(), filepath.Join(shard, name)) != nil {
		_ = os.Remove(file.Name())
	}
}
