package config

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Parse reads the content of ensemble.yaml. Rule IDs are left to
// [Config.CheckRules], since the file itself says where custom rules are.
func Parse(data []byte) (*Config, error) {
	documents, err := manifest.Documents(File, data)
	if err != nil {
		return nil, err
	}
	c := Default()
	if len(documents) == 0 {
		return c, nil
	}
	if len(documents) > 1 {
		return nil, Errorf(documents[1].Line, "a second document starts here; join the two")
	}
	d := &decoder{}
	d.record(documents[0], "the file", keys{
		"output":   func(n *yaml.Node) { c.Output = d.folder(n) },
		"branch":   func(n *yaml.Node) { c.Branch = d.branch(n) },
		"clusters": func(n *yaml.Node) { c.Clusters = d.clusters(n) },
		"rules":    func(n *yaml.Node) { c.Rules = d.rules(n) },
		"waivers":  func(n *yaml.Node) { c.Waivers = list(d, n, "waivers", d.waiver) },
		"policies": func(n *yaml.Node) { c.Policies = list(d, n, "policies", d.pattern) },
		"schemas":  func(n *yaml.Node) { c.Schemas = list(d, n, "schemas", d.pattern) },
		"remote":   func(n *yaml.Node) { c.Remote = list(d, n, "remote", d.text) },
		"mirrors":  func(n *yaml.Node) { c.Mirrors = d.mirrors(n) },
		"helm":     func(n *yaml.Node) { c.Helm = d.boolean(n, "helm") },

		"repository": func(n *yaml.Node) { c.Repository = list(d, n, "repository", d.text) },
		"references": func(n *yaml.Node) { c.References = list(d, n, "references", d.row) },
		"makers":     func(n *yaml.Node) { c.Makers = list(d, n, "makers", d.row) },
		"holdsData":  func(n *yaml.Node) { c.HoldsData = list(d, n, "holdsData", d.kind) },
	})
	if d.err != nil {
		return nil, d.err
	}
	return c, nil
}

