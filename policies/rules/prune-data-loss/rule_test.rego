package ensemble.rules["prune-data-loss_test"]

import data.ensemble.rules["prune-data-loss"] as rule

_object(version, kind, name, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": name, "namespace": "shop"}, "spec": spec,
}

_claim(spec) := _object("v1", "PersistentVolumeClaim", "data-db-0", spec)

_plain := _claim({"storageClassName": "fast", "resources": {"requests": {"storage": "1Gi"}}})

_kept := _claim({"storageClassName": "kept"})

_volume(spec) := _object("v1", "PersistentVolume", "disk", spec)

_reserved := _volume({"claimRef": {"namespace": "shop", "name": "data-db-0"}})

_deleted_volume := _volume({"persistentVolumeReclaimPolicy": "Delete"})

_set(replicas, retention) := _object("apps/v1", "StatefulSet", "db", {
	"replicas": replicas, "persistentVolumeClaimRetentionPolicy": retention,
	"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": {"storageClassName": "fast"}}],
})

_delete := {"whenDeleted": "Delete"}

_pravega(spec) := _object("zookeeper.pravega.io/v1beta1", "ZookeeperCluster", "zk", spec)

_namespace := {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}

_definition := _object(
	"apiextensions.k8s.io/v1", "CustomResourceDefinition", "ledgers.example.com",
	{"group": "example.com", "scope": "Namespaced", "names": {"kind": "Ledger"}},
)

_ledger := _object("example.com/v1", "Ledger", "sales", {})

_class(name, policy) := {
	"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
	"metadata": {"name": name}, "reclaimPolicy": policy,
}

_annotated(item, key, value) := object.union(item, {"metadata": {"annotations": {key: value}}})

_argo(item, options) := _annotated(item, "argocd.argoproj.io/sync-options", options)

_flux(item, name, value) := _annotated(item, concat("/", ["kustomize.toolkit.fluxcd.io", name]), value)

_in(overlay, item) := object.union(item, {"ensemble": overlay})

_reported(controller, previous, objects, context) := {finding.object.kind | some finding in got} if {
	known := array.concat(context, [_class("fast", null), _class("kept", "Retain")])
	got := rule.findings with input as ensemble.input({
		"cluster": {"distro": "kubernetes", "controller": controller}, "previous": previous, "objects": objects,
		"context": known,
	})
	every finding in got {
		finding.change
	}
}

test_removal_loses_data[name] if {
	some name, [item, context] in {
		"claim": [_plain, []],
		"unknown class": [_claim({"storageClassName": "other"}), []],
		"no default class": [_claim({}), []],
		"volume outranks class": [_claim({"storageClassName": "kept", "volumeName": "disk"}), [_deleted_volume]],
		"Delete=false": [_argo(_plain, "Delete=false,PruneLast=true"), []],
		"case matters to Argo CD": [_argo(_plain, "prune=false"), []],
		"IfNotPresent": [_flux(_plain, "ssa", "IfNotPresent"), []],
		"not reconciled": [_flux(_plain, "reconcile", "disabled"), []],
		"ignored": [_flux(_plain, "ssa", "Ignore"), []],
		"protection never sent": [_flux(_flux(_plain, "prune", "disabled"), "ssa", "IfNotPresent"), [_plain]],
		"protection skipped": [_annotated(_argo(_plain, "Prune=false"), "argocd.argoproj.io/hook", "Skip"), []],
		"Helm hook, which Flux would prune": [_annotated(_plain, "helm.sh/hook", "pre-install"), []],
		"StatefulSet": [_set(1, _delete), []],
		"one volume of two retained": [_set(2, _delete), [_reserved]],
		"Pravega": [_pravega({"persistence": {"reclaimPolicy": "Delete"}}), []],
		"Solr": [
			_object("solr.apache.org/v1beta1", "SolrCloud", "s", {"dataStorage": {"persistent": {"reclaimPolicy": "Delete"}}}),
			[],
		],
		"namespace with a protected claim": [_namespace, [_argo(_plain, "Prune=false")]],
		"project": [object.union(_namespace, {"apiVersion": "project.openshift.io/v1", "kind": "Project"}), [_plain]],
		"namespace with an ensemble": [_namespace, [_pravega({})]],
		"definition": [_definition, [_ledger]],
		"volume": [_deleted_volume, []],
	}
	_reported("", [item], [], context) == {item.kind}
}

