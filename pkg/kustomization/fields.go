package kustomization

import (
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Field is one top-level key of a kustomization.
type Field struct {
	Key string

	// Entries returns the items of a list. Of another field, it returns only a
	// part that refers to something.
	Entries func(spec *types.Kustomization) []Entry

	// Truncate leaves at most so many items in a list. It is nil for other fields,
	// and changes nothing that a shallow copy of spec shares.
	Truncate func(spec *types.Kustomization, items int)
}

// An Entry is one item of a field.
type Entry struct {
	Path manifest.Path // from the top of the kustomization
	Refs []Ref
}

// Fields lists every field, in the order in which Kustomize takes them
// (api/internal/target: accumulateTarget in kusttarget.go, and
// configureBuiltinTransformers in kusttarget_configplugin.go).
//
//nolint:staticcheck // Kustomize still builds its deprecated fields.
var Fields = []Field{
	plain("apiVersion"),
	plain("kind"),
	plain("metadata"),
	{Key: "openapi", Entries: schemaEntries},
	list("resources", func(k *spec) *[]string { return &k.Resources }, as(Resource)),
	list("bases", func(k *spec) *[]string { return &k.Bases }, as(Resource)),
	list("configurations", func(k *spec) *[]string { return &k.Configurations }, as(SettingsFile)),
	list("crds", func(k *spec) *[]string { return &k.Crds }, as(SchemaFile)),
	plain("generatorOptions"),
	list("configMapGenerator", func(k *spec) *[]types.ConfigMapArgs { return &k.ConfigMapGenerator },
		func(args *types.ConfigMapArgs) []Ref { return generatorRefs(&args.KvPairSources) }),
	list("secretGenerator", func(k *spec) *[]types.SecretArgs { return &k.SecretGenerator },
		func(args *types.SecretArgs) []Ref { return generatorRefs(&args.KvPairSources) }),
	plain("helmGlobals"), // Charts reads these three together
	plain("helmCharts"),
	plain("helmChartInflationGenerator"),
	list("generators", func(k *spec) *[]string { return &k.Generators }, as(Plugin)),
	list("components", func(k *spec) *[]string { return &k.Components }, as(Component)),
	list("patchesStrategicMerge", func(k *spec) *[]types.PatchStrategicMerge { return &k.PatchesStrategicMerge },
		func(patch *types.PatchStrategicMerge) []Ref { return []Ref{refTo(MergePatch, (*string)(patch))} }),
	list("patches", func(k *spec) *[]types.Patch { return &k.Patches }, patchRefs(PatchText)),
	plain("namespace"),
	plain("namePrefix"),
	plain("nameSuffix"),
	list("labels", func(k *spec) *[]types.Label { return &k.Labels }, nil),
	plain("commonLabels"),
	plain("commonAnnotations"),
	list("patchesJson6902", func(k *spec) *[]types.Patch { return &k.PatchesJson6902 }, patchRefs(UntrimmedPatchText)),
	list("replicas", func(k *spec) *[]types.Replica { return &k.Replicas }, nil),
	list("images", func(k *spec) *[]types.Image { return &k.Images }, nil),
	list("imageTags", func(k *spec) *[]types.Image { return &k.ImageTags }, nil),
	list("replacements", func(k *spec) *[]types.ReplacementField { return &k.Replacements },
		func(replacement *types.ReplacementField) []Ref { return ifSet(SettingsFile, &replacement.Path) }),
	list("transformers", func(k *spec) *[]string { return &k.Transformers }, as(Plugin)),
	list("validators", func(k *spec) *[]string { return &k.Validators }, as(Plugin)),
	list("vars", func(k *spec) *[]types.Var { return &k.Vars }, nil),
	plain("sortOptions"),
	plain("buildMetadata"),
}

type spec = types.Kustomization

// plain is a field without entries.
func plain(key string) Field {
	return Field{Key: key, Entries: func(*spec) []Entry { return nil }}
}

// list is a field whose items are its entries. refs is nil if they refer to nothing.
func list[T any](key string, itemsOf func(*spec) *[]T, refs func(*T) []Ref) Field {
	return Field{
		Key: key,
		Entries: func(k *spec) []Entry {
			items := *itemsOf(k)
			entries := make([]Entry, len(items))
			for i := range items {
				entries[i].Path = manifest.Path{manifest.Key(key), manifest.Index(i)}
				if refs != nil {
					entries[i].Refs = refs(&items[i])
				}
			}
			return entries
		},
		Truncate: func(k *spec, keep int) {
			items := itemsOf(k)
			keep = min(keep, len(*items))
			*items = (*items)[:keep:keep]
		},
	}
}

func refTo(role Role, text *string) Ref {
	return Ref{Role: role, Text: *text, Set: func(replacement string) { *text = replacement }}
}

func as(role Role) func(*string) []Ref {
	return func(text *string) []Ref { return []Ref{refTo(role, text)} }
}

func ifSet(role Role, text *string) []Ref {
	if *text == "" {
		return nil
	}
	return []Ref{refTo(role, text)}
}

func schemaEntries(k *spec) []Entry {
	file, ok := k.OpenAPI["path"]
	if !ok {
		return nil
	}
	ref := Ref{Role: SchemaFile, Text: file, Set: func(text string) { k.OpenAPI["path"] = text }}
	return []Entry{{Path: manifest.Path{manifest.Key("openapi"), manifest.Key("path")}, Refs: []Ref{ref}}}
}

func generatorRefs(sources *types.KvPairSources) (refs []Ref) {
	add := func(role Role, texts []string) {
		for i := range texts {
			refs = append(refs, refTo(role, &texts[i]))
		}
	}
	add(Literal, sources.LiteralSources)
	add(DataFile, sources.FileSources)
	add(EnvFile, sources.EnvSources)
	return append(refs, ifSet(EnvFile, &sources.EnvSource)...)
}

// patchRefs gives a valid patch exactly one reference: its path or its text.
func patchRefs(textRole Role) func(*types.Patch) []Ref {
	return func(patch *types.Patch) []Ref {
		refs := ifSet(PatchFile, &patch.Path)
		if textRole == PatchText && strings.TrimSpace(patch.Patch) == "" {
			return refs
		}
		return append(refs, ifSet(textRole, &patch.Patch)...)
	}
}
