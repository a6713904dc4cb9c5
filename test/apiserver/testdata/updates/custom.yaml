context:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: disks.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {plural: disks, kind: Disk}
      versions:
        - name: v1
          served: true
          storage: true
          schema: &schema
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  x-kubernetes-validations: [{rule: "!has(oldSelf.key) || has(self.key)", message: key cannot be removed}]
                  properties:
                    note: {type: string}
                    key: {type: string}
                    zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: zone is immutable}]}
                    tier: {type: string, default: cold, x-kubernetes-validations: [{rule: self == oldSelf}]}
                    size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: a disk only grows}]}
                    mounts:
                      type: array
                      maxItems: 8
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {type: string}
                          slot: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}
        - {name: v2, served: true, storage: false, schema: *schema}
object: {apiVersion: example.com/v1, kind: Disk, spec: {size: 2}}
pairs:
  free field: [{}, {spec.note: a}]
  fixed field: [{spec.zone: a}, {spec.zone: b}]
  fixed field first set: [{}, {spec.zone: a}]
  fixed field dropped: [{spec.zone: a}, {}]
  grown: [{}, {spec.size: 3}]
  shrunk: [{}, {spec.size: 1}]
  grown in another version: [{}, {apiVersion: example.com/v2, spec.size: 3}]
  shrunk in another version: [{}, {apiVersion: example.com/v2, spec.size: 1}]
  default spelled: [{}, {spec.tier: cold}]
  default left: [{}, {spec.tier: hot}]
  back to the default: [{spec.tier: hot}, {}]
  key added: [{}, {spec.key: a}]
  key dropped: [{spec.key: a}, {}]
  item changed: [{spec.mounts: [{name: a, slot: 1}]}, {spec.mounts: [{name: a, slot: 2}]}]
  item renamed: [{spec.mounts: [{name: a, slot: 1}]}, {spec.mounts: [{name: b, slot: 2}]}]
  items reordered: [{spec.mounts: [{name: a, slot: 1}, {name: b, slot: 2}]}, {spec.mounts: [{name: b, slot: 2}, {name: a, slot: 1}]}]
