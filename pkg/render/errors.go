package render

import "errors"

// ErrOutside is wrapped by the error for an entry that leads out of the root.
var ErrOutside = errors.New("is outside the root, where builds cannot read; move it inside")

// A HelmNotAllowedError says that a build has a chart, and [Options] do not allow Helm.
type HelmNotAllowedError struct {
	Chart string
}

func (*HelmNotAllowedError) Error() string {
	return "a Helm chart needs the helm program, which builds run only if allowed; add to ensemble.yaml:\n  helm: true"
}

// A PluginError says that a build names a plugin that is a program, which never runs.
type PluginError struct {
	Kind string // of its configuration; empty if that is not known
}

// pluginRefusal never advises committing a plugin's output unseen: that of KSOPS is decrypted Secrets.
const pluginRefusal = "this is not one of Kustomize's builtin plugins, and builds run no other programs. " +
	"If it decrypts or fetches Secrets, as KSOPS does, never commit its output: list the encrypted files under resources " +
	"for the controller to decrypt, or move the plugin to a directory that is no overlay. Otherwise, list its output under resources"

func (*PluginError) Error() string { return pluginRefusal }
