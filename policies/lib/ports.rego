# METADATA
# description: |
#   Ports that are asked for and that what the overlays define does not have. Each is {object, path, port, effect,
#   holder, has, sure}: holder lacks it and has those others, and sure is false if something unseen may have it.
package ensemble.lib.ports

import data.ensemble.lib.labeling
import data.ensemble.lib.references
import data.ensemble.lib.selectors
import data.ensemble.lib.sight
import data.ensemble.lib.targets
import data.ensemble.lib.values
import data.ensemble.lib.workloads

# METADATA
# description: Those of references, of what selects by label, and of probes.
missing := [miss |
	some miss in array.flatten([_of_references, _of_selections, _of_probes])
	not miss.port in {"", 0} # these stand for none
	not references.templated(sprintf("%v %v", [miss.port, miss.has]))
]

_of_references := [{
	"object": reference.object, "path": port.path, "port": port.value, "effect": reference.row.effect,
	"holder": holder, "has": has, "sure": true,
} |
	some reference in references.all
	some port in reference.ports
	not targets.idle(reference)
	holder := input.index[reference.target]
	holder.ensemble.origin == "overlay"
	has := _offered(holder, object.get(reference.row, "podPort", false), _text(port.value))
	not _text(port.value) in has
]

_text(port) := sprintf("%v", [port])

_names_and_numbers(ports) := {_text(port[field]) | some port in ports; some field in ["name", "port"]}

_offered(holder, _, _) := _names_and_numbers(holder.spec.listeners) if holder.kind == "Gateway"

_offered(holder, false, _) := _names_and_numbers(holder.spec.ports) if {
	holder.kind == "Service"
	not holder.spec.type == "ExternalName"
}

# A Route's number is that of the pods, which a named targetPort hides.
_offered(holder, true, asked) := {_text(port.name) | some port in holder.spec.ports} | of_pods if {
	holder.spec.selector
	not _may_be_hidden(holder, asked)
	of_pods := {_text(_target(port)) | some port in holder.spec.ports; _numbered(port)}
}

_target(port) := port.targetPort if {
	port.targetPort != 0
} else := port.port

_numbered(port) if {
	is_object(port)
	not is_string(object.get(port, "targetPort", 0))
}

_may_be_hidden(service, asked) if {
	regex.match(`^\d+$`, asked)
	is_string(service.spec.ports[_].targetPort)
}

_of_selections := [{
	"object": selection.object, "path": path, "port": name, "effect": effect,
	"holder": holder.object, "has": _names(holder.spec), "sure": _settled(selection, holder.object),
} |
	some selection in selectors.all
	some [list, field, effect] in _named_ports[selection.object.kind]
	some i, entry in selection.object.spec[list]
	name := entry[field]
	is_string(name)
	not _served(selection, name)
	not name in _injected
	not _spare(selection, list, field)
	holder := [found |
		some found in array.slice(selectors.candidates("now", selection), 0, 50)
		found.object.ensemble.origin == "overlay"
		labeling.satisfied(selection.demands, found.labels)
	][0]
	path := ["spec", list, i, field]
]

_named_ports := {
	"Service": [["ports", "targetPort", "this port has no endpoints"]],
	"ServiceMonitor": [["endpoints", "port", "nothing will be scraped"]],
	"PodMonitor": [["podMetricsEndpoints", "port", "nothing will be scraped"]],
}

# The ports of meshes' sidecars.
_injected := {"http-envoy-prom", "linkerd-admin", "linkerd-proxy"}

default _settled(_, _) := false

_settled(selection, holder) if {
	not _gets_sidecar(holder)
	sight.undisturbed(selection.namespace)
	not _tolerant(selection.object)
}

# The ports of Istio's and Linkerd's are known.
_gets_sidecar(workload) if {
	template := object.get(workload, workloads.templates[values.kind(workload)], {})
	some key, value in template.metadata.annotations
	regex.match(`inject$|^dapr\.io/enabled$`, key)
	not regex.match(`istio|linkerd`, key)
	value != "false"
}

# The clients of a headless Service pick their own ports. A chart often lists ports that only some values turn on.
_tolerant(item) if item.spec.clusterIP == "None"

_tolerant(item) if item.ensemble.chart

_spare(selection, list, field) if {
	_tolerant(selection.object)
	some entry in selection.object.spec[list]
	_served(selection, entry[field])
}

_served(selection, name) if {
	some candidate in selectors.candidates("now", selection)
	name in _names(candidate.spec)
	labeling.satisfied(selection.demands, candidate.labels)
}

_names(spec) := {port.name | some port in spec.ports} | {port.name |
	some field in ["containers", "initContainers"]
	some container in spec[field]
	some port in container.ports
}

# The kubelet looks only among the ports of the probe's own container.
_of_probes := [{
	"object": pod.object, "path": array.flatten([container.path, at, action, "port"]), "port": name,
	"effect": effect, "holder": pod.object, "has": _names(container.spec), "sure": true,
} |
	some pod in workloads.plain
	some container in pod.containers
	some at, effect in _handlers
	some action, handler in object.get(container.spec, at, {})
	name := handler.port
	is_string(name)
	not name in _names(container.spec)
	not regex.match(`^\d+$`, name)
]

_handlers := {
	["livenessProbe"]: "this probe cannot run", ["readinessProbe"]: "this probe cannot run",
	["startupProbe"]: "this probe cannot run",
	["lifecycle", "postStart"]: "this hook cannot run", ["lifecycle", "preStop"]: "this hook cannot run",
}
