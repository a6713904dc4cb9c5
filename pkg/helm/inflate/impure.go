package inflate

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// stoppedClock is the time that templates see.
var stoppedClock = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// An impure replaces the template functions whose result depends on more than
// their arguments, and records which kinds were called.
type impure struct {
	revision int  // another gives other fillers
	random   bool // or the clock
	lookup   bool
	lenient  bool // fail and required only set refused
	refused  bool
}

func (u *impure) functions() template.FuncMap {
	pick := func(first, later string) string {
		if u.random = true; u.revision > 1 {
			return later
		}
		return first
	}
	fill := func(pattern string, length int) string {
		return strings.Repeat(pattern, max(length, 0)/len(pattern)+1)[:max(length, 0)]
	}
	letters := func(length int) string { return fill(pick("qzxkvjw", "wjvkxzq"), length) }
	now := func() time.Time {
		u.random = true
		return stoppedClock.AddDate(0, 0, u.revision-1).Add(time.Duration(u.revision-1) * time.Second)
	}
	// Sprig takes any other value for now, and `date` for one in the local zone.
	dateInZone := func(layout string, date any, zone string) string {
		switch date.(type) {
		case time.Time, *time.Time, int, int32, int64:
		default:
			date = now()
		}
		return sprigDateInZone()(layout, date, strings.Replace(zone, "Local", "UTC", 1))
	}
	hashed := func() string { return "$2a$10$" + letters(53) }
	all := template.FuncMap{
		"randAlpha": letters, "randAlphaNum": letters, "randAscii": letters,
		"randNumeric": func(length int) string { return fill(pick("7391", "1937"), length) },
		"randBytes":   func(length int) string { return base64.StdEncoding.EncodeToString([]byte(letters(length))) },
		"randInt":     func(low, high int) int { return min(low+len(pick("", "1")), high-1) },
		"uuidv4":      func() string { return pick("a", "b") + "0000000-0000-4000-8000-000000000000" },
		"shuffle":     func(text string) string { return text },
		"bcrypt":      func(string) string { return hashed() },
		"htpasswd":    func(user, _ string) string { return user + ":" + hashed() },
		"encryptAES":  func(_, _ string) string { return base64.StdEncoding.EncodeToString([]byte(letters(32))) },

		"now": now, "dateInZone": dateInZone, "date_in_zone": dateInZone,
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"ago":            func(any) string { return "0s" },

		"genPrivateKey": func(string) string { return fillerCertificate().Key },
		"buildCustomCert": func(cert, key string) (certificate, error) {
			certText, certErr := base64.StdEncoding.DecodeString(cert)
			keyText, keyErr := base64.StdEncoding.DecodeString(key)
			return certificate{string(certText), string(keyText)}, errors.Join(certErr, keyErr)
		},

		// Sprig gives these in Go's random order.
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},

		"lookup": func(_, _, _, _ string) map[string]any {
			u.lookup = true
			return map[string]any{}
		},
	}
	for name := range strings.FieldsSeq("genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey") {
		all[name] = func(...any) certificate { return fillerCertificate() }
	}
	if u.lenient {
		all["fail"] = func(string) string {
			u.refused = true
			return ""
		}
		all["required"] = func(_ string, value any) any {
			if value == nil || value == "" {
				u.refused, value = true, ""
			}
			return value
		}
	}
	return all
}

var sprigDateInZone = sync.OnceValue(func() func(string, any, string) string {
	return sprig.TxtFuncMap()["dateInZone"].(func(string, any, string) string)
})

// A certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// fillerCertificate is well formed, for the fields that a server parses. Ed25519 signs with no randomness.
var fillerCertificate = sync.OnceValue(func() certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	about := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "filler"}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: stoppedClock, NotAfter: stoppedClock.AddDate(100, 0, 0),
	}
	cert, _ := x509.CreateCertificate(nil, about, about, key.Public(), key) // the arguments are constant
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
})
