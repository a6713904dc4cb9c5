package live

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// errUnknown stands for a kind that cannot be read, though the server did not forbid it.
var errUnknown = errors.New("unknown")

// read takes a snapshot, with the CRDs of the kinds that some objects have.
func (c *Client) read(ctx context.Context, inUse []manifest.ID) (*facts.Snapshot, error) {
	version, err := c.minorVersion(ctx)
	if err != nil {
		return nil, err
	}
	apis, err := c.discover(ctx)
	if err != nil {
		return nil, err
	}
	s := &facts.Snapshot{Version: version, APIs: apis.kinds, Names: map[string]map[string][]string{}}
	for _, kind := range facts.Kinds {
		objects, err := c.objects(ctx, apis, kind, inUse)
		switch _, isServed := apis.resources[kind.Name]; {
		case isUnknown(err):
			s.Unknown = append(s.Unknown, kind.Name)
		case err != nil:
			return nil, err
		case isServed && kind.Name != facts.CRDs && kind.Name != facts.Volumes: // only some of those two are saved
			s.Listed = append(s.Listed, kind.Name)
		}
		s.Objects = append(s.Objects, objects...)
	}
	s.Objects = facts.WithoutOrdinaryVolumes(s.Objects)

	for _, kind := range facts.NamedKinds {
		switch names, err := c.namesByNamespace(ctx, apis.resources[kind], namespacesOf(s)); {
		case isUnknown(err):
			s.Unknown = append(s.Unknown, kind)
		case err != nil:
			return nil, err
		default:
			s.Listed, s.Names[kind] = append(s.Listed, kind), names
		}
	}
	return s, nil
}

func isUnknown(err error) bool { return apierrors.IsForbidden(err) || errors.Is(err, errUnknown) }

// objects reads and trims one kind. A kind that the cluster does not have has none.
func (c *Client) objects(ctx context.Context, apis served, kind facts.Kind, inUse []manifest.ID) (kept []manifest.Object, err error) {
	r, isServed := apis.resources[kind.Name]
	if group, _, _ := strings.Cut(kind.Name, "/"); !isServed && apis.unanswered[group] {
		return nil, errUnknown
	} else if !isServed {
		return nil, nil
	}
	names := []string{""}
	if kind.Name == facts.CRDs {
		names = crdNames(apis, inUse)
	}
	for _, name := range names {
		err := c.eachObject(ctx, r, name, func(object manifest.Object) {
			if trimmed, ok := kind.Trim(object); ok {
				kept = append(kept, trimmed)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// crdNames returns the name that the CRD of each object's kind would have. A CRD's group has a dot.
func crdNames(apis served, objects []manifest.ID) (names []string) {
	for _, id := range objects {
		if r, ok := apis.resources[id.Group+"/"+id.Kind]; ok && strings.Contains(id.Group, ".") {
			names = append(names, r.plural+"."+id.Group)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namespacesOf(s *facts.Snapshot) (names []string) {
	for _, object := range s.Objects {
		if object.Group+"/"+object.Kind == facts.Namespaces {
			names = append(names, object.Name)
		}
	}
	return names
}

// namesByNamespace stops at the first refusal, so that a user who may not list
// a kind does not fill the cluster's audit log with one for each namespace.
func (c *Client) namesByNamespace(ctx context.Context, r resource, namespaces []string) (map[string][]string, error) {
	if len(namespaces) == 0 || r.plural == "" {
		return nil, errUnknown
	}
	lists := make([][]string, len(namespaces))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(parallel)
	for i, namespace := range namespaces {
		requests.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				lists[i], err = c.names(ctx, r, namespace)
			}
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for i, list := range lists {
		if len(list) > 0 {
			names[namespaces[i]] = list
		}
	}
	return names, nil
}
