package team.workloads

import data.lib.objects

deny contains sprintf("%s is a workload", [objects.name]) if input.spec.replicas

warn_named contains sprintf("%s has a name", [objects.name]) if input.metadata.labels.team == "shop"

exception contains ["named"] if input.kind == "Secret"
