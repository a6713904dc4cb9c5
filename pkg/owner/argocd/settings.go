package argocd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// Argo CD refuses a directory whose files total more than a limit
// (getPotentiallyValidManifests in reposerver/repository/repository.go).
const (
	DefaultLimit = 10_000_000
	ParamsName   = "argocd-cmd-params-cm"
	LimitKey     = "reposerver.max.combined.directory.manifests.size"

	limitVariable = "ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE"
)

var limitFlag = lazyregexp.New(`--max-combined-directory-manifests-size[=", ]+([^" ]+)`)

// isPart finds a ConfigMap that is encrypted, or that is merged into one which something else wrote.
var isPart = lazyregexp.Matcher(`ENC\[AES256_GCM,|/sync-options":"[^"]*ServerSideApply=true|fluxcd\.io/ssa":"(?i:merge)"`)

// Settings are what some objects show of how one Argo CD is set up.
type Settings struct {
	config  map[string]string // as in argocd-cm
	whole   bool              // all of that is in sight
	params  bool              // what sets the repository server's defaults is in sight
	limit   string            // empty for the default
	sidecar bool              // a plugin may take a source that names no tool
}

type container struct {
	Env []struct{ Name, Value string }
}

// operatorSpec is the spec of the operator's ArgoCD resource, from which it writes both ConfigMaps.
type operatorSpec struct {
	KustomizeBuildOptions  string
	KustomizeVersions      []struct{ Version string }
	ExtraConfig, CmdParams map[string]string
	Repo                   struct {
		container
		SidecarContainers []container
	}
}

// ReadSettings reads the two ConfigMaps, the repository server's Deployment and the operator's resource.
func ReadSettings(objects []manifest.Object) (s Settings) {
	var flag, variable, param string
	for _, object := range objects {
		var read struct {
			Data map[string]string
			Spec struct {
				operatorSpec
				Template struct {
					Spec struct{ Containers []container }
				}
			}
		}
		isConfigMap, isOperators := object.Group == "" && object.Kind == "ConfigMap", object.Group == Group && object.Kind == "ArgoCD"
		isServer := object.Kind == "Deployment" && strings.HasSuffix(object.Name, "repo-server")
		if !isOperators && !isServer && (!isConfigMap || object.Name != "argocd-cm" && object.Name != ParamsName) {
			continue
		}
		_ = json.Unmarshal(object.JSON, &read) // a field of the wrong type is for the rules to report
		containers := read.Spec.Template.Spec.Containers
		switch spec := read.Spec; {
		case isOperators:
			s.addConfig(spec.ExtraConfig)
			s.whole = true
			s.config["kustomize.buildOptions"] += " " + spec.KustomizeBuildOptions
			for _, listed := range spec.KustomizeVersions {
				s.config["kustomize.path."+listed.Version] = listed.Version
			}
			s.params, param = true, cmp.Or(spec.CmdParams[LimitKey], param)
			containers = append([]container{spec.Repo.container}, spec.Repo.SidecarContainers...)
		case object.Name == ParamsName:
			s.params, param = s.params || !isPart(string(object.JSON)), cmp.Or(read.Data[LimitKey], param)
		case isConfigMap:
			s.addConfig(read.Data)
			s.whole = s.whole || !isPart(string(object.JSON))
		}
		s.sidecar = s.sidecar || len(containers) > 1
		for _, c := range containers {
			for _, set := range c.Env {
				if set.Name == limitVariable {
					variable = cmp.Or(set.Value, variable)
				}
			}
		}
		if match := limitFlag().FindSubmatch(object.JSON); match != nil {
			flag = string(match[1])
		}
	}
	s.limit = cmp.Or(flag, variable, param)
	return s
}

// addConfig joins the values that several objects give one key, so that each may allow something.
func (s *Settings) addConfig(data map[string]string) {
	if s.config == nil {
		s.config = map[string]string{}
	}
	for key, value := range data {
		s.config[key] += " " + value
	}
}

