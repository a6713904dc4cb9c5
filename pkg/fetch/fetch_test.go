package fetch

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

func TestPrefixesMatchWholeSegments(t *testing.T) {
	client := New([]string{"https://example.com/acme", "git@example.com:ops/repo.git", "github.com/acme/", "file:///srv/git/", "", "https://"})
	for url, want := range map[string]bool{
		"https://example.com/acme/repo": true, "HTTPS://Example.COM:443/acme.git": true, "https://user:word@example.com/acme/a%2Fb?ref=x": true,
		"git@example.com:ops/repo": true, "ssh://git@example.com:22/ops/repo.git": true, "https://github.com/acme/repo": true, "file:///srv/git/a": true,

		"https://example.com/acme-evil/repo": false, "https://example.com.evil.test/acme": false, "https://example.com@evil.test/acme": false,
		"https://evil.test/example.com/acme": false, "https://example.com:8443/acme": false, "http://example.com/acme": false, "https://example.com/ACME": false,
		"https://example.com/acme/../x": false, "https://example.com/acme/%2e%2E/x": false, "https://example.com/acme/..%2fx": false,
		"https://example.com/acme/..;/x": false, "https://example.com/acme/%252e%252e/x": false, `https://example.com/acme/..\x`: false,
		"https://example.com/acme#@evil.test/": false, "https://example.com/acme%2Fx": false, "https://example.com": false,
		"git@example.com:ops/repo2": false, "git@example.com:ops/repo/../x": false, "git@github.com:acme/repo": false, "team@v1/a/b": false,
		"ssh://evil.test%2f@example.com/ops/repo": false, "ssh://example.com/ops/repo/@[evil.test]/x": false, "file:///srv/git/../x": false,
	} {
		err := client.Allow(url)
		if (err == nil) != want {
			t.Errorf("%s: got %v", url, err)
		}
		if refused, ok := errors.AsType[*NotAllowedError](err); ok && refused.Prefix != "" {
			if err := New([]string{refused.Prefix}).Allow(url); err != nil {
				t.Errorf("the advice does not allow it: %v", err)
			}
		}
	}
}

func TestLimitsFailTheFetchAndLeaveNothing(t *testing.T) {
	server := fetchtest.Serve(t, nil)
	server.Commit(t, "big", map[string]string{"big": strings.Repeat(" ", 2<<20)})
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	check := func(err error, want string) {
		t.Helper()
		if failed, ok := errors.AsType[*Error](err); !ok || !strings.Contains(failed.Cause, want) {
			t.Errorf("got %v, want a failed fetch with %q", err, want)
		}
	}

	client := New([]string{server.URL})
	client.MaxSize = 1 << 20
	_, err := client.Clone(t.Context(), Repository{URL: server.URL + "/big"})
	check(err, "larger than the limit of 1 MiB")
	client.Timeout = 200 * time.Millisecond
	_, err = client.Download(t.Context(), server.URL+"/stuck.yaml")
	check(err, "took longer than the limit")
	_, err = client.Clone(t.Context(), Repository{URL: server.URL + "/stuck"})
	check(err, "took longer than the limit")

	client.Close()
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
