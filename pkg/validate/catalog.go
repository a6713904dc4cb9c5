package validate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// A cluster that declares no version may be of any minor from oldestAssumed on.
const oldestAssumed = 30

// A catalog knows the kinds of one cluster. It reads and compiles a CRD only
// when an object needs it, and is safe for concurrent use.
type catalog struct {
	cluster     *inventory.Inventory
	minor       int // server.Newest unless declared
	declared    bool
	definitions func() map[string][]func() *definition // by group, the most trusted first
	schemas     func() map[string]func() (*jsonSchema, error)
}

// newCatalog does no work yet.
func newCatalog(cluster *inventory.Inventory) *catalog {
	c := &catalog{
		cluster:     cluster,
		definitions: sync.OnceValue(func() map[string][]func() *definition { return indexDefinitions(cluster) }),
		schemas:     sync.OnceValue(func() map[string]func() (*jsonSchema, error) { return indexSchemas(cluster.Input.Schemas.JSON) }),
	}
	c.minor, c.declared = minorOf(cluster.Input.Cluster.Version)
	return c
}

// minorOf reads a version such as "1.33".
func minorOf(version string) (minor int, declared bool) {
	if _, err := fmt.Sscanf(version, "1.%d", &minor); err != nil {
		return server.Newest, false
	}
	return minor, true
}

func gvkOf(object *manifest.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
}

// kind returns what the server judges a kind by, or nil if that is not in sight.
func (c *catalog) kind(gvk schema.GroupVersionKind) server.Kind {
	if builtIn := server.BuiltIn(gvk); builtIn != nil {
		return builtIn
	}
	if version := c.definition(gvk.GroupKind()).version(gvk.Version); version != nil {
		return version.compile()
	}
	return nil
}

// A definition is what a CRD says of its kind.
type definition struct {
	name, kind string
	converts   bool // by a webhook, so its versions may differ in any way
	versions   []*definedVersion
}

type definedVersion struct {
	Name            string
	Served, Storage bool
	compile         func() server.Kind // nil if the server would not take the schema
}

func (d *definition) version(name string) *definedVersion {
	if d != nil {
		if i := slices.IndexFunc(d.versions, func(v *definedVersion) bool { return v.Name == name }); i >= 0 {
			return d.versions[i]
		}
	}
	return nil
}

// definition returns a kind's CRD, or nil.
func (c *catalog) definition(kind schema.GroupKind) *definition {
	for _, read := range c.definitions()[kind.Group] {
		if found := read(); found.kind == kind.Kind {
			return found
		}
	}
	return nil
}

// indexDefinitions goes by the CRDs' names, which are PLURAL.GROUP, so as to read none yet.
func indexDefinitions(cluster *inventory.Inventory) map[string][]func() *definition {
	byGroup := map[string][]func() *definition{}
	add := func(object *manifest.Object) {
		if inventory.IsCRD(object.ID) {
			group := schema.ParseGroupResource(object.Name).Group
			byGroup[group] = append(byGroup[group], sync.OnceValue(func() *definition { return readDefinition(object, group) }))
		}
	}
	for _, entry := range slices.Concat(cluster.Objects, cluster.Context) {
		add(entry.Object)
	}
	for i := range cluster.Input.Schemas.CRDs {
		add(&cluster.Input.Schemas.CRDs[i])
	}
	return byGroup
}

func readDefinition(object *manifest.Object, group string) *definition {
	var crd struct {
		Spec struct {
			Scope      string
			Names      struct{ Kind string }
			Conversion struct{ Strategy string }
			Versions   []json.RawMessage
		}
	}
	// A CRD that is mistyped, or only part of one, defines nothing here. It has findings of its own.
	if json.Unmarshal(object.JSON, &crd) != nil || len(crd.Spec.Versions) == 0 {
		return &definition{}
	}
	found := &definition{name: object.Name, kind: crd.Spec.Names.Kind, converts: crd.Spec.Conversion.Strategy == "Webhook"}
	for _, written := range crd.Spec.Versions {
		version := &definedVersion{compile: sync.OnceValue(func() server.Kind {
			kind, err := server.Custom(group, crd.Spec.Scope != "Cluster", written)
			if err != nil {
				return nil // its objects are counted as having no schema
			}
			return kind
		})}
		if json.Unmarshal(written, version) != nil {
			return &definition{}
		}
		found.versions = append(found.versions, version)
	}
	return found
}

// judgeOf returns the best judge in sight for a kind.
func (c *catalog) judgeOf(gvk schema.GroupVersionKind) (judge, error) {
	if kind := c.kind(gvk); kind != nil {
		return kind, nil
	}
	for _, name := range schemaNames(gvk) {
		if compile := c.schemas()[name]; compile != nil {
			return compile()
		}
	}
	if goType := makersTypes()[gvk]; goType != nil {
		return makersType{goType}, nil
	}
	return schemaless{}, nil
}

// schemaless judges only the metadata of a kind that nothing in sight describes.
type schemaless struct{}

func (schemaless) Shape() decode.Shape {
	return decode.ShapeOf(reflect.TypeFor[metav1.PartialObjectMetadata]())
}

// Create also takes a key of metadata at the top level for a slip of the indentation.
func (schemaless) Create(_ int, object []byte) (server.Answer, error) {
	answer, err := server.Metadata(object)
	var top map[string]json.RawMessage
	_ = json.Unmarshal(object, &top) // it has just been read
	for _, key := range []string{"annotations", "labels", "namespace"} {
		if top[key] != nil {
			answer.Misfits = append(answer.Misfits, &field.Error{Type: decode.UnknownField, Field: key})
		}
	}
	return answer, err
}

func minorName(minor int) string { return fmt.Sprintf("1.%d", minor) }
