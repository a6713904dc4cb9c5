package live

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const pageSize = "500" // as kubectl's

// A page is one part of a list or of a table.
type page struct {
	Kind              string
	Metadata          struct{ Continue string }
	Items             []json.RawMessage
	ColumnDefinitions []struct{ Name string }
	Rows              []struct{ Cells []json.RawMessage }
}

// eachPage reads a list to its end. An answer of another kind is an error, and never an empty list.
func eachPage(ctx context.Context, kind string, newRequest func() *rest.Request, use func(page)) error {
	for next := ""; ; {
		request := newRequest().Param("limit", pageSize)
		if next != "" {
			request = request.Param("continue", next)
		}
		got, err := send[page](ctx, request)
		switch {
		case err != nil:
			return err
		case got.Kind != kind:
			return fmt.Errorf("read %s: asked for a %s, and got a %q", request.URL().Path, kind, got.Kind)
		case next != "" && got.Metadata.Continue == next:
			return fmt.Errorf("read %s: the server repeats one page", request.URL().Path)
		}
		use(got)
		if next = got.Metadata.Continue; next == "" {
			return nil
		}
	}
}

// eachObject reads a resource's objects in all namespaces, or only the one of a
// name. That is a list too, so that the role needs one verb.
func (c *Client) eachObject(ctx context.Context, r resource, name string, use func(manifest.Object)) error {
	newRequest := func() *rest.Request {
		request := c.request(path.Join(apiPath(r.apiVersion), r.plural))
		if name != "" {
			request = request.Param("fieldSelector", "metadata.name="+name)
		}
		return request
	}
	return eachPage(ctx, r.kind+"List", newRequest, func(p page) {
		for _, item := range p.Items {
			object := facts.Identify(item)
			object.APIVersion, object.Group, object.Kind = r.apiVersion, manifest.GroupOf(r.apiVersion), r.kind
			use(object)
		}
	})
}

// names reads one namespace's names from a table with no objects, and accepts no
// other form: even a Secret's metadata can repeat its value, in an annotation.
// Such a table does not show namespaces, so each is asked in turn.
func (c *Client) names(ctx context.Context, r resource, namespace string) (names []string, err error) {
	newRequest := func() *rest.Request {
		return c.request(apiPath(r.apiVersion)).Namespace(namespace).Resource(r.plural).
			SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").
			Param("includeObject", string(metav1.IncludeNone))
	}
	err = eachPage(ctx, "Table", newRequest, func(p page) {
		for _, row := range p.Rows {
			// Helm names a new Secret for each upgrade, and no manifest refers to them.
			if p.cell(row.Cells, "Type") != "helm.sh/release.v1" {
				names = append(names, p.cell(row.Cells, "Name"))
			}
		}
	})
	if err == nil && slices.Contains(names, "") {
		err = fmt.Errorf("the server's table of %s has no names", r.plural)
	}
	return names, err
}

// cell returns the text in a row's column, or "" if there is none.
func (p page) cell(cells []json.RawMessage, column string) (text string) {
	for i, definition := range p.ColumnDefinitions {
		if definition.Name == column && i < len(cells) {
			_ = json.Unmarshal(cells[i], &text) // a number is no text
		}
	}
	return text
}
