# METADATA
# title: Start-up command changes a file's owner or mode without the right to
# description: >-
#   Only root with CAP_CHOWN can give files to another owner, only root can change a new
#   volume's top directory, and nobody can change a read-only mount.
# custom:
#   level: error
#   help: remove the command in this overlay; an fsGroup makes volumes writable
package ensemble.rules["chown-at-start"]

import data.ensemble.lib.file_changes
import data.ensemble.lib.scc
import data.ensemble.lib.scc_users
import data.ensemble.lib.shell
import data.ensemble.lib.workloads

# One finding for each process: its first failure that stops the container, else its first failure.
findings contains object.union(scc.subject(run.pod, place), said) if {
	some run in _runs
	failures := [failure | some change in run.changes; failure := _failure(run, change)]
	first := array.concat([failure | some failure in failures; _level(failure) == "error"], failures)[0]
	place := {"path": _path(run, first.change), "container": run.container.name}
	said := {
		"level": _level(first),
		"message": concat(": ", [_consequence(first), _reason(run.user, first)]),
		"help": _help(run, first),
	}
}

undecided contains {"object": run.pod.object, "fact": fact} if {
	some run in _runs
	some change in run.changes
	not _failure(run, change)
	some fact in _doubts(run, change)
}

undecided contains {"object": run.pod.object, "fact": "a start-up script that can be followed"} if {
	some run in _runs
	run.incomplete
	not file_changes.may_be_capable(run.user)
}

_runs := [object.union(_follow(process, user), {"pod": pod, "container": container, "process": process, "user": user}) |
	some pod in array.concat(workloads.all, workloads.embedded)
	some container in pod.containers
	some process in shell.processes(pod, container)
	not pod.spec.os.name == "windows"
	user := scc_users.of(pod, container)
]

# Where the image picks the user, only what runs for root and for others alike is sure to run.
_follow(process, user) := object.union(as_root, {"changes": both}) if {
	user.origin == "image"
	as_root := shell.follow(process, true)
	as_other := {change | some change in shell.follow(process, false).changes}
	both := [change | some change in as_root.changes; change in as_other]
} else := shell.follow(process, user.uid == 0)

# The surest reason why a change fails, as {cause, path, change}.
_failure(run, change) := object.union(failure, {"change": change}) if {
	failure := [found | some found in file_changes.failures(run.pod, run.container, change); _certain(run, found)][0]
} else := {"cause": "readOnlyRoot", "path": path, "change": change} if {
	path := file_changes.on_read_only_root(run.pod, run.container, change)[0]
}

_certain(_, failure) if failure.cause in {"readOnlyMount", "readOnlyBelow"}

_certain(run, _) if count(_scc_doubts(run)) == 0

_scc_doubts(run) := {fact | run.user.scc != ""; some fact in scc.doubts(scc.verdict(run.pod))}

_doubts(run, change) := _scc_doubts(run) if {
	file_changes.failures(run.pod, run.container, change) != []
} else := {file_changes.doubt(run.pod, run.container, change)}

_level(failure) := "error" if {
	failure.change.stops
	not failure.change.guarded
	failure.cause != "readOnlyRoot"
} else := "warning"

_consequence(failure) := "this container will start with files that keep their owner and mode" if {
	not failure.change.stops
} else := "this container will fail as it starts, whenever the script's test lets the command run" if {
	failure.change.guarded
} else := "this container will fail as it starts, unless its image links that path to a volume" if {
	failure.cause == "readOnlyRoot"
} else := "this container will fail as it starts"

_reason(user, failure) := sprintf(_read_only[failure.cause], [_source(failure.change), failure.path]) if {
	_read_only[failure.cause]
} else := sprintf("the SCC %s runs it as %s, but %s", [user.scc, _who(user), _act(failure)]) if {
	user.scc != ""
} else := sprintf("it runs as %s, but %s", [_who(user), _act(failure)])

_read_only := {
	"readOnlyMount": "%s changes the read-only mount %s",
	"readOnlyBelow": "%s descends into the read-only mount %s",
	"readOnlyRoot": "%s changes %s on a read-only root file system",
}

_act(failure) := sprintf("%s gives files to %s", [_source(failure.change), failure.change.owner]) if {
	failure.cause == "owner"
} else := sprintf("%s changes the volume's top directory %s, which is root's", [_source(failure.change), failure.path])

_source(change) := sprintf("%s at %s:%d", [change.program, change.script, change.line]) if {
	change.script != ""
} else := change.program

_who(user) := "root without CAP_CHOWN" if {
	user.uid == 0
} else := sprintf("UID %d", [user.uid]) if {
	is_number(user.uid)
} else := {
	"assigned": "an assigned UID",
	"nonroot": "a user other than root",
	"image": "the image's user, without CAP_CHOWN",
}[user.origin]

_help(run, failure) := concat("", ["remove the command in this overlay", _alternative(run, failure)])

_alternative(run, failure) := _for_cause[failure.cause] if {
	_for_cause[failure.cause]
} else := _for_capability(run) if {
	_lacks_only_the_capability(run.user)
} else := `, or run it only if [ "$(id -u)" = 0 ]; OpenShift's fsGroup already makes volumes writable` if {
	run.user.origin == "assigned"
} else := `, or run it only if [ "$(id -u)" = 0 ]; the pod's fsGroup makes volumes writable`

_for_cause := {
	"readOnlyMount": ", or copy the files to an emptyDir and change them there; a volume's defaultMode sets their mode",
	"readOnlyBelow": ", or name only the writable directories, or take that mount out of this container",
	"readOnlyRoot": ", or mount an emptyDir there",
}

# A test of `id -u` is no help here, since root passes it.
_lacks_only_the_capability(user) if user.uid == 0

_lacks_only_the_capability(user) if user.origin == "image"

# anyuid lets no capability be added, but leaves CHOWN to a container that does not drop it.
_for_capability(run) := ", or grant an SCC that does not drop CHOWN" if {
	not scc_users.scc_leaves_chown(run.user)
} else := ", or take CHOWN and ALL out of capabilities.drop" if {
	run.user.scc != ""
} else := ", or put CHOWN in capabilities.add and not in capabilities.drop"

# The word of the command that holds the program or names its script, else the command as a whole.
_path(run, change) := paths[0] if {
	needle := regex.replace([text | some text in [change.script, change.program]; text != ""][0], `.*/`, "")
	fields := [array.concat(run.process.path, [field]) | some field in ["command", "args"]]
	words := [array.concat(field, [i]) |
		some field in fields
		some i, word in object.get(run.pod.object, field, [])
		is_string(word)
		contains(word, needle)
	]
	paths := array.concat(words, [field | some field in fields; object.get(run.pod.object, field, null) != null])
}
