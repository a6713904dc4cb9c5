# METADATA
# description: |
#   What an Argo CD AppProject permits. It mirrors pkg/apis/application/v1alpha1/app_project_types.go
#   in argoproj/argo-cd.
package ensemble.lib.projects

import data.ensemble.lib.labeling
import data.ensemble.lib.values

_all := object.get(input.kinds, "argoproj.io/AppProject", [])

_by_name[project.metadata.name] contains project if some project in _all

# METADATA
# description: An Application's project, if exactly one in sight can be meant.
of(application) := project if {
	key := sprintf("argoproj.io/AppProject/%s/%v", [application.ensemble.namespace, application.spec.project])
	project := input.index[key]
} else := candidates[0] if {
	candidates := [project | some project in _by_name[application.spec.project]; _serves(project, application)]
	count(candidates) == 1
}

_serves(project, _) if values.unplaced(project)

_serves(_, application) if values.unplaced(application)

_serves(project, application) if {
	some pattern in project.spec.sourceNamespaces
	_glob(pattern, null, application.ensemble.namespace)
}

# METADATA
# description: One of a project's lists, with what its global projects add.
list(project, key) := [entry |
	some member in array.concat([project], [global | some global in _all; global.metadata.name in global_names(project)])
	is_array(member.spec[key])
	some entry in member.spec[key]
]

# METADATA
# description: The names of the global projects that Argo CD's settings give a project.
global_names(project) := {setting.projectName |
	some text in _global_settings
	is_string(text)
	yaml.is_valid(text)
	some setting in yaml.unmarshal(text)
	setting.projectName != project.metadata.name
	labeling.satisfied(labeling.expressions(setting.labelSelector), object.get(project.metadata, "labels", {}))
}

_global_settings contains settings.data.globalProjects if {
	some settings in input.kinds["/ConfigMap"]
	settings.metadata.name == "argocd-cm"
}

_global_settings contains instance.spec.extraConfig.globalProjects if some instance in input.kinds["argoproj.io/ArgoCD"]

# METADATA
# description: Whether a project lets an Application take from a repository.
permits_source(project, url) if {
	patterns := [pattern | some pattern in list(project, "sourceRepos"); is_string(pattern)]
	some pattern in patterns
	_matches(_normalized(pattern), ["/"], _normalized(url))

	every denial in [entry | some entry in patterns; startswith(entry, "!")] {
		_matches(_normalized(denial), ["/"], _normalized(url))
	}
}

# NormalizeGitURL in util/git/git.go. A pattern keeps its exclamation mark.
_normalized(text) := concat("", [mark, trim_prefix(trim_suffix(slashed, ".git"), "ssh://")]) if {
	mark := regex.find_n(`^!?`, text, 1)[0]
	slashed := regex.replace(lower(trim_space(trim_prefix(text, mark))), `^([^/:@]*@[^@:]*):([^@]*)$`, "$1/$2")
}

# METADATA
# description: Whether a project lets an Application send to a namespace of the cluster with this name and server.
permits_destination(project, place) if {
	verdicts := {_verdict(entry, place) | some entry in list(project, "destinations"); is_object(entry)}
	"allow" in verdicts
	not "deny" in verdicts
}

_verdict(entry, place) := "allow" if {
	_hit(entry, place, "namespace")
	some key in ["name", "server"]
	_hit(entry, place, key)
} else := "deny" if {
	_refuses(entry, place, "name")
} else := "deny" if {
	_refuses(entry, place, "server")
	_hit(entry, place, "namespace")
} else := "deny" if {
	_refuses(entry, place, "namespace")
	_hit(entry, place, "server")
} else := "pass"

_hit(entry, place, key) if _matches(object.get(entry, key, ""), null, place[key])

_refuses(entry, place, key) if {
	is_string(entry[key])
	startswith(entry[key], "!")
	not _hit(entry, place, key)
}

# METADATA
# description: Whether a project permits the kind of an object that has no namespace. By default it permits none.
permits_global(project, sent) if {
	_listed(list(project, "clusterResourceWhitelist"), sent)
	not _listed(list(project, "clusterResourceBlacklist"), sent)
}

# METADATA
# description: Whether a project permits a kind in a namespace. By default it permits all.
permits_kind(project, group, kind) if {
	sent := {"group": group, "kind": kind, "name": ""}
	_open_or_listed(list(project, "namespaceResourceWhitelist"), sent)
	not _listed(list(project, "namespaceResourceBlacklist"), sent)
}

# METADATA
# description: Whether one of a project's lists of kinds has an object.
lists(project, key, sent) if _listed(list(project, key), sent)

_open_or_listed([], _)

_open_or_listed(entries, sent) if _listed(entries, sent)

_listed(entries, sent) if {
	some entry in entries
	is_object(entry)
	_glob(object.get(entry, "group", ""), null, sent.group)
	_glob(object.get(entry, "kind", ""), null, sent.kind)
	_named(object.get(entry, "name", ""), sent.name)
}

_named("", _)

_named(pattern, name) if _glob(pattern, null, name)

_matches("*", _, _)

_matches(pattern, separators, text) if {
	is_string(pattern)
	not startswith(pattern, "!")
	_glob(pattern, separators, text)
}

_matches(pattern, separators, text) if {
	is_string(pattern)
	startswith(pattern, "!")
	not _glob(substring(pattern, 1, -1), separators, text)
}

_glob(pattern, separators, text) if {
	is_string(pattern)
	readable(pattern)
	glob.match(pattern, separators, text)
}

# METADATA
# description: Whether a glob is sure to compile. Any other would stop the run.
readable(pattern) if regex.match(`^([^\[\]{}\\]|\\.|\[!?(\w+|a-z|A-Z|0-9|1-9)\]|\{[^\[\]{}\\]+\})*$`, pattern)