// Limit returns the most bytes that a directory may hold, or 0 for no limit. Unless it is known, it is the default.
func (s Settings) Limit() (limit int64, known bool) {
	if set, err := resource.ParseQuantity(s.limit); err == nil {
		return set.Value(), true
	}
	return DefaultLimit, s.params && s.limit == ""
}

// settingsFor reads the Argo CD in an Application's own namespace, since any other may be another one.
func settingsFor(application owner.Object, sight owner.Sight) Settings {
	var objects []manifest.Object
	for _, object := range slices.Concat(sight.List("", "ConfigMap"), sight.List(Group, "ArgoCD"), sight.List("apps", "Deployment")) {
		// Context may list a ConfigMap only to say that it exists.
		isStub := object.InContext && object.Kind == "ConfigMap" && !bytes.Contains(object.JSON, []byte(`"data"`))
		if !object.Uncertain && !isStub && (object.LandsIn == "" || object.LandsIn == application.LandsIn) {
			objects = append(objects, object.Object)
		}
	}
	return ReadSettings(objects)
}

// vet says what keeps Argo CD from making a source's build, which is none that a plugin makes.
func (app application) vet(source Source, built owner.Built, sight owner.Sight) (met []inventory.Obstacle) {
	version := cmp.Or(source.Kustomize, &kustomizeOptions{}).Version
	if built.Outside == "" && built.Inflates == "" && built.Bytes <= DefaultLimit && version == "" {
		return nil // without asking the sight, so that no ConfigMap has the Application read again
	}
	s := settingsFor(app.Object, sight)
	refuse := func(known bool, configMap, message, help string) {
		obstacle := inventory.Obstacle{Kind: inventory.BuildFailed, Path: source.at("path"), Message: message, Help: help}
		if !known {
			obstacle = inventory.Obstacle{Kind: inventory.UnknownSettings, Message: "Argo CD's settings (" + configMap + " or the ArgoCD resource, in context)"}
		} else if s.sidecar && source.Tools == (Tools{}) {
			obstacle = inventory.Obstacle{Kind: inventory.UnknownSettings, Message: "the name of any plugin that Argo CD discovers"}
		}
		met = append(met, obstacle)
	}
	// Argo CD's releases differ in whether a version's own options replace the others.
	options := s.config["kustomize.buildOptions"] + s.config["kustomize.buildOptions."+version]
	known := s.whole && !isPlaceholder(options)
	const toAllow = "add `%s` to kustomize.buildOptions in argocd-cm, or to kustomizeBuildOptions in the ArgoCD resource"
	if built.Outside != "" && !unrestricted(options) {
		refuse(known, "argocd-cm", built.Outside+", and Argo CD lets a kustomization read no file outside its directory",
			"move the file there, or give it a kustomization and list its directory; or "+fmt.Sprintf(toAllow, "--load-restrictor LoadRestrictionsNone"))
	}
	if built.Inflates != "" && !strings.Contains(options, "--enable-helm") {
		refuse(known, "argocd-cm", built.Inflates+" inflates a chart, and Argo CD runs Kustomize without Helm", fmt.Sprintf(toAllow, "--enable-helm"))
	}
	if version != "" && s.config["kustomize.path."+version]+s.config["kustomize.version."+version] == "" {
		refuse(known, "argocd-cm", "Argo CD has no Kustomize of the version "+version, "remove kustomize.version, or add kustomize.path."+version+" to argocd-cm")
	}
	if limit, known := s.Limit(); limit != 0 && built.Bytes > limit {
		refuse(known, ParamsName, fmt.Sprintf("the files in %s total %d bytes, and Argo CD refuses more than %d", source.Path, built.Bytes, limit),
			"split the directory, or raise "+LimitKey+" in "+ParamsName)
	}
	return met
}

// unrestricted also knows the flag's spelling before Kustomize 4.
var unrestricted = lazyregexp.Matcher(`--load[-_]restrictor[=\s]+(LoadRestrictionsNone|none)\b`)