test_removal_is_safe[name] if {
	default_class := _annotated(_class("first", "Retain"), "storageclass.kubernetes.io/is-default-class", "true")
	some name, [item, context] in {
		"retaining class": [_kept, []],
		"retaining default class": [_claim({}), [default_class]],
		"named volume": [_claim({"storageClassName": "fast", "volumeName": "disk"}), [_volume({})]],
		"reserved volume": [_plain, [_reserved]],
		"Prune=confirm": [_argo(_plain, "Prune=confirm"), []],
		"Flux label": [object.union(_plain, {"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/prune": "Disabled"}}}), []],
		"live object not reconciled": [_flux(_plain, "reconcile", "disabled"), [_flux(_plain, "reconcile", "disabled")]],
		"hook": [_annotated(_plain, "argocd.argoproj.io/hook", "PreSync"), []],
		"only when scaled": [_set(1, {"whenScaled": "Delete"}), []],
		"its one volume retained": [_set(1, _delete), [_reserved]],
		"Pravega": [_pravega({}), []],
		"ephemeral Pravega": [_pravega({"storageType": "ephemeral", "persistence": {"reclaimPolicy": "Delete"}}), []],
		"namespace with retained claims": [_namespace, [_kept]],
		"namespace beside claims": [_namespace, [object.union(_plain, {"metadata": {"namespace": "bank"}})]],
		"unused definition": [_definition, []],
		"volume": [_volume({}), []],
	}
	_reported("", [item], [], context) == set()
}

test_only_the_named_controllers_protection_counts if {
	_reported("flux", [_argo(_plain, "Prune=false")], [], []) == {"PersistentVolumeClaim"}
	_reported("argocd", [_flux(_plain, "prune", "disabled")], [], []) == {"PersistentVolumeClaim"}
	_reported("argocd", [_argo(_plain, "Prune=false")], [], []) == set()
}

test_moves[name] if {
	bare := json.remove(_plain, ["metadata/namespace"])
	other := _in({"overlay": "other"}, _plain)
	some name, [previous, objects, want] in {
		"to another overlay": [[_plain], [other], 1],
		"to another namespace": [[_plain], [object.union(_plain, {"metadata": {"namespace": "bank"}})], 1],
		"one of two overlays drops it": [[_plain, other], [other], 1],
		"namespace declared": [[bare], [_in({"namespace": "shop"}, bare)], 0],
		"declared namespace changed": [[_in({"namespace": "bank"}, bare)], [_in({"namespace": "shop"}, bare)], 1],
		"class removed with it": [[_claim({"storageClassName": "own"}), _class("own", "Retain")], [], 0],
		"class made to retain too late": [[_plain], [_class("fast", "Retain")], 1],
	}
	count(_reported("", previous, objects, [])) == want
}

