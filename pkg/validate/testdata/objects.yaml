# Valid objects of many kinds, for the tests here and in test/apiserver to change.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web}, annotations: {example.com/team: front}}
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      securityContext: {runAsNonRoot: true, fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}
      tolerations: [{key: spot, operator: Equal, value: "yes", effect: NoSchedule}]
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
      volumes:
      - {name: conf, configMap: {name: web, defaultMode: 420, items: [{key: a, path: a.conf}]}}
      - {name: cache, emptyDir: {sizeLimit: 1Gi}}
      - {name: shared, nfs: {server: files, path: /shop}}
      initContainers:
      - {name: proxy, image: "proxy:1", restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}
      containers:
      - name: main
        image: web:1
        imagePullPolicy: IfNotPresent
        args: [--port, "8080"]
        ports: [{name: http, containerPort: 8080}, {name: quic, containerPort: 8080, protocol: UDP}]
        env:
        - {name: MODE, value: live}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: web, key: key}}}
        envFrom: [{configMapRef: {name: web}}]
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
        livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20}
        lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        volumeMounts:
        - {name: conf, mountPath: /etc/web, readOnly: true}
        - {name: cache, mountPath: /cache, subPath: web}
        - {name: shared, mountPath: /shared}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  serviceName: db
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
  template:
    metadata: {labels: {app: db}}
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 50, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
      containers: [{name: main, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
  - metadata: {name: data, labels: {app: db}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      nodeSelector: {kubernetes.io/os: linux}
      volumes: [{name: logs, hostPath: {path: /var/log, type: Directory}}]
      containers:
      - name: main
        image: agent:1
        ports: [{containerPort: 9100, hostPort: 9100}]
        securityContext: {privileged: true}
        volumeMounts: [{name: logs, mountPath: /logs, mountPropagation: Bidirectional}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: old, namespace: shop}
spec:
  selector: {matchLabels: {app: old}}
  template: {metadata: {labels: {app: old}}, spec: {containers: [{name: main, image: "old:1"}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: older, namespace: shop}
spec:
  replicas: 1
  selector: {app: older}
  template: {metadata: {labels: {app: older}}, spec: {containers: [{name: main, image: "older:1"}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed, namespace: shop}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 2
  backoffLimit: 1
  podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: main, operator: In, values: [2, 3]}}]}
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: "seed:1"}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata: {labels: {app: report}}
    spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: "report:1"}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: shop}
spec:
  activeDeadlineSeconds: 600
  dnsConfig: {nameservers: [192.0.2.1], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.2, hostnames: [files]}]
  volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}]}}]
  containers: [{name: main, image: "debug:1", resources: {limits: {cpu: 1}}}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [192.0.2.0/24]
  sessionAffinity: ClientIP
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http, nodePort: 30080}, {name: quic, port: 80, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: db, namespace: shop}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: db}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web, namespace: shop}
immutable: true
data: {a: one, b.conf: two}
binaryData: {logo: bG9nbw==}
---
apiVersion: v1
kind: Secret
metadata: {name: pull, namespace: shop}
type: kubernetes.io/dockerconfigjson
data: {note: bm90ZQ==}
stringData: {.dockerconfigjson: "{}"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web, namespace: shop}
automountServiceAccountToken: false
imagePullSecrets: [{name: pull}]
---
apiVersion: v1
kind: Namespace
metadata: {name: other, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: uploads, namespace: shop}
spec: {accessModes: [ReadWriteMany], storageClassName: files, volumeMode: Filesystem, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 5Gi}
  persistentVolumeReclaimPolicy: Retain
  local: {path: /mnt/disk}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [a]}]}]}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits, namespace: shop}
spec: {limits: [{type: Container, default: {cpu: 500m}, defaultRequest: {cpu: 100m}, max: {cpu: 2}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: shop}
spec: {hard: {pods: 10, requests.cpu: 4}, scopes: [NotTerminating]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: files, namespace: shop}
subsets: [{addresses: [{ip: 192.0.2.2}], ports: [{port: 2049}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: files, namespace: shop}
addressType: IPv4
endpoints: [{addresses: [192.0.2.2]}]
ports: [{name: nfs, port: 2049}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, namespace: shop}
spec:
  ingressClassName: edge
  tls: [{hosts: [shop.example.com], secretName: web-tls}]
  rules:
  - host: shop.example.com
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge}
spec: {controller: example.com/edge}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db, namespace: shop}
spec:
  podSelector: {matchLabels: {app: db}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: 5432, endPort: 5433, protocol: TCP}]}]
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/28]}}]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {maxUnavailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
  behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: shop}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: scraper}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: web}, {apiGroup: rbac.authorization.k8s.io, kind: Group, name: front}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: scraper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scraper}