func (d *decoder) clusters(node *yaml.Node) []Cluster {
	var clusters []Cluster
	for _, field := range d.fields(node, "clusters") {
		clusters = append(clusters, d.cluster(field))
	}
	slices.SortFunc(clusters, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return clusters
}

func (d *decoder) cluster(field manifest.Field) (c Cluster) {
	c.Name = d.text(field.Key, "a cluster's name")
	d.record(field.Value, "cluster "+c.Name, keys{
		"distro":         func(n *yaml.Node) { c.Distro = d.oneOf(n, "distro", inventory.Distros...) },
		"branch":         func(n *yaml.Node) { c.Branch = d.branch(n) },
		"version":        func(n *yaml.Node) { c.Version = d.version(n) },
		"overlays":       func(n *yaml.Node) { c.Overlays = list(d, n, "overlays", d.overlay) },
		"context":        func(n *yaml.Node) { c.Context = list(d, n, "context", d.pattern) },
		"bootstrap":      func(n *yaml.Node) { c.Bootstrap = list(d, n, "bootstrap", d.pattern) },
		"destinations":   func(n *yaml.Node) { c.Destinations = list(d, n, "destinations", d.text) },
		"snapshot":       func(n *yaml.Node) { c.Snapshot = d.pattern(n, "snapshot") },
		"nodes":          func(n *yaml.Node) { c.Nodes = d.count(n, "nodes") },
		"computeZones":   func(n *yaml.Node) { c.ComputeZones = list(d, n, "computeZones", d.text) },
		"volumeZones":    func(n *yaml.Node) { c.VolumeZones = list(d, n, "volumeZones", d.text) },
		"ignoreVolumeAZ": func(n *yaml.Node) { c.IgnoreVolumeAZ = d.boolean(n, "ignoreVolumeAZ") },
		"controller":     func(n *yaml.Node) { c.Controller = d.oneOf(n, "controller", "argocd", "flux") },
		"ownerReferencesEnforced": func(n *yaml.Node) {
			c.OwnerReferencesEnforced = inventory.No
			if d.boolean(n, "ownerReferencesEnforced") {
				c.OwnerReferencesEnforced = inventory.Yes
			}
		},
	})
	if c.Distro == "" {
		d.fail(field.Key, "cluster %s has no distro; add one of: %s", c.Name, strings.Join(inventory.Distros, ", "))
	}
	return c
}

var kubernetesVersion = lazyregexp.New(`^v?(1\.[1-9]\d{1,2})(\.\d+([-+].*)?)?$`)

// version reads the text as it is written, since YAML would take 1.30 for 1.3.
func (d *decoder) version(node *yaml.Node) string {
	match := kubernetesVersion().FindStringSubmatch(d.text(node, "version"))
	if match == nil {
		d.fail(node, `version must be the Kubernetes minor, such as "1.33", also on OpenShift; %s shows it`, "`kubectl version`")
		return ""
	}
	return match[1]
}

func (d *decoder) overlay(node *yaml.Node, what string) (o Overlay) {
	if node.Kind != yaml.MappingNode {
		return Overlay{Pattern: d.pattern(node, what)}
	}
	d.record(node, what, keys{
		"path":      func(n *yaml.Node) { o.Pattern = d.pattern(n, "path") },
		"namespace": func(n *yaml.Node) { o.Namespace = d.text(n, "namespace") },
		"output":    func(n *yaml.Node) { o.Output = d.folder(n) },
	})
	if o.Path == "" {
		d.fail(node, "%s has no path; add one", what)
	}
	return o
}

// The version of an apiVersion, such as v1, is no group and no kind.
var groupKind = regexp.MustCompile(`^([a-z0-9-]+(\.[a-z0-9-]+)+|apps|autoscaling|batch|policy|)/[A-Za-z][A-Za-z0-9]*$`)

func (d *decoder) kind(node *yaml.Node, what string) string {
	kind := d.text(node, what)
	if !groupKind.MatchString(kind) {
		d.fail(node, "%s must be group/Kind with no version, such as db.example.com/Cluster or /Secret", what)
	}
	return kind
}

func (d *decoder) rules(node *yaml.Node) map[string]Setting {
	rules := map[string]Setting{}
	for _, field := range d.fields(node, "rules") {
		level := d.oneOf(field.Value, "level", string(check.Off), string(check.Warning), string(check.Error))
		rules[field.Key.Value] = Setting{Level: check.Level(level), Line: field.Key.Line}
	}
	return rules
}

func (d *decoder) waiver(node *yaml.Node, _ string) (w Waiver) {
	w.Line, w.Column = node.Line, node.Column
	d.record(node, "a waiver", keys{
		"rule":      func(n *yaml.Node) { w.Rule = d.text(n, "rule") },
		"reason":    func(n *yaml.Node) { w.Reason = strings.Join(strings.Fields(d.text(n, "reason")), " ") },
		"cluster":   func(n *yaml.Node) { w.Cluster = d.text(n, "cluster") },
		"overlay":   func(n *yaml.Node) { w.Overlay = path.Clean(d.text(n, "overlay")) },
		"namespace": func(n *yaml.Node) { w.Namespace = d.text(n, "namespace") },
		"container": func(n *yaml.Node) { w.Container = d.text(n, "container") },
		"field":     func(n *yaml.Node) { w.Field = FieldOf(d.text(n, "field")) },
		"count":     func(n *yaml.Node) { w.Count = d.count(n, "count") },
		"object": func(n *yaml.Node) {
			if w.Kind, w.Name, _ = strings.Cut(d.text(n, "object"), "/"); w.Kind == "" || w.Name == "" {
				d.fail(n, "object must be Kind/name, such as StatefulSet/db or Secret/*")
			}
		},
		"expires": func(n *yaml.Node) {
			var err error
			if w.Expires, err = time.Parse(time.DateOnly, n.Value); err != nil {
				d.fail(n, "expires must be a date, written as YYYY-MM-DD")
			}
		},
	})
	switch {
	case w.Rule == "":
		d.fail(node, "this waiver has no rule; add the rule's ID")
	case w.Kind == "":
		d.fail(node, "this waiver has no object; add one as Kind/name")
	case w.Reason == "":
		d.fail(node, "this waiver has no reason; say why the finding is acceptable")
	}
	return w
}
