# METADATA
# title: A Secret would be readable in Git, or could not be decrypted
# description: >-
#   The rendered tree is committed, and base64 hides nothing. Ciphertext is safe
#   there, but only in a form that the controller can still decrypt.
# custom:
#   level: error
#   help: encrypt the Secret with SOPS, or replace it with a SealedSecret, an ExternalSecret or a placeholder
package ensemble.rules["plaintext-secret"]

import data.ensemble.lib.owners
import data.ensemble.lib.sealed
import data.ensemble.lib.sops
import data.ensemble.lib.values

findings contains object.union(wording, {"object": item, "path": min(paths), "message": message}) if {
	some item in input.objects
	_concerned(item)
	not item.ensemble.chart
	[fault, paths] := _fault(item)
	wording := object.union(_faults[fault], _remedy(fault, item))
	message := sprintf(wording.message, [values.listed({values.dotted(path) | some path in paths})])
}

findings contains object.union(wording, {"object": item, "path": ["spec", "encryptedData"], "help": help}) if {
	some item in input.kinds["bitnami.com/SealedSecret"]
	item.ensemble.origin == "overlay"
	wording := _misplaced_seal(item)
	help := "seal the values again with kubeseal, for this name and namespace"
}

_concerned(item) if item.ensemble.secretValues

_concerned(item) if item.sops.mac

_concerned(item) if _config_map_ciphertext(item) != set()

_faults := {
	"committed": {"message": "anyone who can read the repository could read %s"},
	"printed": {"message": "anyone who sees this output can read %s", "level": "warning"},
	"loose": {
		"message": "%s would reach the cluster still encrypted: the object has no sops block",
		"help": "encrypt the object's manifest with --encrypted-regex '^(data|stringData)$', or a Secret's whole file",
	},
	"misplaced": {
		"message": "%s would reach the cluster still encrypted: Flux decrypts files only in data",
		"help": "move the encrypted file to data, base64-encoded, as a secretGenerator's files: does",
	},
	"mixed": {
		"message": "decryption will fail: SOPS expects ciphertext in %s",
		"help": "encrypt the whole object in one unpatched file, or move the secret values to a Secret of their own",
	},
	"argocd": {
		"message": "%s will reach the cluster still encrypted, unless a plugin decrypts it: Argo CD does not read SOPS",
		"level": "warning",
		"help": "replace it with a SealedSecret or an ExternalSecret; if the Application's plugin decrypts it, waive this",
	},
	"no plugin": {
		"message": "%s will reach the cluster still encrypted: Argo CD does not read SOPS, and no plugin is named",
		"help": "replace it with a SealedSecret or an ExternalSecret, or name the plugin that decrypts it in the Application",
	},
	"no decryption": {
		"message": "Flux will not decrypt %s: the Kustomization that deploys it has no decryption",
		"help": "set spec.decryption.provider to sops on that Kustomization, with the Secret that holds its key",
	},
	"patched": {
		"message": "decryption will fail unless the sops block comes from a patch: SOPS expects ciphertext in %s",
		"level": "warning",
		"help": "encrypt the whole object in one unpatched file, or move the secret values to a Secret of their own",
	},
	"template": {
		"message": "anyone who can read the repository could read the text around the expressions in %s",
		"level": "warning",
		"help": "take the whole value from an expression; if the text holds no credential, waive this",
	},
	"stand-in": {
		"message": "a stand-in would be deployed as it is, unless something replaces %s",
		"level": "warning",
		"help": "leave the key out, or replace the Secret with a SealedSecret or an ExternalSecret",
	},
}

# Encryption mends only what is in data.
_remedy(fault, item) := {"help": _remedies[min(places)]} if {
	fault in {"committed", "printed"}
	places := {value.place | some value in item.ensemble.secretValues; value.state == "readable"} - {"data"}
	places != set()
} else := {"help": "replace the Secret with a SealedSecret, an ExternalSecret or a placeholder"} if {
	fault in {"committed", "printed", "loose"}
	owners.controller(item) == "argocd"
} else := {}

_remedies := {
	"annotation": "remove the annotation, which encryption leaves readable",
	"field": "remove the field, or indent it under stringData and encrypt the Secret",
	"key": "write each line of the env file as KEY=VALUE, put longer values under files:, and encrypt the Secret",
}

# One finding for an object: the first of these that holds. Loose ciphertext
# comes first, as the sops_* keys beside it are readable but not the fault.
_fault(item) := ["loose", paths] if {
	paths := _loose(item)
	paths != set()
} else := ["committed", paths] if {
	not input.run.printing
	paths := _paths(item, {"readable"})
	paths != set()
} else := ["misplaced", paths] if {
	not owners.applies("argocd", item)
	paths := {path | some path in _paths(item, {"sops-file"}); path[0] == "stringData"}
	paths != set()
} else := [_mixed(item), paths] if {
	item.sops.mac
	paths := sops.unencrypted(item)
	paths != set()
} else := ["printed", paths] if {
	paths := _paths(item, {"readable"})
	paths != set()
} else := [_undecrypted(item), paths] if {
	paths := _paths(item, {"ciphertext", "sops-file"}) | sops.encrypted(item)
	paths != set()
} else := ["template", paths] if {
	paths := _paths(item, {"template"})
	paths != set()
} else := ["stand-in", paths] if {
	paths := _paths(item, {"stand-in"})
	paths != set()
}

_loose(item) := _paths(item, {"ciphertext"}) | _config_map_ciphertext(item) if {
	not item.sops.mac
	not _decrypted_env(item)
	not owners.through_plugin(item)
}

_undecrypted(item) := "no plugin" if {
	owners.of(item).kind == "Application"
	not owners.through_plugin(item)
} else := "argocd" if {
	owners.controller(item) == "argocd"
	not owners.of(item)
} else := "no decryption" if {
	owners.of(item).kind == "Kustomization"
	not _decrypts(owners.of(item))
}

_decrypts(kustomization) if kustomization.spec.decryption.provider == "sops"

# Flux decrypts a secretGenerator's files and the patches before it builds, which a rendered folder is too late for.
_decrypted_before_build(item) if {
	_decrypts(owners.of(item))
	owners.names_source(item)
}

_decrypted_env(item) if {
	item.data.sops_mac
	item.kind == "Secret"
	_decrypted_before_build(item)
}

_mixed(item) := "patched" if {
	_decrypted_before_build(item)
} else := "mixed"

_paths(item, states) := {value.path |
	not _foreign(item)
	some value in item.ensemble.secretValues
	value.state in states
	not _sops_setting(item, value.path)
}

_sops_setting(item, path) if {
	is_string(path[1])
	startswith(path[1], "sops_")
	_decrypted_env(item)
}

# Another API's kind of that name, whose fields may mean anything.
_foreign(item) if {
	item.kind == "Secret"
	contains(item.ensemble.group, ".")
}

_config_map_ciphertext(item) := {["data", key] |
	item.kind == "ConfigMap"
	some key, value in item.data
	sops.is_ciphertext(value)
}

_misplaced_seal(item) := {"message": message} if {
	origin := sealed.deployed_elsewhere(item)
	message := sprintf("the controller cannot decrypt this: its values were sealed for %s", [origin])
} else := {"message": message, "level": "warning"} if {
	origin := sealed.written_for_another(item)
	message := sprintf("the controller cannot decrypt this if it was sealed for %s, as its template says", [origin])
}
