# METADATA
# description: Whether the kernel lets a container change a file's owner or mode, as chown(2) and chmod(2) say.
package ensemble.lib.file_changes

import data.ensemble.lib.mounts
import data.ensemble.lib.scc_users

# METADATA
# description: |
#   Each reason why a change from shell.follow fails, as {cause, path}, the most telling first. The causes are
#   "readOnlyMount", "readOnlyBelow" (a recursive change reaches one), "owner" and "topDirectory".
failures(pod, container, change) := array.flatten([
	[{"cause": "readOnlyMount", "path": mount.path} |
		some path in change.paths
		mount := mounts.holding(pod, container, path)
		mount.readOnly
	],
	[{"cause": "readOnlyBelow", "path": mount.path} |
		change.recursive
		some path in change.paths
		some mount in mounts.below(pod, container, path)
		mount.readOnly
	],
	[{"cause": "owner", "path": ""} | "no" in _permitted(user, change)],
	[{"cause": "topDirectory", "path": mount.path} |
		some mount in _top_directories(pod, container, change)
		not _may_own(user, change, mount)
	],
]) if {
	user := scc_users.of(pod, container)
}

# METADATA
# description: The fact that it would take to tell whether a change with no failures works. Undefined if it does.
doubt(pod, container, change) := "the owner of a claim's top directory" if {
	_top_directories(pod, container, change) != []
} else := "the user of an image that starts without CAP_CHOWN" if {
	user := scc_users.of(pod, container)
	user.origin == "image"
	"unknown" in _permitted(user, change)
} else := "the owner that a start-up command names" if {
	"unknown" in _permitted(scc_users.of(pod, container), change)
}

# METADATA
# description: |
#   The paths of a change that lie on a read-only root file system, unless the image links them to a volume.
#   An operator may mount more than its resource shows.
on_read_only_root(pod, container, change) := [path |
	container.spec.securityContext.readOnlyRootFilesystem == true
	not pod.embedded
	not pod.operator
	some path in change.paths
	not regex.match(`^/(dev|proc|run|sys|var/run)(/|$)`, path)
	not mounts.holding(pod, container, path)
]

# METADATA
# description: Whether a user is root with CAP_CHOWN, or the image could make it so.
may_be_capable(user) if {
	user.keepsChown
	_may_be_root(user)
}

_may_be_root(user) if user.uid == 0

_may_be_root(user) if user.origin == "image"

# For the user and the group that a change names, each "yes", "no" or "unknown".
_permitted(user, change) := {"yes"} if {
	may_be_capable(user)
} else := {_is_own_user(change.user, user), _is_own_group(change.group, user)}

_is_own_user(owner, user) := "yes" if {
	owner.kind in {"unchanged", "own"}
} else := "yes" if {
	_id(owner) == user.uid
} else := "no" if {
	_differs(owner, user)
} else := "unknown"

_differs(owner, user) if {
	is_number(user.uid)
	_id(owner)
}

_differs(owner, user) if {
	user.origin == "nonroot"
	_id(owner) == 0
}

_differs(owner, user) if _foreign(owner, user)

# Where the image picks the primary group, that mostly has the number of the UID, but may have any.
_is_own_group(owner, user) := "yes" if {
	owner.kind in {"unchanged", "own"}
} else := "yes" if {
	_id(owner) in (user.groups | {user.uid | not user.allGroups})
} else := "no" if {
	_outside_groups(owner, user)
} else := "unknown"

_outside_groups(owner, user) if {
	user.allGroups
	_id(owner)
}

_outside_groups(owner, user) if _foreign(owner, user)

# An assigned ID is in no image and no variable, since nobody knows it beforehand.
_foreign(owner, user) if {
	user.origin == "assigned"
	user.uid == null
	owner.kind != "computed"
}

_foreign(owner, user) if {
	user.origin == "assigned"
	owner.kind == "name"
}

_foreign(owner, user) if {
	user.uid == 0
	owner.kind == "name"
}

_id(owner) := 0 if {
	owner.text == "root"
} else := owner.id

# The top directory of a fresh volume is root's, so only root may change it, unless it was handed over.
_top_directories(pod, container, change) := [mount |
	some mount in mounts.of(pod, container)
	mount.path in change.paths
	not mount.partial
	count(mount.types & {"hostPath", "nfs", "csi"}) == 0
	_needs_ownership(scc_users.of(pod, container), change)
	not _handed_over(pod, container, mount)
]

_needs_ownership(user, _) if not _may_be_root(user)

# Whoever the image's user is, without CAP_CHOWN it cannot take the directory from root.
_needs_ownership(user, change) if {
	user.origin == "image"
	not user.keepsChown
	_id(change.user) != 0
}

_handed_over(pod, container, mount) if {
	some other in _started_by(pod, container)
	mount.name in {its.name | some its in other.spec.volumeMounts}
	may_be_capable(scc_users.of(pod, other))
}

# Init containers start one by one, before all the others.
_started_by(pod, container) := array.slice(pod.containers, 0, position) if {
	container.init
	position := min({i | some i, other in pod.containers; other == container})
} else := pod.containers

# A claim outlives the pod, so it may already belong to a UID that the manifests name.
_may_own(user, _, mount) if {
	mount.claim
	user.origin != "assigned"
}

_may_own(_, change, mount) if {
	mount.claim
	change.user.kind == "number"
}
