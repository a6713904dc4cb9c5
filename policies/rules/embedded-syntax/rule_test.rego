package ensemble.rules["embedded-syntax_test"]

import data.ensemble.rules["embedded-syntax"] as rule

_file(key, text) := {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {key: text}}

_pod(container) := {
	"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"},
	"spec": {"containers": [object.union({"name": "main"}, container)]},
}

_given(item) := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": [item]})

_unclosed := "if true; then echo"

test_reports[name] if {
	some name, item in {
		"indentation": _file("a.yaml", "a:\n  b: 1\n c: 2"),
		"alias with no anchor": _file("a.yml", "a: *b"),
		"second document": _file("a.yaml", "a: 1\n---\n[b"),
		"comma": _file("a.json", `{"a": 1,}`),
		"a dashboard's own variable": _file("a.json", `{"a": "$__interval",}`),
		"cut short": _file("a.json", `{"a": `),
		"swallowed expr": _file("a", "groups:\n- rules:\n  - alert: A\n    text: |\n      {{ b }}\n      expr: up"),
		"script file": _file("a.sh", _unclosed),
		"command and args": _pod({"command": ["/bin/bash", "-euo", "pipefail", "-c"], "args": [_unclosed]}),
		"probe": _pod({"livenessProbe": {"exec": {"command": ["sh", "-ec", _unclosed]}}}),
	}
	count(rule.findings) == 1 with input as _given(item)
}

test_quiet[name] if {
	some name, item in {
		"documents": _file("a.yaml", "\ufeffa: 1\r\n---\r\nb: 2"),
		"template": _file("a.yaml", "a:\n{{- range . }}\n- b\n{{- end }}"),
		"variable": _file("a.json", `{"a": ${A}}`),
		"comment": _file("a.json", "// b\n{}"),
		"lines": _file("a.json", "{}\n{}"),
		"empty": _file("a.json", ""),
		"Prometheus rules": _file("a", "groups:\n- rules: [{alert: A, expr: up}, {title: B}]"),
		"no JSON": _file("a", "groups: [{[a]: .inf, ~: !b c}]"),
		"other ending": _file("a.conf", "[b"),
		"other interpreter": _file("a.sh", "#!/usr/bin/python\nprint((1)"),
		"bash": _pod({"command": ["sh", "-c", "a=(1 2); diff <(b) c"]}),
		"doubled dollar": _pod({"command": ["sh", "-c", "echo $$(date)"]}),
		"argument of a script": _pod({"command": ["sh", "run.sh", "-c", _unclosed]}),
		"no shell": _pod({"command": ["psql", "-c", _unclosed]}),
	}
	count(rule.findings) == 0 with input as _given(item)
}

test_counts_lines_from_the_text if {
	some finding in rule.findings with input as _given(_file("a.json", "{\n\"a\": 1\n\"b\": 2}"))
	startswith(finding.message, "a.json cannot be read as JSON: line 3: ")
}
