# METADATA
# title: An Application's project does not permit it
# description: >-
#   Its AppProject does not list its source or its destination, or the kind or
#   namespace of an object that it deploys. Argo CD then syncs none of it.
# custom:
#   level: error
#   needs: [argoproj.io/AppProject]
#   help: permit it in the AppProject, or name a project that does
package ensemble.rules["project-denied"]

import data.ensemble.lib.projects
import data.ensemble.lib.values

findings contains object.union({"object": application}, denial.finding) if {
	some application in _applications
	some denial in _denials(application)
	_missing_facts(application, denial) == set()
}

undecided contains {"object": application, "fact": fact} if {
	some application in _applications
	some denial in _denials(application)
	some fact in _missing_facts(application, denial)
}

undecided contains {"object": application, "fact": "destinations"} if {
	some application in _applications
	count(_outcomes(projects.of(application), _cluster(application), _namespace(application))) == 2
}

_applications := [application |
	some application in input.kinds["argoproj.io/Application"]
	application.ensemble.origin == "overlay"
	is_object(application.spec)
]

_denials(application) := union({
	_source_denials(application, project),
	_destination_denials(application, project),
	_object_denials(application, project),
}) if {
	project := projects.of(application)
}

_denial(project, key, path, cause, texts) := {"key": key, "texts": texts, "finding": {
	"path": path,
	"message": sprintf("Argo CD will sync nothing: project %s does not permit %s", [project.metadata.name, cause]),
	"help": sprintf("permit it under %s in the AppProject, or name a project that does", [key]),
}}

_source_denials(application, project) := {_denial(project, "sourceRepos", path, cause, [url]) |
	some path in _source_paths(application)
	url := object.get(application, path, null)
	is_string(url)
	not projects.permits_source(project, url)
	cause := sprintf("the source %s", [regex.replace(url, `//[^/]*@`, "//")])
}

_source_paths(application) := [["spec", "sourceHydrator", key, "repoURL"] |
	some key in ["drySource", "syncSource"]
] if {
	application.spec.sourceHydrator
} else := [["spec", "sources", i, "repoURL"] | some i, _ in application.spec.sources] if {
	application.spec.sources[0]
} else := [["spec", "source", "repoURL"]]

_destination_denials(application, project) := {_denial(project, "destinations", ["spec", "destination"], cause, texts) |
	cluster := _cluster(application)
	_outcomes(project, cluster, _namespace(application)) == {false}
	texts := [_namespace(application), cluster.written]
	cause := sprintf("the namespace %q on %s", texts)
}

_namespace(application) := application.spec.destination.namespace if {
	is_string(application.spec.destination.namespace)
} else := ""

# An Application gives a name or a server, and a project may use the other.
_cluster(application) := {"written": written[0], "name": target.names, "server": target.servers} if {
	destination := application.spec.destination
	written := [text | some key, text in destination; key in {"name", "server"}; is_string(text); text != ""]
	count(written) == 1
	target := object.get(input.targets, application.ensemble.key, {
		"names": [written[0] | destination.name == written[0]],
		"servers": [trim_right(written[0], "/") | destination.server == written[0]],
	})
}

# Whether each cluster that the destination could be is permitted.
_outcomes(project, cluster, namespace) := {true} if {
	cluster.name != []
	cluster.server != []
	true in _tried(project, cluster, namespace)
} else := _tried(project, cluster, namespace)

_tried(project, cluster, namespace) := {_permits(project, {"name": name, "server": server, "namespace": namespace}) |
	some name in _candidates(project, "name", cluster.name)
	some server in _candidates(project, "server", cluster.server)
}

# What is unknown may be anything that the project names, or none of that.
_candidates(project, key, known) := known if {
	known != []
} else := {"unlisted"} | {regex.replace(trim_prefix(entry[key], "!"), `\{([^,}]*)[^}]*\}|\[(\w)[^\]]*\]`, "$1$2") |
	some entry in projects.list(project, "destinations")
	is_string(entry[key])
	entry[key] != ""
}

default _permits(_, _) := false

_permits(project, place) if projects.permits_destination(project, place)

# One finding for each list that refuses some objects.
_object_denials(application, project) := {object.union(denial, {"finding": {"level": level}}) |
	refused := {[refusal, sent] |
		some sent in input.targets[application.ensemble.key].objects
		refusal := _refusal(application, project, sent)
	}
	some [key, level] in {refusal | some [refusal, _] in refused}
	names := sort({_describe(key, sent) | some [by, sent] in refused; by == [key, level]})
	denial := _denial(project, key, ["spec", "project"], values.sampled(names, count(names), 5), names)
}

# A custom kind whose definition is not in sight may have either scope.
_refusal(_, project, sent) := [_global_list(project, sent), "error"] if {
	sent.scope == "cluster"
	not projects.permits_global(project, sent)
}

_refusal(application, project, sent) := [key, _level(project, sent)] if {
	sent.scope != "cluster"
	key := _refusing_list(application, project, sent)
}

_level(project, sent) := "warning" if {
	sent.scope == "unknown"
	projects.permits_global(project, sent)
} else := "error"

_global_list(project, sent) := "clusterResourceBlacklist" if {
	projects.lists(project, "clusterResourceBlacklist", sent)
} else := "clusterResourceWhitelist"

_refusing_list(_, project, sent) := "namespaceResourceBlacklist" if {
	projects.lists(project, "namespaceResourceBlacklist", sent)
} else := "namespaceResourceWhitelist" if {
	not projects.permits_kind(project, sent.group, sent.kind)
}

_refusing_list(application, project, sent) := "destinations" if {
	projects.permits_kind(project, sent.group, sent.kind)
	sent.namespace != _namespace(application)
	_outcomes(project, _cluster(application), sent.namespace) == {false}
}

_describe("destinations", sent) := sprintf("the namespace %s of its objects", [sent.namespace])

_describe(key, sent) := sprintf("%s %s", [sent.kind, sent.name]) if key != "destinations"

# What could permit it after all.
_missing_facts(application, denial) := union({
	values.variables_of(application, denial.texts),
	values.variables_of(project, patterns),
	{"context" | some name in projects.global_names(project); not name in _project_names},
	{"the projects that Argo CD's Secrets name" | denial.key in _widened},
	{sprintf("what %s matches", [pattern]) | some pattern in patterns; not projects.readable(pattern)},
}) if {
	project := projects.of(application)
	patterns := {text | walk(projects.list(project, denial.key), [_, text]); is_string(text)}
}

_project_names := {project.metadata.name | some project in input.kinds["argoproj.io/AppProject"]}

# A repository or a cluster whose Secret names a project is permitted there. No rule sees which it names.
_widened := {key |
	some kind, path in {
		"/Secret": [], "bitnami.com/SealedSecret": ["spec", "template"],
		"external-secrets.io/ExternalSecret": ["spec", "target", "template"],
	}
	some item in input.kinds[kind]
	type := object.get(item, array.concat(path, ["metadata", "labels", "argocd.argoproj.io/secret-type"]), "")
	key := {"repository": "sourceRepos", "cluster": "destinations"}[type]
	some place in [["data"], ["stringData"], ["spec", "encryptedData"], ["spec", "target", "template", "data"]]
	object.get(item, place, {}).project
}
