package cache

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestEntryIsReturnedOnlyIfWholeAndOurs(t *testing.T) {
	c := &Cache{dir: t.TempDir(), program: "one"}
	key, other := NewKey("ab", "c"), NewKey("a", "bc")
	Put(c, key, "value")
	if got, ok := Get[string](c, key); !ok || got != "value" {
		t.Fatalf("got %q, %v", got, ok)
	}
	if _, ok := Get[string](&Cache{dir: c.dir, program: "two"}, key); ok {
		t.Error("another build of the program got the entry")
	}

	if _, ok := Get[string](&Cache{dir: c.dir, program: "one", secret: []byte("other")}, key); ok {
		t.Error("another user got the entry")
	}
	fileOf := func(key Key) string {
		s := newSeal(c.secret, c.program, key)
		return filepath.Join(c.shardOf(s), s.name)
	}
	entry, err := os.ReadFile(fileOf(key))
	if err != nil {
		t.Fatal(err)
	}
	Put(c, other, "other")
	flipped := append([]byte{}, entry...)
	flipped[len(flipped)-1] ^= 1
	for name, damage := range map[string]struct {
		key     Key
		content []byte
	}{"copied": {other, entry}, "flipped": {key, flipped}, "empty": {key, nil}} {
		if err := os.WriteFile(fileOf(damage.key), damage.content, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, ok := Get[string](c, damage.key); ok {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTrimKeepsTheNewest(t *testing.T) {
	c := &Cache{dir: t.TempDir()}
	key := NewKey("new")
	shard := c.shardOf(newSeal(nil, "", key))
	if err := os.MkdirAll(shard, 0o700); err != nil {
		t.Fatal(err)
	}
	add := func(name string, size int64, age time.Duration) {
		file, then := filepath.Join(shard, name), time.Now().Add(-age)
		if os.WriteFile(file, nil, 0o600) != nil || os.Truncate(file, size) != nil || os.Chtimes(file, then, then) != nil {
			t.Fatal("cannot make an entry")
		}
	}
	expect := func(want int) {
		t.Helper()
		Put(c, key, "value")
		c.Trim()
		entries, _ := os.ReadDir(shard)
		if _, ok := Get[string](c, key); !ok || len(entries) != want {
			t.Errorf("%d entries are left, want %d with the newest (%v)", len(entries), want, ok)
		}
	}
	for i := range maxShardEntries + 5 {
		add(strconv.Itoa(i), 1, time.Hour)
	}
	expect(maxShardEntries)
	add("large", maxShardBytes, time.Minute)
	expect(1)
}

func TestBoxKeepsWhatWasUsedLast(t *testing.T) {
	box := Box{Dir: t.TempDir()}
	for i, name := range []string{"used", "unused"} {
		if box.Write(name, nil) != nil || os.Chtimes(box.Path(name), time.Time{}, time.Unix(int64(i+1), 0)) != nil {
			t.Fatal("cannot make an entry")
		}
	}
	box.Touch("used")
	box.Trim(1<<10, 1)
	_, used := box.Read("used")
	if _, unused := box.Read("unused"); !used || unused {
		t.Errorf("kept the used one: %t, the other: %t", used, unused)
	}
}