test_recreation[name] if {
	block := object.union(_plain, {"spec": {"volumeMode": "Block"}})
	grown := object.union(_plain, {"spec": {"resources": {"requests": {"storage": "2Gi"}}}})
	renamed := object.union(_set(1, _delete), {"spec": {"serviceName": "new"}})
	global := object.union(_definition, {"spec": {"names": {"kind": "Book"}}})
	some name, [before, after, want] in {
		"forced and refused": [_argo(_plain, "Prune=false"), _flux(block, "force", "enabled"), 1],
		"forced by the deployed object": [_flux(_plain, "force", "enabled"), block, 1],
		"Flux's switch dropped alone": [_flux(_plain, "force", "enabled"), _plain, 0],
		"Argo CD's switch dropped": [_argo(_plain, "Force=true"), block, 1],
		"both of its switches dropped": [_argo(_plain, "Force=true,Replace=true"), _plain, 1],
		"one live, one new": [_argo(_plain, "Replace=true"), _argo(_plain, "Force=true"), 1],
		"made a hook that never runs": [_plain, _annotated(_plain, "helm.sh/hook", "test"), 1],
		"forced and accepted": [_plain, _flux(_plain, "force", "enabled"), 0],
		"forced, but refused by admission": [_plain, _flux(grown, "force", "enabled"), 0],
		"forced, but never sent": [_plain, _flux(_flux(block, "force", "enabled"), "ssa", "IfNotPresent"), 0],
		"replaced at any edit": [_plain, _argo(_plain, "Replace=true, Force=true"), 1],
		"made a hook": [_plain, _annotated(_plain, "helm.sh/hook", "pre-install"), 1],
		"StatefulSet": [_set(1, _delete), _argo(renamed, "Force=true"), 1],
		"StatefulSet that retains": [_set(1, {}), _argo(renamed, "Force=true"), 0],
		"definition": [_definition, _flux(global, "force", "enabled"), 1],
		"definitions are not replaced": [_definition, _argo(global, "Force=true,Replace=true"), 0],
	}
	count(_reported("", [before], [after], [_ledger])) == want
}

_given(facts, previous, objects, context) := given if {
	cluster := object.union({"distro": "kubernetes"}, facts)
	known := array.concat(context, [_class("fast", null), _class("kept", "Retain")])
	given := ensemble.input({"cluster": cluster, "previous": previous, "objects": objects, "context": known})
}

_levels(cluster, previous, objects, context) := {object.get(finding, "level", "error") | some finding in got} if {
	got := rule.findings with input as _given(cluster, previous, objects, context)
}

_facts(previous, objects) := {entry.fact | some entry in got} if {
	got := rule.undecided with input as _given({}, previous, objects, [])
}

_settings := _object("v1", "ConfigMap", "settings", {})

_error := {"error"}

_warning := {"warning"}

test_argo_cd[name] if {
	replaced := _argo(_plain, "Force=true,Replace=true")
	test_hook := _annotated(_plain, "helm.sh/hook", "test")
	hook := _annotated(_plain, "helm.sh/hook", "pre-install")
	scratch := _annotated(hook, "helm.sh/hook-delete-policy", "hook-succeeded")
	some name, [previous, objects, want] in {
		"definition removed": [[_definition, _ledger], [_ledger], set()],
		"hook removed": [[hook], [], set()],
		"test hook removed": [[test_hook], [], set()],
		"test hook edited": [[test_hook], [_annotated(test_hook, "team", "a")], set()],
		"scratch hook edited": [[scratch], [_annotated(scratch, "team", "a")], set()],
		"replaced with no change": [[replaced], [replaced], _error],
		"replaced from the start": [[], [replaced], _error],
		"replaced, and retained": [[], [_argo(_kept, "Force=true,Replace=true")], set()],
		"standing hook": [[hook], [hook], _error],
		"namespace as a hook": [[], [_annotated(_namespace, "helm.sh/hook", "pre-install"), _plain], _error],
	}
	_levels({"controller": "argocd"}, previous, objects, []) == want
}

test_a_standing_helm_hook_needs_argo_cd if {
	hook := _annotated(_plain, "helm.sh/hook", "pre-install")
	_levels({}, [], [hook], []) == _warning
	_levels({"controller": "flux"}, [], [hook], []) == set()
}

_claim_spec(class) := {"storageClassName": class, "resources": {"requests": {"storage": "1Gi"}}}

_cnpg(spec) := _object("postgresql.cnpg.io/v1", "Cluster", "pg", spec)

_crunchy(spec) := _object("postgres-operator.crunchydata.com/v1beta1", "PostgresCluster", "pg", spec)

_zalando(volume) := _object("acid.zalan.do/v1", "postgresql", "pg", {"volume": volume})

_pool(storage) := _object("kafka.strimzi.io/v1", "KafkaNodePool", "brokers", {"storage": storage})

_disk(id, deleted) := {"id": id, "type": "persistent-claim", "deleteClaim": deleted}

