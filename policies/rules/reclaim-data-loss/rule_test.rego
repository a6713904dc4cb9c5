package ensemble.rules["reclaim-data-loss_test"]

import data.ensemble.rules["reclaim-data-loss"] as rule

_object(version, kind, name, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": name, "namespace": "shop"}, "spec": spec,
}

_set(retention, class) := _object("apps/v1", "StatefulSet", "db", {
	"persistentVolumeClaimRetentionPolicy": retention,
	"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": {"storageClassName": class}}],
})

_delete := {"whenDeleted": "Delete"}

_volume(policy) := _object("v1", "PersistentVolume", "disk", {"persistentVolumeReclaimPolicy": policy})

_prometheus(retention) := _object(
	"monitoring.coreos.com/v1", "Prometheus", "main",
	{"storage": {"volumeClaimTemplate": {}}, "persistentVolumeClaimRetentionPolicy": retention},
)

_pool(deletions) := _object("kafka.strimzi.io/v1", "KafkaNodePool", "brokers", {"storage": {"volumes": disks}}) if {
	disks := [{"id": id, "type": "persistent-claim", "deleteClaim": deleted} | some id, deleted in deletions]
}

_elastic(policy) := _object(
	"elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "logs",
	{"volumeClaimDeletePolicy": policy, "nodeSets": [{"name": "hot"}]},
)

_file_system(preserved) := _object(
	"ceph.rook.io/v1", "CephFilesystem", "files",
	{"preserveFilesystemOnDelete": preserved, "dataPools": [{}]},
)

_solr(policy) := _object("solr.apache.org/v1beta1", "SolrCloud", "search", {
	"dataStorage": {"persistent": {"reclaimPolicy": policy}},
	"zookeeperRef": {"provided": {"persistence": {"reclaimPolicy": policy}}},
})

_given(previous, after) := ensemble.input({
	"cluster": {"distro": "kubernetes"}, "previous": previous, "objects": [after],
	"context": [{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
		"metadata": {"name": "kept"}, "reclaimPolicy": "Retain",
	}],
})

test_levels[name] if {
	some name, [previous, after, want] in {
		"new": [[], _set(_delete, "other"), ["warning"]],
		"turned from the default": [[_set({}, "other")], _set(_delete, "other"), ["error"]],
		"turned from a variable": [[_set({"whenDeleted": "${P}"}, "other")], _set(_delete, "other"), ["warning"]],
		"volumes retained": [[_set({}, "kept")], _set(_delete, "kept"), []],
		"only when scaled": [[], _set({"whenScaled": "Delete"}, "other"), []],
		"no templates": [[], json.remove(_set(_delete, ""), ["spec/volumeClaimTemplates"]), []],
		"volume turned from the default": [[_volume(null)], _volume("Delete"), ["error"]],
		"volume recycled": [[_volume("Retain")], _volume("Recycle"), ["error"]],
		"volume made safe": [[_volume("Delete")], _volume("Retain"), []],
		"Prometheus turned": [[_prometheus({})], _prometheus(_delete), ["error"]],
		"new Prometheus": [[], _prometheus(_delete), ["warning"]],
		"one disk of a pool turned": [[_pool([true, false])], _pool([true, true]), ["error", "warning"]],
		"ECK's default": [[], _elastic(null), []],
		"ECK back to its default": [[_elastic("DeleteOnScaledownOnly")], _elastic(null), ["error"]],
		"Rook no longer preserves": [[_file_system(true)], _file_system(null), ["error"]],
		"Solr turned": [[_solr("Retain")], _solr("Delete"), ["error"]],
		"new volume": [[], _volume("Delete"), []],
	}
	got := rule.findings with input as _given(previous, after)
	sort([object.get(finding, "level", "error") | some finding in got]) == want
	[finding | some finding in got; finding.change] == [finding | some finding in got; not finding.level]
}

test_undecided_for_a_variable if {
	got := rule.undecided with input as _given([], _set({"whenDeleted": "${P}"}, "other"))
	{entry.fact | some entry in got} == {"${P}"}
}
