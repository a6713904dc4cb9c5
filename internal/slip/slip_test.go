package slip_test

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/slip"
)

func TestFind(t *testing.T) {
	for _, c := range []struct {
		a, b string
		slip bool
	}{
		{"s/order-runer", "s/order-runner", true},
		{"s/shop", "s/shops", true},
		{"s/web-tsl", "s/web-tls", true},
		{"s/settings", "s/settimgs", true},
		{"s/db_login", "s/db-login", true},
		{"s/dblogin", "s/db-login", true},
		{"s/Settings", "s/settings", true},
		{"s/settings", "s/settings", false},
		{"s/settings", "t/setings", false},
		{"s/settings", "s/ettingss", false},
		{"s/team-a", "s/team-b", false},
		{"s/db-ro", "s/db-rw", false},
		{"s/db-r", "s/db-ro", false},
		{"s/web-api", "s/web-app", false},
		{"s/worker1", "s/worker2", false},
		{"s/worker", "s/worker2", false},
		{"s/db", "s/dbs", false},
		{"", "s/", false},
	} {
		for _, pair := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			if got, ok := slip.Find(pair[:1], pair[1:])[pair[0]]; ok != c.slip || ok && got != pair[1] {
				t.Errorf("%q among %q: got %q, want a slip: %t", pair[0], pair[1], got, c.slip)
			}
		}
	}
}

func TestFindPicksTheLeast(t *testing.T) {
	if got := slip.Find([]string{"s/store"}, []string{"s/story", "s/stare", "s/stores"})["s/store"]; got != "s/stare" {
		t.Errorf("got %q", got)
	}
}
