# METADATA
# description: >-
#   SealedSecrets. A value is encrypted with a label made of the object's namespace and name,
#   as far as its scope goes, and decrypts only under that label.
package ensemble.lib.sealed

import data.ensemble.lib.values

# METADATA
# description: In words, the other label under which a SealedSecret's ciphertext is deployed today.
deployed_elsewhere(item) := _in_words(min(labels)) if {
	label := _label(item)
	labels := {other |
		some ciphertext in item.spec.encryptedData
		not label in _deployed[ciphertext]
		some other in _deployed[ciphertext]

		# The change may be the one that puts it where it was sealed for.
		not _returns(item, label, other)
	}
	labels != set()
}

# METADATA
# description: In words, the other label that kubeseal left in a SealedSecret's template. Kustomize does not edit that.
written_for_another(item) := _in_words(written) if {
	label := _label(item)
	written := _template_label(item)
	written != label
}

_deployed[ciphertext] contains _label(item) if {
	some item in input.previousKinds["bitnami.com/SealedSecret"]
	some ciphertext in item.spec.encryptedData
	is_string(ciphertext)
	not values.unknown(ciphertext)
}

_returns(item, label, other) if {
	label == _template_label(item)
	some before in input.previousKinds["bitnami.com/SealedSecret"]
	_label(before) == other
	_template_label(before) == label
}

_label(item) := _scoped(item, item.ensemble.namespace, item.metadata.name)

_template_label(item) := _scoped(item, item.spec.template.metadata.namespace, item.spec.template.metadata.name)

# EncryptionLabel and SecretScope in bitnami-labs/sealed-secrets. Undefined where a part is unknown.
_scoped(item, namespace, name) := [] if {
	item.metadata.annotations["sealedsecrets.bitnami.com/cluster-wide"] == "true"
} else := [namespace] if {
	item.metadata.annotations["sealedsecrets.bitnami.com/namespace-wide"] == "true"
	_known(namespace)
} else := [namespace, name] if {
	_known(namespace)
	_known(name)
	not item.metadata.annotations["sealedsecrets.bitnami.com/namespace-wide"] == "true"
}

_known(text) if {
	is_string(text)
	regex.match(`^[a-z0-9.-]+$`, text)
}

_in_words(label) := "the whole cluster" if {
	label == []
} else := sprintf("the namespace %s", label) if {
	count(label) == 1
} else := concat("/", label)
