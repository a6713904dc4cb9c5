package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A resource is where a server keeps one kind.
type resource struct{ apiVersion, kind, plural string }

func apiPath(apiVersion string) string {
	if manifest.GroupOf(apiVersion) == "" {
		return path.Join("/api", apiVersion)
	}
	return path.Join("/apis", apiVersion)
}

// served is what a server's discovery says.
type served struct {
	kinds      map[string][]string // by apiVersion
	resources  map[string]resource // by group/Kind, in the version that the server prefers
	unanswered map[string]bool     // the groups of which a version did not answer
}

// discover asks each version in turn, which servers of every age understand.
func (c *Client) discover(ctx context.Context) (served, error) {
	groups, err := send[metav1.APIGroupList](ctx, c.request("/apis"))
	if err != nil {
		return served{}, err
	}
	versions := []string{"v1"}
	for _, group := range groups.Groups {
		for _, v := range group.Versions { // the preferred one comes first
			versions = append(versions, v.GroupVersion)
		}
	}
	lists, failed := make([]metav1.APIResourceList, len(versions)), make([]bool, len(versions))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(parallel)
	for i, v := range versions {
		requests.Go(func() (err error) {
			lists[i], err = send[metav1.APIResourceList](ctx, c.request(apiPath(v)))
			// An aggregated API whose pods are down is common, and no fault of the rest.
			failed[i] = v != "v1" && (apierrors.IsServiceUnavailable(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err))
			if failed[i] {
				return nil
			}
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return served{}, err
	}

	all := served{kinds: map[string][]string{}, resources: map[string]resource{}, unanswered: map[string]bool{}}
	for i, v := range slices.Backward(versions) {
		group := manifest.GroupOf(v)
		all.kinds[v], all.unanswered[group] = nil, all.unanswered[group] || failed[i]
		for _, r := range lists[i].APIResources {
			if !strings.Contains(r.Name, "/") {
				all.kinds[v] = append(all.kinds[v], r.Kind)
				all.resources[group+"/"+r.Kind] = resource{v, r.Kind, r.Name}
			}
		}
	}
	if len(all.kinds["v1"]) == 0 {
		return served{}, errors.New("the server has no core API, so it is no Kubernetes cluster")
	}
	return all, nil
}

// minorVersion returns the version that the server acts as, such as "1.33".
func (c *Client) minorVersion(ctx context.Context) (string, error) {
	info, err := send[version.Info](ctx, c.request("/version"))
	if err != nil {
		return "", err
	}
	var major, minor int // a vendor's minor looks like "33+"
	if _, err := fmt.Sscanf(cmp.Or(info.EmulationMajor, info.Major)+" "+cmp.Or(info.EmulationMinor, info.Minor), "%d %d", &major, &minor); err != nil {
		return "", errors.New("read /version: the server names no Kubernetes version")
	}
	return fmt.Sprintf("%d.%d", major, minor), nil
}
