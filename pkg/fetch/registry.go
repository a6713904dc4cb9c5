package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const maxArtifactFiles = 100_000

// IsOCI reports whether a URL names a repository in an OCI registry.
func IsOCI(raw string) bool { return strings.HasPrefix(raw, "oci://") }

// A Layer is one file of an OCI artifact.
type Layer struct {
	Content  []byte
	Artifact string // the digest of the artifact's manifest
}

// PullLayer returns a layer of the artifact that a source names. Its URL must come from [Router.Route].
func (c *Client) PullLayer(ctx context.Context, from Source) (Layer, error) {
	ref, err := c.resolve(ctx, from)
	if err != nil {
		return Layer{}, err
	}
	request := Request{Name: []string{from.URL, "layer", from.MediaType, ref}, Fixed: IsFixed(ref)}
	stored, err := c.Remember(ctx, request, func() ([]byte, error) {
		layer, err := c.pullLayer(ctx, from, ref)
		return append([]byte(layer.Artifact+"\n"), layer.Content...), err
	})
	artifact, data, _ := bytes.Cut(stored, []byte("\n"))
	return Layer{Content: data, Artifact: string(artifact)}, err
}

func (c *Client) pullLayer(ctx context.Context, from Source, ref string) (layer Layer, err error) {
	err = c.askRegistry(ctx, from, func(ctx context.Context, repo *remote.Repository) error {
		described, body, err := repo.FetchReference(ctx, ref)
		if err != nil {
			return err
		}
		defer body.Close()
		text, err := readDescribed(body, described)
		if err != nil {
			return err
		}
		var artifact oci.Manifest
		if err := json.Unmarshal(text, &artifact); err != nil {
			return errors.New("its manifest is not JSON")
		}
		i := slices.IndexFunc(artifact.Layers, func(l oci.Descriptor) bool { return from.MediaType == "" || l.MediaType == from.MediaType })
		if i < 0 {
			return errors.New(strings.TrimSpace("it has no layer " + from.MediaType))
		}
		blob, err := repo.Fetch(ctx, artifact.Layers[i])
		if err != nil {
			return err
		}
		defer blob.Close()
		layer.Artifact = described.Digest.String()
		layer.Content, err = readDescribed(blob, artifact.Layers[i])
		return err
	})
	return layer, err
}

// readDescribed checks the content against its digest.
func readDescribed(body io.Reader, described oci.Descriptor) ([]byte, error) {
	if described.Size > manifest.MaxFileSize {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", manifest.MaxFileSize>>20)
	}
	return content.ReadAll(body, described)
}

func (c *Client) registryTags(ctx context.Context, from Source) (tags []string, err error) {
	err = c.askRegistry(ctx, from, func(ctx context.Context, repo *remote.Repository) error {
		return repo.Tags(ctx, "", func(page []string) error {
			tags = append(tags, page...)
			return nil
		})
	})
	return tags, err
}

// askRegistry trusts the token service and the storage that an allowed registry names.
func (c *Client) askRegistry(ctx context.Context, from Source, ask func(context.Context, *remote.Repository) error) error {
	if err := c.visit(from.URL); err != nil {
		return err
	}
	repo, err := remote.NewRepository(strings.TrimPrefix(from.URL, "oci://"))
	if err != nil {
		return fmt.Errorf("%s names no repository in a registry; check it", Display(from.URL))
	}
	repo.PlainHTTP = from.PlainHTTP
	repo.Client = &auth.Client{Cache: auth.NewCache(), Credential: registryLogin}
	ctx, cancel := withTimeout(ctx, c.Timeout)
	defer cancel()
	err = ask(ctx, repo)
	// Like Docker, ask no TLS of a registry on this machine.
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repo.Reference.Registry) {
		repo.PlainHTTP = true
		err = ask(ctx, repo)
	}
	if err != nil {
		return Failed(from.URL, fmt.Errorf("%.300s", err.Error()))
	}
	return nil
}

func isLoopback(hostAndPort string) bool {
	host, _, _ := net.SplitHostPort(hostAndPort)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// registryLogin looks where Helm does: in HELM_REGISTRY_CONFIG, and then among Docker's logins.
func registryLogin(ctx context.Context, host string) (auth.Credential, error) {
	var stores []credentials.Store
	if file := os.Getenv("HELM_REGISTRY_CONFIG"); file != "" {
		store, err := credentials.NewStore(file, credentials.StoreOptions{})
		if err != nil {
			return auth.EmptyCredential, errors.New("HELM_REGISTRY_CONFIG names a file that cannot be read")
		}
		stores = append(stores, store)
	}
	if store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		stores = append(stores, store)
	}
	for _, store := range stores {
		// A public chart needs no login, so a broken credential helper must not stop it.
		if login, err := credentials.Credential(store)(ctx, host); err == nil && login != auth.EmptyCredential {
			return login, nil
		}
	}
	return auth.EmptyCredential, nil
}

// packLayer turns a layer's tarball into a packed tree. Like Flux, it skips links.
func packLayer(layer Layer, maxSize int64) ([]byte, error) {
	damaged := errors.New("its layer is no sound tar.gz")
	unzipped, err := gzip.NewReader(bytes.NewReader(layer.Content))
	if err != nil {
		return nil, damaged
	}
	p, reader := newPacker(), tar.NewReader(unzipped)
	for count, size := 0, int64(0); ; count++ {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return p.finish("")
		} else if err != nil {
			return nil, damaged
		}
		if size += header.Size; size > maxSize || count > maxArtifactFiles {
			return nil, fmt.Errorf("is past the limit of %d MiB or %d files", maxSize>>20, maxArtifactFiles)
		}
		name := path.Clean(header.Name)
		if header.Typeflag == tar.TypeReg && (!fs.ValidPath(name) || name == "." || p.add(name, 0, reader) != nil) {
			return nil, damaged
		}
	}
}
