package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const maxRedirects = 10

// get requests an allowed URL, and follows redirects to allowed URLs.
func (c *Client) get(ctx context.Context, raw string) (*http.Response, error) {
	if err := c.Allow(raw); err != nil {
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
		return c.Allow(next.URL.String())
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

// Download returns the file at an HTTP URL.
func (c *Client) Download(ctx context.Context, raw string) ([]byte, error) {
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
