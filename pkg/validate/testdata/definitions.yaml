# CRDs that use most of what a schema can say. objects.yaml has one object of each.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [size, overflow]
            properties:
              size: {type: integer, format: int32, minimum: 1, maximum: 1000}
              overflow: {type: string, enum: [Block, Drop], default: Block}
              topic: {type: string, pattern: "^[a-z]+$", maxLength: 20}
              since: {type: string, format: date-time}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true}
              note: {type: string, nullable: true}
          status: {type: object, required: [depth], properties: {depth: {type: integer}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Pool, plural: pools}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {scale: {specReplicasPath: .spec.min, statusReplicasPath: .status.size}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - {rule: "self.metadata.name.size() < 20", message: the name is too long}
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: self.min <= self.max, message: min is above max}
            - {rule: "!has(self.idle) || duration(self.idle) >= duration('1s')", fieldPath: .idle}
            properties:
              min: {type: integer, default: 1}
              max: {type: integer, default: 5}
              idle: {type: string, maxLength: 10}
              zone:
                type: string
                maxLength: 20
                x-kubernetes-validations: [{rule: self == oldSelf, message: a pool stays in its zone}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: proxies.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Proxy, plural: proxies}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              listeners:
                type: array
                minItems: 1
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    port: {x-kubernetes-int-or-string: true}
              hosts: {type: array, x-kubernetes-list-type: set, items: {type: string, format: hostname}}
              weights: {type: object, additionalProperties: {type: integer}}
              settings: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Backup, plural: backups}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              target:
                type: object
                oneOf: [{required: [bucket]}, {required: [claim]}]
                properties:
                  bucket: {type: string, minLength: 3}
                  claim: {type: string}
              keep: {type: array, maxItems: 2, items: {type: integer, multipleOf: 7}}
              paused: {type: boolean}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bundles.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Bundle, plural: bundles}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              object: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
