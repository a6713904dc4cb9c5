package ensemble.rules["plaintext-secret_owners_test"]

import data.ensemble.rules["plaintext-secret"] as rule

_secret(fields) := object.union({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}, fields)

_cipher := "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]"

_sops := {"mac": _cipher, "encrypted_regex": "^(data|stringData)$"}

_encrypted := _secret({"stringData": {"password": _cipher}, "sops": _sops})

_half_encrypted := _secret({"stringData": {"password": _cipher, "token": "k2Jd8s0Lq"}, "sops": _sops})

_from_env_file := _secret({"data": {
	"PASSWORD": base64.encode(_cipher), "sops_mac": base64.encode(_cipher),
	"sops_version": base64.encode("3.9.0"),
}})

_readable := _secret({"stringData": {"password": "k2Jd8s0Lq"}})

_owner(version, kind, spec) := {"apiVersion": version, "kind": kind, "metadata": {"name": "db"}, "spec": spec}

_flux(spec) := _owner("kustomize.toolkit.fluxcd.io/v1", "Kustomization", spec)

_decrypting(path) := _flux({"path": path, "decryption": {"provider": "sops"}})

_application(spec) := _owner("argoproj.io/v1alpha1", "Application", spec)

_levels(item, owner) := {object.get(finding, "level", "error") | some finding in found} if {
	found := rule.findings with input as ensemble.input({
		"cluster": {"distro": "kubernetes", "controller": "argocd"}, "objects": [item],
		"units": {"app": {"dirs": ["app", "rendered/app"], "owners": [{"object": owner}]}},
	})
}

test_owner_decides[name] if {
	some name, [item, owner, want] in {
		"Flux decrypts": [_encrypted, _decrypting("rendered/app"), set()],
		"no decryption": [_encrypted, _flux({}), {"error"}],
		"no plugin": [_encrypted, _application({"source": {"path": "app"}}), {"error"}],
		"plugin": [_encrypted, _application({"source": {"plugin": {}}}), set()],
		"plugin in a list": [_encrypted, _application({"sources": [{"plugin": {"name": "sops"}}]}), set()],
		"env file, from the source": [_from_env_file, _decrypting("./app"), set()],
		"env file, rendered": [_from_env_file, _decrypting("./rendered/app"), {"error"}],
		"readable beside ciphertext": [_half_encrypted, _decrypting("./app"), {"error"}],
		"readable": [_readable, _application({"source": {"plugin": {}}}), {"error"}],
		"made by a chart": [object.union(_readable, {"ensemble": {"chart": "templates"}}), _application({}), set()],
	}
	_levels(item, owner) == want
}
