# METADATA
# title: Embedded text does not parse
# description: >-
#   A ConfigMap's YAML or JSON file, or a container's shell script, has a syntax
#   error. The API server takes it as text, and the program that reads it fails.
# custom:
#   level: warning
#   help: mend the text; the line is counted from its own start
package ensemble.rules["embedded-syntax"]

import data.ensemble.lib.workloads

findings contains {"object": map, "path": ["data", key], "message": message} if {
	some map in input.kinds["/ConfigMap"]
	map.ensemble.origin == "overlay"
	some key, text in map.data
	is_string(key)
	is_string(text)
	some ending, language in _languages
	endswith(key, ending)
	cause := _fault(language, text)
	message := sprintf("%s cannot be read as %s: %s", [key, _names[language], cause])
}

findings contains {"object": pod.object, "path": word.path, "container": container.name, "message": message} if {
	some pod in workloads.all
	some container in pod.containers
	is_string(container.name)
	some words in _commands(container)
	word := _script(words)
	message := sprintf("the shell will stop at a syntax error: %s", [_fault("shell", word.text)])
}

# In a file of Prometheus rules, a slip of the indentation still parses: it moves expr into the text above.
findings contains {"object": map, "path": ["data", key], "message": message, "help": "mend its indentation"} if {
	some map in input.kinds["/ConfigMap"]
	some key, text in map.data
	is_string(text)
	contains(text, "groups:")
	regex.match(`(?m)^groups:`, text)
	yaml.is_valid(text)
	some group in yaml.unmarshal(text).groups
	some rule in group.rules
	some field in ["alert", "record"]
	not rule.expr
	message := sprintf("no rule in %v will be loaded: %v has no expr", [key, rule[field]])
}

_languages := {".yaml": "yaml", ".yml": "yaml", ".json": "json", ".sh": "shell"}

_names := {"yaml": "YAML", "json": "JSON", "shell": "a shell script"}

_fault(language, text) := cause if {
	not _other_language(language, text)
	cause := ensemble.syntax_error(language, text)
	cause != ""
}

# A template is filled in before it is parsed.
_other_language(_, text) if {
	some mark in ["{{", "{%", "<%", "ENC[AES256_GCM"]
	contains(text, mark)
}

_other_language(language, text) if {
	language != "shell"
	contains(text, "$")
	regex.match(`\$[{(]?_?[A-Z]|\$\{`, text)
}

_other_language("shell", text) if {
	startswith(text, "#!")
	not regex.match(`^#!.*\b(ba|a|da)?sh\b`, text)
}

_commands(container) := [words |
	some fields in _command_fields
	object.get(container.spec, fields[0], null) != null
	words := [{"path": array.flatten([container.path, field, [i]]), "text": text} |
		some field in fields
		some i, text in object.get(container.spec, field, [])
		is_string(text)
	]
]

_command_fields := [
	[["command"], ["args"]],
	[["livenessProbe", "exec", "command"]],
	[["readinessProbe", "exec", "command"]],
	[["startupProbe", "exec", "command"]],
	[["lifecycle", "postStart", "exec", "command"]],
	[["lifecycle", "preStop", "exec", "command"]],
]

# The script is the shell's first operand, if one of the options before it has a c.
_script(words) := words[first] if {
	shell := [i | some i, word in words; regex.match(`^(\S*/)?(ba|a|da)?sh$`, word.text)][0]
	first := [i | some i, word in words; i > shell; not regex.match(`^([-+][-a-zA-Z]*|pipefail|errexit)$`, word.text)][0]
	[word | some word in array.slice(words, shell, first); regex.match(`^-[a-zA-Z]*c`, word.text)] != []
}
