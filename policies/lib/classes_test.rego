package ensemble.lib.classes_test

import data.ensemble.lib.classes

_given(listed) := ensemble.input({"cluster": {"distro": "kubernetes"}, "snapshot": {"listed": listed}})

test_an_empty_list_is_complete if classes.complete with input as _given(["storage.k8s.io/StorageClass"])

test_a_forbidden_kind_is_unknown if not classes.complete with input as _given(["/Secret"])

test_no_snapshot if {
	given := ensemble.input({"cluster": {"distro": "kubernetes"}})
	not given.snapshot
}
