package cache

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"os"
	"path/filepath"
)

// secretFile lies in the user's configuration directory. A cache is shared and
// archived more freely than that is, and alone it must not confirm a guessed password.
const secretFile = "ensemblectl-cache.key"

// A seal is what a key and the user's secret give: an entry's name and its cipher.
type seal struct {
	name   string
	cipher cipher.AEAD
}

func newSeal(secret []byte, program string, key Key) seal {
	mac := hmac.New(sha512.New, secret)
	mac.Write(key.hash.Sum([]byte(program)))
	sum := mac.Sum(nil)
	// Neither can fail on a key of 32 bytes.
	block, _ := aes.NewCipher(sum[:32])
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	return seal{hex.EncodeToString(sum[32:]), gcm}
}

func (s seal) read(dir string) ([]byte, bool) {
	data, err := os.ReadFile(filepath.Join(dir, s.name))
	if err == nil {
		data, err = s.cipher.Open(data[:0], nil, data, nil)
	}
	return data, err == nil
}

func (s seal) write(dir string, content []byte) error {
	return writeWhole(dir, s.name, s.cipher.Seal(nil, nil, content, nil))
}

// readSecret returns nil if the user has no secret, or a damaged one.
func readSecret(file string) []byte {
	secret, err := os.ReadFile(file)
	if err != nil || len(secret) != sha256.Size {
		return nil
	}
	return secret
}

// makeSecret returns nil if no secret can be kept. Of two first runs at once, one loses its entries.
func makeSecret(file string) []byte {
	secret := make([]byte, sha256.Size)
	rand.Read(secret)
	if writeWhole(filepath.Dir(file), filepath.Base(file), secret) != nil {
		return nil
	}
	return secret
}

// writeWhole makes a file that only the user may read. A reader sees all of it or none.
func writeWhole(dir, name string, content []byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, name))
}
