package ensemble.rules["plaintext-secret_test"]

import data.ensemble.rules["plaintext-secret"] as rule

_cipher := "ENC[AES256_GCM,data:ZmFrZQ==,iv:ZmFrZQ==,tag:ZmFrZQ==,type:str]"

_file := sprintf("token: %s\nsops:\n  mac: %s\n", [_cipher, _cipher])

_sealed(pattern, values) := {"stringData": values, "sops": {"mac": _cipher, "encrypted_regex": pattern}}

_config_map(values) := {"kind": "ConfigMap", "data": values, "sops": {"mac": _cipher, "encrypted_regex": "^data$"}}

_findings(fields, printing) := got if {
	secret := object.union({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}, fields)
	given := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": [secret], "printing": printing})
	got := rule.findings with input as given
}

_levels(fields, printing) := [object.get(finding, "level", "error") | some finding in _findings(fields, printing)]

test_readable_values_only_warn_when_printed[name] if {
	some name, fields in {
		"text": {"stringData": {"a": "hunter2", "b": ""}},
		"base64": {"data": {"a": base64.encode("hunter2")}},
		"number": {"stringData": {"a": 1234}},
		"token type": {"type": "kubernetes.io/service-account-token", "stringData": {"token": "hunter2"}},
		"variable with a default": {"stringData": {"a": "${A:=hunter2}"}},
		"variable among text": {"stringData": {"a": "user:${A}"}},
		"encoded variable": {"data": {"a": base64.encode("${A}")}},
		"vault key with no path": {"stringData": {"a": "<password>"}},
		"stray field": {"password": "hunter2"},
		"value in a key": {"data": {"password: hunter2": ""}},
		"annotation": {"metadata": {"annotations": {"openshift.io/token-secret.value": "hunter2"}}},
		"nested": {"apiVersion": "example.com/v1", "kind": "Maker", "spec": {"kind": "Secret", "data": {"a": "YQ=="}}},
		"key that SOPS leaves alone": _sealed("^password$", {"password": _cipher, "user": "hunter2"}),
	}
	_levels(fields, false) == ["error"]
	_levels(fields, true) == ["warning"]
}

test_undecryptable_values_always_fail[name] if {
	some name, fields in {
		"no sops block": {"stringData": {"a": _cipher}},
		"encrypted env file": {"data": {"a": base64.encode(_cipher), "sops_version": base64.encode("3.9.0")}},
		"readable key patched in": _sealed("^(data|stringData)$", {"a": _cipher, "b": "hunter2"}),
		"placeholder patched in": _sealed("^(data|stringData)$", {"a": _cipher, "b": "${B}"}),
		"public key patched in": _sealed("^(data|stringData)$", {"a": _cipher, "b": "true"}),
		"encrypted patch on a ConfigMap": _config_map({"a": _cipher, "b": "plain"}),
		"encrypted env file of a ConfigMap": object.remove(_config_map({"a": _cipher}), {"sops"}),
		"encrypted patch on a workload": {
			"apiVersion": "apps/v1", "kind": "Deployment",
			"spec": {"env": [{"value": _cipher}, {"value": "plain"}]},
			"sops": {"mac": _cipher, "encrypted_regex": "^value$"},
		},
		"file in stringData": {"stringData": {"a.yaml": _file}},
	}
	_levels(fields, false) == ["error"]
	_levels(fields, true) == ["error"]
}

test_quiet[name] if {
	some name, fields in {
		"no values": {},
		"empty": {"data": {"a": ""}},
		"encrypted": _sealed("^(data|stringData)$", {"a": _cipher, "b": ""}),
		"placeholder that SOPS leaves alone": _sealed("^a$", {"a": _cipher, "b": "${B}"}),
		"broken pattern": _sealed("(", {"a": _cipher, "b": "${B}"}),
		"file in data": {"data": {"a.yaml": base64.encode(_file)}},
		"placeholders": {"stringData": {"a": "${A}", "b": "<path:kv/db#b>", "c": "op://vault/db/password"}},
		"ConfigMap encrypted whole": _config_map({"a": _cipher, "b": ""}),
		"no credential": {"stringData": {"port": "5432", "tls": "true"}},
		"another group": {"apiVersion": "example.com/v1", "stringData": {"a": "hunter2"}},
	}
	_levels(fields, false) == []
}

test_names_the_keys_and_not_the_values if {
	got := _findings({"stringData": {"b": "hunter2", "a": "hunter2"}}, false)
	{[finding.path, finding.message] | some finding in got} == {[
		["stringData", "a"],
		"anyone who can read the repository could read stringData.a, stringData.b",
	]}
}

test_stand_ins_and_templates_warn[name] if {
	some name, fields in {
		"stand-in": {"data": {"a": "CHANGEME2"}},
		"template": {"kind": "Template", "objects": [{"kind": "Secret", "stringData": {"a": "user: ${USER}"}}]},
	}
	_levels(fields, false) == ["warning"]
}

test_argo_cd_is_never_told_to_use_sops[name] if {
	some name, [fields, level] in {
		"readable": [{"stringData": {"a": "hunter2"}}, "error"],
		"encrypted": [_sealed("^stringData$", {"a": _cipher}), "warning"],
		"encrypted file": [{"data": {"a": base64.encode(_file)}}, "warning"],
		"encrypted ConfigMap": [_config_map({"a": _cipher}), "warning"],
	}
	item := object.union({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}, fields)
	given := ensemble.input({"cluster": {"distro": "kubernetes", "controller": "argocd"}, "objects": [item]})
	got := rule.findings with input as given
	[[object.get(finding, "level", "error"), contains(finding.help, "SOPS")] | some finding in got] == [[level, false]]
}

_seal(namespace, name, more) := object.union(
	{
		"apiVersion": "bitnami.com/v1alpha1", "kind": "SealedSecret",
		"metadata": {"namespace": namespace, "name": name},
		"spec": {"encryptedData": {"a": "AgBmYWtl"}},
	},
	more,
)

_scope(scope) := {"metadata": {"annotations": {sprintf("sealedsecrets.bitnami.com/%s", [scope]): "true"}}}

_namespaced := _scope("namespace-wide")

_for_shop := {"spec": {"template": {"metadata": {"namespace": "shop", "name": "db"}}}}

test_moved_sealed_secret[name] if {
	some name, [before, after, want] in {
		"moved": [_seal("shop", "db", {}), _seal("blog", "db", {}), ["error"]],
		"renamed": [_seal("shop", "db", {}), _seal("shop", "pg", {}), ["error"]],
		"scope widened": [_seal("shop", "db", {}), _seal("shop", "db", _scope("cluster-wide")), ["error"]],
		"out of its scope": [_seal("shop", "db", _namespaced), _seal("blog", "db", _namespaced), ["error"]],
		"within its scope": [_seal("shop", "db", _namespaced), _seal("shop", "pg", _namespaced), []],
		"cluster-wide": [_seal("shop", "db", _scope("cluster-wide")), _seal("blog", "pg", _scope("cluster-wide")), []],
		"sealed again": [_seal("shop", "db", {}), _seal("blog", "db", {"spec": {"encryptedData": {"a": "AgBuZXc="}}}), []],
		"unknown namespace": [_seal("shop", "db", {}), _seal("${NS}", "db", {}), []],
		"moved back": [_seal("blog", "db", _for_shop), _seal("shop", "db", _for_shop), []],
		"stands elsewhere": [_seal("blog", "db", _for_shop), _seal("blog", "db", _for_shop), ["warning"]],
	}
	given := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": [after], "previous": [before]})
	got := rule.findings with input as given
	[object.get(finding, "level", "error") | some finding in got] == want
}
