package parsing

warn_named contains sprintf("%s: %s", [input.metadata.name, json.marshal(parse_config(format, config))]) if {
	input.kind == "Secret"
	some [format, config] in [
		["yaml", "{a: yes, a2: 010}"],
		["yaml", "a: 1\n---\nb: 2"],
		["yaml", "broken: ["],
		["json", `{"b": [1]}`],
		["json", "not: json"],
	]
}
