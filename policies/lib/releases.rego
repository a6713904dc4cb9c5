# METADATA
# description: What Helm does with the objects of a HelmRelease, and when Flux installs a release afresh.
package ensemble.lib.releases

import data.ensemble.lib.switches

# METADATA
# description: Whether an object comes from its chart's crds/, which is no part of the release.
in_crds(item) if item.ensemble.chart == "crds"

# METADATA
# description: Whether an upgrade deletes an object that the chart no longer renders (Update in Helm's pkg/kube).
prunable(item) if {
	_in_manifest(item)
	not item.metadata.annotations["helm.sh/resource-policy"] == "keep"
}

# METADATA
# description: Whether an uninstall deletes an object. Any policy spares it (filterManifestsToKeep in Helm).
uninstallable(item) if {
	_in_manifest(item)
	not item.metadata.annotations["helm.sh/resource-policy"]
}

_in_manifest(item) if {
	switches.helm_hooks(item) == set()
	not in_crds(item)
}

# METADATA
# description: |
#   Why an edit to a HelmRelease makes Flux uninstall it first, as {what, path, from, to}. Undefined if it does not.
#   See ReleaseTargetChanged in helm-controller.
reinstall(before, after) := [{"what": what, "path": ["spec", field], "from": from, "to": to} |
	before.kind == "HelmRelease"
	some [what, field, [from, to]] in [
		["release's namespace", "targetNamespace", [_namespace(hr, "targetNamespace") | some hr in [before, after]]],
		["release's name", "releaseName", [_name(hr) | some hr in [before, after]]],
		["storage namespace", "storageNamespace", [_namespace(hr, "storageNamespace") | some hr in [before, after]]],
		["chart's name", _chart_field(after), _chart_names(before, after)],
	]
	from != to
][0]

_namespace(release, field) := _text(release, field, release.ensemble.namespace)

_name(release) := _text(release, "releaseName", concat("-", [part |
	some part in [_text(release, "targetNamespace", ""), release.metadata.name]
	part != ""
]))

_text(release, field, fallback) := text if {
	text := release.spec[field]
	is_string(text)
	text != ""
} else := fallback

_chart_field(release) := "chartRef" if {
	release.spec.chartRef
} else := "chart"

# A chart is named by its Chart.yaml. Where that was not read, its place in a repository stands in.
_chart_names(before, after) := [] if {
	after.spec.upgrade.chartNameChangeStrategy == "InPlaceUpdate"
} else := names if {
	names := [_charts_before[before.ensemble.key], _charts_now[before.ensemble.key]]
} else := names if {
	names := [_published(before, input.previousIndex), _published(after, input.index)]
} else := []

_charts_now := _charts_in(input.units)

_charts_before := _charts_in(input.previousUnits)

_charts_in(table) := {unit.owners[0].object.ensemble.key: unit.chartName |
	some unit in table
	unit.owners[0].object.kind == "HelmRelease"
}

_published(release, index) := _packaged(release.spec.chart.spec) if {
	not release.spec.chartRef
} else := _packaged(_source(release, index).spec) if {
	release.spec.chartRef.kind == "HelmChart"
} else := _last_part(_source(release, index).spec.url) if {
	release.spec.chartRef.kind == "OCIRepository"
}

_packaged(chart) := _last_part(chart.chart) if chart.sourceRef.kind == "HelmRepository"

_source(release, index) := index[sprintf("source.toolkit.fluxcd.io/%v/%v/%v", [
	release.spec.chartRef.kind,
	object.get(release, ["spec", "chartRef", "namespace"], release.ensemble.namespace),
	release.spec.chartRef.name,
])]

_last_part(text) := regex.replace(trim_right(text, "/"), `^.*/`, "") if is_string(text)