subjects: [{kind: ServiceAccount, name: web, namespace: shop}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: files}
provisioner: example.com/files
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
parameters: {tier: fast}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: files.example.com}
spec: {attachRequired: false, fsGroupPolicy: File, volumeLifecycleModes: [Persistent]}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader, namespace: shop}
spec: {holderIdentity: a, leaseDurationSeconds: 15}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu, namespace: shop}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpus}}]}}}
---
# No server has the group example.net, so no webhook is ever called, and no policy applies.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
- name: guard.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  clientConfig: {service: {name: guard, namespace: shop, path: /check, port: 8443}}
  rules: [{apiGroups: [example.net], apiVersions: [v1], operations: [CREATE], resources: [toys], scope: Namespaced}]
  matchConditions: [{name: named, expression: "object.metadata.name != 'a'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: filler}
webhooks:
- name: filler.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: NoneOnDryRun
  matchPolicy: Exact
  reinvocationPolicy: IfNeeded
  clientConfig: {url: "https://127.0.0.1/fill"}
  rules: [{apiGroups: [example.net], apiVersions: ["*"], operations: [UPDATE], resources: [toys/status]}]
  namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [shop]}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [example.net], apiVersions: [v1], operations: [CREATE], resources: [toys]}]
  variables: [{name: most, expression: int(params.data.most)}]
  validations: [{expression: object.spec.count <= variables.most, messageExpression: "'too many'", reason: Forbidden}]
  auditAnnotations: [{key: count, valueExpression: string(object.spec.count)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few}
spec:
  policyName: few
  validationActions: [Deny, Audit]
  paramRef: {name: limits, namespace: shop, parameterNotFoundAction: Allow}
  matchResources: {objectSelector: {matchLabels: {app: web}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: one}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [example.net], apiVersions: [v1], operations: [CREATE], resources: [toys]}]
  mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{count: 1}}"}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: one}
spec: {policyName: one, matchResources: {matchPolicy: Equivalent}}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: web}
spec:
  signerName: example.com/web
  usages: [server auth]
  expirationSeconds: 3600
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISU1IQUNBUUF3RGpFTU1Bb0dBMVVFQXd3RGQyVmlNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRApRZ0FFSnI3L1MzSWRnOTR3Umo5OFNKNFZVR2tnQ1MyU3UxWWE2Z3kzdTdHbUxzelppWWErZUhXN0RPMkdaMzZECklaTDhzb09PQkJLdWI1SjUreEZmWGdxaXZhQUFNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJQkJsb0loZm01ZHUKYzNSbDFFaDIrdURoZGY4TWhUK2hFS0g4OGxHTGZzYUlBaUVBNFBiV0ZSMkY0cjdOUHU3dGdBZnppY1E4bWoraApwOW1iWkRXbmx0RFI0Nms9Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: fast, namespace: shop}
storageClassName: fast
capacity: 1Ti
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: first}
spec: {drivers: [{name: disk.example.com, nodeID: first, allocatable: {count: 8}}]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: data}
spec: {attacher: disk.example.com, nodeName: first, source: {persistentVolumeName: data}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Note, plural: notes}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Text, type: string, jsonPath: .text}]
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations: [{rule: "self.text != 'a'", message: it is too short}]
        properties:
          text: {type: string, default: none, maxLength: 80, pattern: "^[a-z]+$"}
          tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: orders, namespace: shop, labels: {app: web}}
spec: {size: 10, overflow: Drop, topic: orders, since: "2026-01-31T12:00:00Z", ratio: 0.5, note: first}
status: {depth: 0}
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: workers}
spec: {min: 2, max: 8, idle: 30s, zone: east}
---
apiVersion: example.com/v1
kind: Proxy
metadata: {name: front, namespace: shop}
spec:
  listeners: [{name: http, port: 80}, {name: admin, port: admin}]
  hosts: [shop.example.com, www.example.com]
  weights: {blue: 9, green: 1}
  settings: {cache: {depth: 2}}
---
apiVersion: example.com/v1
kind: Backup
metadata: {name: nightly, namespace: shop}
spec: {target: {bucket: backups}, keep: [7, 28], paused: false}
---
apiVersion: example.com/v1
kind: Bundle
metadata: {name: extras, namespace: shop}
spec:
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: extra, labels: {app: web}}, data: {a: one}}
---
apiVersion: v1
kind: Node
metadata: {name: worker, labels: {node-role.kubernetes.io/infra: ""}}
spec: {unschedulable: true, taints: [{key: infra, value: reserved, effect: NoSchedule}]}
