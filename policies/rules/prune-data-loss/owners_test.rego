package ensemble.rules["prune-data-loss_owners_test"]

import data.ensemble.rules["prune-data-loss"] as rule

_object(version, kind, name, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": name, "namespace": "ops"}, "spec": spec,
}

_claim := _object("v1", "PersistentVolumeClaim", "ledger", {})

_annotated(item, key, value) := object.union(item, {"metadata": {"annotations": {key: value}}})

_argo(item, options) := _annotated(item, "argocd.argoproj.io/sync-options", options)

_unpruned(item) := _annotated(item, "kustomize.toolkit.fluxcd.io/prune", "disabled")

_kept(item) := _annotated(item, "helm.sh/resource-policy", "keep")

_flux(spec) := _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "books", object.union({"prune": true}, spec))

_release(spec) := _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "books", spec)

_chart(name) := {"chart": {"spec": {"chart": name, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}}}

_application(options) := _object("argoproj.io/v1alpha1", "Application", "books", spec) if {
	spec := {"syncPolicy": {"syncOptions": options}}
}

_finalized(item) := object.union(item, {"metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}})

_set(policy) := _object("argoproj.io/v1alpha1", "ApplicationSet", "all", {"syncPolicy": {"applicationsSync": policy}})

_stays(owner) := {"object": owner, "after": owner}

_gone(owner) := {"object": owner}

_edited(old, new) := {"object": old, "after": new}

_moved(owner) := {"object": owner, "after": owner, "moved": true}

_judge(given) := found if {
	whole := object.union({"cluster": {"distro": "kubernetes"}}, given)
	found := rule.findings with input as ensemble.input(whole)
}

# The object leaves a unit with these owners.
_dropped(item, chain) := _judge({"previous": [item], "previousUnits": {"app": {"owners": chain}}})

# The object is still defined, and only its owners change.
_still_defined(item, chain) := _judge({
	"previous": [item], "objects": [item],
	"previousUnits": {"app": {"owners": chain}},
})

_says(found, key, words) if {
	count(found) == 1
	some finding in found
	contains(finding[key], words)
}

test_deleted_and_help_names_the_switch[name] if {
	some name, [item, chain, words] in {
		"Flux prunes": [_argo(_claim, "Prune=false"), [_stays(_flux({}))], "fluxcd.io/prune: disabled; once"],
		"prune: false comes too late": [_claim, [_edited(_flux({}), _flux({"prune": false}))], "prune: disabled"],
		"prune: true comes in time": [_claim, [_edited(_flux({"prune": false}), _flux({}))], "prune: disabled"],
		"suspended": [_claim, [_stays(_flux({"suspend": true}))], "prune: disabled"],
		"finalizer": [_claim, [_gone(_flux({}))], "deletionPolicy: Orphan on Kustomization ops/books"],
		"deletionPolicy": [_claim, [_gone(_flux({"prune": false, "deletionPolicy": "WaitForTermination"}))], "Orphan"],
		"manual sync": [_unpruned(_claim), [_stays(_application([]))], "sync-options: Prune=false; once"],
		"own option first": [_argo(_claim, "Prune=true"), [_stays(_application(["Prune=false"]))], "Prune=false"],
		"keep does not stop a prune": [_kept(_claim), [_stays(_application([]))], "Prune=false"],
		"cascade": [_argo(_claim, "Prune=false"), [_gone(_finalized(_application([])))], "Delete=false"],
		"set": [_claim, [_gone(_finalized(_application([]))), _stays(_set("sync"))], "Delete=false"],
		"collected": [_claim, [_gone(_finalized(_application([]))), _gone(_set("create-only"))], "Delete=false"],
		"upgrade": [_unpruned(_claim), [_stays(_release({}))], "helm.sh/resource-policy: keep"],
		"uninstall": [_claim, [_gone(_release({})), _gone(_flux({}))], "keep Kustomization ops/books for now"],
	}
	_says(_dropped(item, chain), "help", words)
}

test_stays[name] if {
	some name, [item, chain] in {
		"prune off": [_claim, [_stays(_flux({"prune": false}))]],
		"prune off with a new path": [_claim, [_edited(_flux({}), _flux({"prune": false, "path": "new"}))]],
		"annotated": [_unpruned(_claim), [_gone(_flux({"deletionPolicy": "Delete"}))]],
		"orphaned": [_claim, [_gone(_flux({"deletionPolicy": "Orphan"}))]],
		"suspended": [_claim, [_gone(_flux({"suspend": true}))]],
		"parent does not prune": [_claim, [_gone(_flux({})), _stays(_flux({"prune": false}))]],
		"owner is protected": [_claim, [_gone(_unpruned(_flux({}))), _stays(_flux({}))]],
		"top owner is protected": [_claim, [_gone(_unpruned(_flux({})))]],
		"the middle orphans": [_claim, [_gone(_release({})), _gone(_flux({"prune": false})), _stays(_flux({}))]],
		"Application's Prune": [_claim, [_stays(_application(["Prune=confirm"]))]],
		"Application's Delete": [_claim, [_gone(_finalized(_application(["Delete=false"])))]],
		"no finalizer": [_claim, [_gone(_application([]))]],
		"keep under Argo CD": [_kept(_claim), [_gone(_finalized(_application([])))]],
		"other cluster": [_claim, [object.union(_stays(_application([])), {"retargeted": true})]],
		"create-update": [_claim, [_gone(_finalized(_application([]))), _stays(_set("create-update"))]],
		"disowned": [_claim, [_gone(_finalized(_application([]))), _gone(_finalized(_set("create-only")))]],
		"keep on upgrade": [_kept(_claim), [_stays(_release({}))]],
		"keep on uninstall": [_kept(_claim), [_gone(_release({}))]],
		"Helm hook": [_annotated(_claim, "helm.sh/hook", "pre-install"), [_gone(_release({}))]],
		"suspended release": [_claim, [_gone(_release({"suspend": true}))]],
	}
	_dropped(item, chain) == set()
}

test_owner_takes_an_unchanged_object[name] if {
	some name, [chain, words] in {
		"renamed": [[_gone(_flux({}))], "Kustomization ops/books is removed"],
		"moved": [[_moved(_release({})), _stays(_flux({}))], "HelmRelease ops/books moves"],
		"parent renamed": [[_moved(_release({})), _gone(_flux({}))], "Kustomization ops/books is removed"],
	}
	_says(_still_defined(_claim, chain), "message", words)
}

test_move_from_a_parent_that_does_not_prune if {
	_still_defined(_claim, [_moved(_release({})), _stays(_flux({"prune": false}))]) == set()
}

_in_top(item) := object.union(item, {"ensemble": {"overlay": "top"}})

_upgraded(item, old, new) := _judge({
	"previous": [item, _in_top(_release(old))], "objects": [item, _in_top(_release(new))],
	"previousUnits": {
		"app": {"owners": [_edited(_release(old), _release(new))]},
		"top": {"seen": ["helm.toolkit.fluxcd.io/HelmRelease/ops/books"]},
	},
})

test_reinstall[name] if {
	some name, [old, new, words] in {
		"name": [{}, {"releaseName": "shelf"}, "name changes from books to shelf"],
		"name by namespace": [{}, {"targetNamespace": "ops"}, "name changes from books to ops-books"],
		"storage": [{}, {"storageNamespace": "helm"}, "storage namespace changes from ops to helm"],
		"chart": [_chart("a"), _chart("b"), "chart's name changes from a to b"],
	}
	_says(_upgraded(_claim, old, new), "message", words)
	_upgraded(_kept(_claim), old, new) == set()
}

test_no_reinstall[name] if {
	some name, [old, new] in {
		"defaults spelled out": [{}, {"releaseName": "books", "targetNamespace": "ops", "storageNamespace": "ops"}],
		"in place": [_chart("a"), object.union(_chart("b"), {"upgrade": {"chartNameChangeStrategy": "InPlaceUpdate"}})],
		"other repository": [_chart("a"), _chart("mirror/a")],
	}
	_upgraded(_claim, old, new) == set()
}

test_chart_renamed_in_its_own_file if {
	found := _judge({
		"previous": [_claim], "objects": [_claim],
		"previousUnits": {"app": {"owners": [_stays(_release({}))], "chartName": "old"}},
		"units": {"app": {"owners": [{"object": _release({})}], "chartName": "new"}},
	})
	_says(found, "help", "InPlaceUpdate")
}

test_only_templated_definitions_go[part] if {
	some part, want in {"crds": 0, "templates": 1}
	definition := _object(
		"apiextensions.k8s.io/v1", "CustomResourceDefinition", "ledgers.example.com",
		{"group": "example.com", "names": {"kind": "Ledger"}},
	)
	count(_judge({
		"previous": [object.union(definition, {"ensemble": {"chart": part}})],
		"context": [_object("example.com/v1", "Ledger", "sales", {})],
		"previousUnits": {"app": {"owners": [_gone(_release({}))]}},
	})) == want
}

test_only_a_managed_namespace_is_spared[name] if {
	some name, [policy, want] in {"created": [{}, 1], "managed": [{"managedNamespaceMetadata": {"labels": {"a": "b"}}}, 0]}
	spec := {"destination": {"namespace": "ops"}, "syncPolicy": policy}
	count(_judge({
		"previous": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ops"}}], "context": [_claim],
		"previousUnits": {"app": {"owners": [_stays(object.union(_application(["CreateNamespace=true"]), {"spec": spec}))]}},
	})) == want
}

test_owner_in_context_counts_for_its_overlay[path] if {
	some path, want in {"./app/": 0, "other": 1}
	count(_judge({"previous": [_claim], "context": [_flux({"prune": false, "path": path})]})) == want
}

_labelled(item, group) := object.union(item, {"metadata": {"labels": {
	concat("/", [group, "name"]): "books",
	concat("/", [group, "namespace"]): "ops",
}}})

_of_flux(item) := _labelled(item, "kustomize.toolkit.fluxcd.io")

_of_helm(item) := _labelled(item, "helm.toolkit.fluxcd.io")

_tracked(id) := _annotated(_claim, "argocd.argoproj.io/tracking-id", id)

test_context_goes_with_its_owner[name] if {
	some name, [owner, context, want] in {
		"labels": [_flux({}), [_of_flux(_claim)], 1],
		"no labels": [_flux({}), [_claim], 0],
		"protected": [_flux({}), [_unpruned(_of_flux(_claim))], 0],
		"through a release": [_flux({}), [_of_flux(_release({})), _of_helm(_claim)], 1],
		"through a suspended release": [_flux({}), [_of_flux(_release({"suspend": true})), _of_helm(_claim)], 0],
		"tracking ID": [_finalized(_application([])), [_tracked("books:/PersistentVolumeClaim:ops/ledger")], 1],
		"with a namespace": [_finalized(_application([])), [_tracked("ops_books:/PersistentVolumeClaim:ops/ledger")], 1],
		"copied ID": [_finalized(_application([])), [_tracked("books:apps/StatefulSet:ops/db")], 0],
	}
	found := _judge({"previous": [owner], "context": context})
	count(found) == want
	every finding in found {
		finding.object.kind == owner.kind
		contains(finding.message, "PersistentVolumeClaim/ledger")
		not finding.level
	}
}

test_context_is_pruned_from_the_old_namespace if {
	found := _judge({
		"previous": [_flux({"targetNamespace": "ops"})], "objects": [_flux({"targetNamespace": "new"})],
		"context": [_of_flux(_claim)],
	})
	_says(found, "message", "leaving the namespace ops")
}

test_unseen_release_warns[name] if {
	some name, [old, now] in {
		"reinstalled": [{}, [_release({"releaseName": "shelf"})]],
		"removed with a named volume": [{"values": {"persistence": {"data": {"size": "1Gi"}}}}, []],
		"removed with persistence": [{"values": {"primary": {"persistence": {"enabled": true}}}}, []],
	}
	_says(_judge({"previous": [_release(old)], "objects": now}), "level", "warning")
}

test_unseen_release_keeps_a_named_volume[name] if {
	some name, setting in {"existingClaim": "data", "enabled": false, "retain": true, "type": "emptyDir"}
	old := _release({"values": {"persistence": {"data": {"size": "1Gi", name: setting}}}})
	rule.findings == set() with input as ensemble.input({"cluster": {"distro": "kubernetes"}, "previous": [old]})
}

test_unseen_release_is_otherwise_undecided if {
	given := ensemble.input({"cluster": {"distro": "kubernetes"}, "previous": [_release({})]})
	rule.findings == set() with input as given
	{entry.fact | some entry in rule.undecided} == {"the manifests that it deploys"} with input as given
}
