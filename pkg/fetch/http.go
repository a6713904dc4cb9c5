package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const maxRedirects = 10

// get requests an allowed URL, and follows redirects to allowed URLs.
func (c *Client) get(ctx context.Context, raw string) (*http.Response, error) {
	if err := c.visit(raw); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, raw, nil)
	if err != nil {
		return nil, &NotAllowedError{URL: Display(raw)}
	}
	client := http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if len(before) > maxRedirects {
			return errors.New("too many redirects")
		}
		to, err := c.Route(next.URL.String())
		if err != nil {
			return err
		}
		if next.URL, err = url.Parse(to.URL); err != nil || to.Path != "" {
			return errors.New("it redirects to a URL whose mirror is a directory; mirror the first URL too")
		}
		next.Host = ""
		return c.visit(to.URL)
	}}
	response, err := client.Do(request)
	if refused, ok := errors.AsType[*NotAllowedError](err); ok {
		return nil, fmt.Errorf("%s redirects: %w", Display(raw), refused)
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, Failed(raw, urlErr.Err)
	}
	return response, err
}

// Download returns the file at an HTTP URL. It is taken to be fixed if a whole
// segment of its path [IsFixed].
func (c *Client) Download(ctx context.Context, raw string) ([]byte, error) {
	to, err := c.Route(raw)
	if err != nil {
		return nil, err
	}
	if to.Path != "" {
		return FromMirror(&c.Router, raw, to.Path, func(root fs.FS) ([]byte, error) { return fs.ReadFile(root, to.Path) })
	}
	beforeQuery, _, _ := strings.Cut(to.URL, "?")
	folders := strings.Split(beforeQuery, "/")
	request := Request{Name: []string{to.URL, "file"}, Fixed: slices.ContainsFunc(folders[min(3, len(folders)):], IsFixed)}
	if folders[len(folders)-1] == "index.yaml" { // a chart repository's, which is large and gains versions
		request.Fixed, request.OneRun = false, true
	}
	request.OneRun = request.OneRun || strings.HasSuffix(beforeQuery, ".tgz") // a chart is kept by its name and version
	return c.Remember(ctx, request, func() ([]byte, error) { return c.download(ctx, to.URL) })
}

func (c *Client) download(ctx context.Context, raw string) ([]byte, error) {
	ctx, cancel := withTimeout(ctx, c.Timeout)
	defer cancel()
	response, err := c.get(ctx, raw)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, Failed(raw, fmt.Errorf("status %d", response.StatusCode))
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, manifest.MaxFileSize+1))
	switch {
	case err != nil:
		return nil, Failed(raw, err)
	case len(data) > manifest.MaxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; split the file", Display(raw), manifest.MaxFileSize>>20)
	}
	return data, nil
}

// IsHTTP reports whether a reference is a URL for [Client.Download].
func IsHTTP(ref string) bool {
	if !strings.Contains(ref, ":") {
		return false
	}
	parsed, err := url.Parse(ref)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
}