_elastic(spec) := _object("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "logs", spec)

_prometheus(replicas, retention) := _object(
	"monitoring.coreos.com/v1", "Prometheus", "main",
	{"replicas": replicas, "storage": {"volumeClaimTemplate": {}}, "persistentVolumeClaimRetentionPolicy": retention},
)

_topic := _object("kafka.strimzi.io/v1beta2", "KafkaTopic", "orders", {})

_rabbit(spec) := _object("rabbitmq.com/v1beta1", "RabbitmqCluster", "mq", spec)

_machine(spec) := _object("kubevirt.io/v1", "VirtualMachine", "vm", spec)

_ceph(kind, spec) := _object("ceph.rook.io/v1", kind, "ceph", spec)

_bucket(class) := _object("objectbucket.io/v1alpha1", "ObjectBucketClaim", "files", {"storageClassName": class})

_root_disk := {"dataVolumeTemplates": [{"metadata": {"name": "root"}, "spec": {"storage": {}}}]}

test_operator_deletes_data[name] if {
	some name, item in {
		"CloudNativePG": _cnpg({}),
		"CloudNativePG's log": _cnpg({"storage": {"storageClass": "kept"}, "walStorage": {"size": "1Gi"}}),
		"Crunchy": _crunchy({"instances": [{"dataVolumeClaimSpec": _claim_spec("fast")}]}),
		"Zalando": _zalando({}),
		"Strimzi pool": _pool(_disk(0, true)),
		"Strimzi's second disk": _pool({"type": "jbod", "volumes": [_disk(0, false), _disk(1, true)]}),
		"Strimzi cluster": _object("kafka.strimzi.io/v1beta2", "Kafka", "bus", {"kafka": {"storage": _disk(0, true)}}),
		"Strimzi topic": _topic,
		"ECK's own claim": _elastic({"nodeSets": [{"name": "hot"}]}),
		"ECK template": _elastic({"nodeSets": [{"volumeClaimTemplates": [{"spec": _claim_spec("fast")}]}]}),
		"Prometheus": _prometheus(1, _delete),
		"RabbitMQ": _rabbit({}),
		"KubeVirt": _machine(_root_disk),
		"DataVolume": _object("cdi.kubevirt.io/v1beta1", "DataVolume", "root", {"pvc": _claim_spec("fast")}),
		"Ceph cluster": _ceph("CephCluster", {}),
		"Ceph pool": _ceph("CephBlockPool", {}),
		"Ceph file system": _ceph("CephFilesystem", {"dataPools": [{}]}),
		"Ceph object store": _ceph("CephObjectStore", {"dataPool": {}}),
		"bucket": _bucket("fast"),
	}
	_levels({}, [item], [], []) == _error
	_levels({}, [_namespace], [], [item]) == _error
	_levels({}, [_argo(item, "Prune=false")], [], []) == set()
}

test_operator_keeps_data[name] if {
	own_volume := {"podTemplate": {"spec": {"volumes": [{"name": "elasticsearch-data", "emptyDir": {}}]}}}
	keeping := object.union(
		_object("acid.zalan.do/v1", "OperatorConfiguration", "operator", {}),
		{"configuration": {"kubernetes": {"enable_persistent_volume_claim_deletion": false}}},
	)
	for_machines := _annotated(_class("virt", "Retain"), "storageclass.kubevirt.io/is-default-virt-class", "true")
	lending := object.union(_class("lent", null), {"parameters": {"bucketName": "shared"}})
	some name, [item, context] in {
		"CloudNativePG's class": [_cnpg({"storage": {"pvcTemplate": _claim_spec("kept")}}), []],
		"CloudNativePG's volume": [_cnpg({}), [_volume({"claimRef": {"namespace": "shop", "name": "pg-1"}})]],
		"Crunchy's class": [_crunchy({"instances": [{"dataVolumeClaimSpec": _claim_spec("kept")}]}), []],
		"Zalando's class": [_zalando({"storageClass": "kept"}), []],
		"Zalando's configuration": [_zalando({}), [keeping]],
		"Strimzi's default": [_pool({"type": "persistent-claim"}), []],
		"Strimzi with no claims": [_pool({"type": "ephemeral", "deleteClaim": true}), []],
		"Strimzi's unmanaged topic": [_annotated(_topic, "strimzi.io/managed", "false"), []],
		"ECK's policy": [_elastic({"volumeClaimDeletePolicy": "DeleteOnScaledownOnly", "nodeSets": [{}]}), []],
		"ECK's class": [_elastic({"nodeSets": [{"volumeClaimTemplates": [{"spec": _claim_spec("kept")}]}]}), []],
		"ECK with no claims": [_elastic({"nodeSets": [own_volume]}), []],
		"Prometheus's default": [_prometheus(1, {}), []],
		"RabbitMQ with no claims": [_rabbit({"persistence": {"storage": "0"}}), []],
		"KubeVirt with no disks": [_machine({}), []],
		"KubeVirt's default class": [_machine(_root_disk), [for_machines]],
		"external Ceph": [_ceph("CephCluster", {"external": {"enable": true}}), []],
		"preserved file system": [_ceph("CephFilesystem", {"dataPools": [{}], "preserveFilesystemOnDelete": true}), []],
		"preserved pools": [_ceph("CephObjectStore", {"dataPool": {}, "preservePoolsOnDelete": true}), []],
		"bucket's class": [_bucket("kept"), []],
		"bucket that was there before": [_bucket("lent"), [lending]],
	}
	_levels({}, [item], [], context) == set()
}

test_parts_dropped[name] if {
	some name, [before, after, want] in {
		"disk": [_pool({"volumes": [_disk(0, true), _disk(1, true)]}), _pool({"volumes": [_disk(1, true)]}), _error],
		"kept disk": [_pool({"volumes": [_disk(0, false), _disk(1, true)]}), _pool({"volumes": [_disk(1, true)]}), set()],
		"only instance set renamed": [_crunchy({"instances": [{"name": "a"}]}), _crunchy({"instances": [{}]}), _error],
		"one set of two": [_crunchy({"instances": [{"name": "a"}, {}]}), _crunchy({"instances": [{}]}), set()],
	}
	_levels({}, [before], [after], []) == want
}

test_other_resources[name] if {
	some name, [spec, want] in {
		"claim template": [{"nodes": [{"volumeClaimTemplate": {"spec": _claim_spec("fast")}}]}, _warning],
		"shorthand": [{"disk": {"storageClass": "fast", "size": "1Gi"}}, _warning],
		"size alone": [{"storage": {"size": "1Gi"}}, _warning],
		"retained": [{"claim": _claim_spec("kept")}, set()],
		"switched off": [{"persistence": {"enabled": false, "size": "1Gi"}}, set()],
		"ephemeral volume": [{"volumes": [{"ephemeral": {"volumeClaimTemplate": {"spec": _claim_spec("fast")}}}]}, set()],
		"a chart's values": [{"values": {"storage": {"size": "1Gi"}}}, set()],
		"no claim": [{"size": "1Gi"}, set()],
	}
	_levels({}, [_object("example.com/v1", "Ledger", "sales", spec)], [], []) == want
}

test_holds_data if {
	declared := {"holdsData": ["example.com/Ledger"]}
	_levels(declared, [_ledger], [], []) == _error
	_levels(declared, [_namespace], [], [_ledger]) == _error
	_levels(declared, [], [_argo(_ledger, "Force=true,Replace=true")], []) == _error
	_levels(declared, [_argo(_ledger, "Prune=false"), _settings], [], []) == set()
}

test_undecided[name] if {
	pods := {"template": {"spec": {"containers": [{"name": "db", "image": "db"}]}}}
	unplaced := json.remove(_settings, ["metadata/namespace"])
	scaled := {"whenScaled": "Delete"}
	some name, [previous, objects, want] in {
		"pods of an unknown operator": [[_object("example.com/v1", "Ledger", "sales", pods)], [], {"holdsData"}],
		"an operator's setting": [[_pool(_disk(0, "${GONE}"))], [], {"${GONE}"}],
		"a count": [[_set(3, scaled)], [_set("${N}", scaled)], {"${N}"}],
		"what is in a namespace": [[_namespace, unplaced], [unplaced], {"context", "namespace"}],
		"what others put in a namespace": [[_namespace], [], {"context"}],
		"objects of a definition": [[_definition], [], {"context"}],
	}
	_facts(previous, objects) == want
}

test_a_namespace_whose_claims_are_listed_is_decided if {
	rule.undecided == set() with input as _given({}, [_namespace], [], [_kept])
}

test_namespace_in_use[name] if {
	some name, [objects, want] in {
		"by any object": [[_settings], _error],
		"by an object of another overlay": [[_in({"overlay": "other"}, _settings)], _error],
		"emptied": [[], set()],
		"moved": [[_settings, _in({"overlay": "other"}, _namespace)], _warning],
	}
	_levels({}, [_namespace, _settings], objects, []) == want
}

test_scaling[name] if {
	scaled := {"whenScaled": "Delete"}
	three := _set(3, scaled)
	servers := {"spec": {"template": {"spec": {"containers": [{"image": "zookeeper:3.9"}]}}}}
	last := _volume({"claimRef": {"namespace": "shop", "name": "data-db-2"}})
	some name, [before, after, context, want] in {
		"to zero": [three, _set(0, scaled), [], _error],
		"by one": [three, _set(2, scaled), [], _error],
		"by one whose volume is retained": [three, _set(2, scaled), [last], set()],
		"past the one that is retained": [three, _set(1, scaled), [last], _error],
		"first ordinal raised": [three, object.union(three, {"spec": {"ordinals": {"start": 1}}}), [last], _error],
		"count no longer stated": [three, _set(null, scaled), [], _warning],
		"up": [three, _set(4, scaled), [], set()],
		"policy arrives with it": [_set(3, {}), _set(0, scaled), [], _error],
		"policy leaves with it": [three, _set(0, {}), [], set()],
		"never sent": [three, _flux(_set(0, scaled), "ssa", "Ignore"), [], set()],
		"ensemble": [object.union(_set(5, scaled), servers), object.union(three, servers), [], set()],
		"ensemble to zero": [object.union(three, servers), object.union(_set(0, scaled), servers), [], _error],
		"Prometheus": [_prometheus(2, scaled), _prometheus(1, scaled), [], set()],
		"Prometheus to zero": [_prometheus(2, scaled), _prometheus(0, scaled), [], _error],
	}
	_levels({}, [before], [after], context) == want
}

test_stranded_claims[name] if {
	renamed := object.union(_set(1, {}), {"metadata": {"name": "orders"}})
	some name, [previous, after, want] in {
		"renamed": [[], renamed, _warning],
		"moved": [[], object.union(_set(1, {}), {"metadata": {"namespace": "bank"}}), _warning],
		"the other was there": [[renamed], renamed, set()],
		"other claims": [[], object.union(renamed, {"spec": {"volumeClaimTemplates": [{"metadata": {"name": "a"}}]}}), set()],
	}
	_levels({}, array.concat([_set(1, {})], previous), [after], []) == want
}

test_nfs_provisioners[name] if {
	subdir := "cluster.local/nfs-subdir-external-provisioner"
	some name, [provisioner, parameters, want] in {
		"retain": [subdir, {"onDelete": "retain", "archiveOnDelete": "false"}, set()],
		"archives by default": [subdir, {}, set()],
		"under another name": ["example.com/files", {"archiveOnDelete": "true"}, set()],
		"no archive": [subdir, {"archiveOnDelete": "false"}, _error],
		"delete outranks": [subdir, {"onDelete": "delete", "archiveOnDelete": "true"}, _error],
		"CSI driver": ["nfs.csi.k8s.io", {"onDelete": "retain"}, set()],
		"CSI driver's default": ["nfs.csi.k8s.io", {"archiveOnDelete": "true"}, _error],
		"another driver": ["disk.example.com", {"onDelete": "retain"}, _error],
	}
	class := object.union(_class("files", null), {"provisioner": provisioner, "parameters": parameters})
	_levels({}, [_claim({"storageClassName": "files"})], [], [class]) == want
}
