# Examples for lib/references.data.json. Each is an object called shop/it, and all that it names.
# After a name, # gives a key and : a port.

- kind: /Pod
  has:
    spec:
      initContainers: [{name: a, env: [{valueFrom: {secretKeyRef: {name: a, key: k}}}, {valueFrom: {configMapKeyRef: {name: a, key: k}}}]}]
      containers: [{name: b, envFrom: [{secretRef: {name: b}}, {configMapRef: {name: b}}]}]
      volumes:
        - secret: {secretName: c, items: [{key: k}, {key: l}]}
        - configMap: {name: c}
        - projected: {sources: [{secret: {name: d}}, {configMap: {name: d}}]}
        - csi: {nodePublishSecretRef: {name: e}}
  names: >-
    /Secret/shop/a#k /Secret/shop/b /Secret/shop/c#k#l /Secret/shop/d /Secret/shop/e
    /ConfigMap/shop/a#k /ConfigMap/shop/b /ConfigMap/shop/c /ConfigMap/shop/d
- {kind: /Pod, has: {spec: {serviceAccount: a, volumes: [{cephfs: {secretRef: {name: b}}}]}}, names: /ServiceAccount/shop/a /Secret/shop/b}
- {kind: /Pod, has: {spec: {serviceAccount: old, serviceAccountName: a}}, names: /ServiceAccount/shop/a}
- kind: batch/CronJob
  has:
    spec:
      jobTemplate:
        spec:
          template:
            spec:
              serviceAccountName: a
              priorityClassName: b
              runtimeClassName: c
              imagePullSecrets: [{name: d}]
              resourceClaims: [{name: gpu, resourceClaimTemplateName: e}]
              volumes: [{persistentVolumeClaim: {claimName: f}}]
  names: >-
    /ServiceAccount/shop/a scheduling.k8s.io/PriorityClass//b node.k8s.io/RuntimeClass//c /Secret/shop/d
    resource.k8s.io/ResourceClaimTemplate/shop/e /PersistentVolumeClaim/shop/f
- {kind: apps/StatefulSet, has: {spec: {serviceName: a}}, names: /Service/shop/a}
- {kind: /PersistentVolumeClaim, has: {spec: {volumeName: a}}, names: /PersistentVolume//a}
- kind: /Secret
  has: {type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: a}}}
  names: /ServiceAccount/shop/a
- {kind: /Secret, has: {type: Opaque, metadata: {annotations: {kubernetes.io/service-account.name: a}}}}

# RBAC and admission
- kind: rbac.authorization.k8s.io/RoleBinding
  has:
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a}
    subjects: [{kind: ServiceAccount, name: b}, {kind: ServiceAccount, name: c, namespace: ci}, {kind: Group, name: d}]
  names: rbac.authorization.k8s.io/Role/shop/a /ServiceAccount/shop/b /ServiceAccount/ci/c
- kind: rbac.authorization.k8s.io/ClusterRoleBinding
  has: {roleRef: {kind: ClusterRole, name: a}}
  names: rbac.authorization.k8s.io/ClusterRole//a
- kind: admissionregistration.k8s.io/ValidatingWebhookConfiguration
  has:
    metadata: {annotations: {cert-manager.io/inject-ca-from: hooks/b}}
    webhooks: [{clientConfig: {service: {name: a, namespace: hooks, port: 9443}}}]
  names: /Service/hooks/a:9443 cert-manager.io/Certificate/hooks/b
- kind: admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding
  has: {spec: {policyName: a}}
  names: admissionregistration.k8s.io/ValidatingAdmissionPolicy//a
- {kind: apiregistration.k8s.io/APIService, has: {spec: {service: {name: a, namespace: api}}}, names: "/Service/api/a:443"}

# Routes
- kind: networking.k8s.io/Ingress
  has:
    spec:
      ingressClassName: a
      tls: [{secretName: b}]
      defaultBackend: {service: {name: c, port: {name: http}}}
      rules: [{http: {paths: [{backend: {service: {name: d, port: {number: 80}}}}]}}]
  names: networking.k8s.io/IngressClass//a /Secret/shop/b /Service/shop/c:http /Service/shop/d:80
- kind: route.openshift.io/Route
  has: {spec: {to: {kind: Service, name: a}, alternateBackends: [{name: b}], port: {targetPort: http}, tls: {externalCertificate: {name: c}}}}
  names: /Service/shop/a:http /Service/shop/b:http /Secret/shop/c
- kind: gateway.networking.k8s.io/HTTPRoute
  has:
    spec:
      parentRefs: [{name: a, namespace: edge, sectionName: https}, {group: "", kind: Service, name: mesh}]
      rules:
        - backendRefs: [{name: b, port: 80}, {group: example.com, kind: Backend, name: other}]
          filters: [{requestMirror: {backendRef: {name: c, port: 81}}}]
  names: gateway.networking.k8s.io/Gateway/edge/a:https /Service/shop/b:80 /Service/shop/c:81
- kind: gateway.networking.k8s.io/BackendTLSPolicy
  has: {spec: {targetRefs: [{group: "", kind: Service, name: a}], validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: b}]}}}
  names: /Service/shop/a /ConfigMap/shop/b
- kind: gateway.networking.k8s.io/Gateway
  has: {spec: {gatewayClassName: a, listeners: [{tls: {certificateRefs: [{name: b, namespace: certs}]}}]}}
  names: gateway.networking.k8s.io/GatewayClass//a /Secret/certs/b

# Autoscalers
- kind: autoscaling/HorizontalPodAutoscaler
  has: {spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: a}}}
  names: apps/StatefulSet/shop/a
- kind: autoscaling/HorizontalPodAutoscaler
  has: {spec: {scaleTargetRef: {apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, name: a}}}
- {kind: autoscaling.k8s.io/VerticalPodAutoscaler, has: {spec: {targetRef: {kind: DaemonSet, name: a}}}, names: apps/DaemonSet/shop/a}
- kind: keda.sh/ScaledObject
  has: {spec: {scaleTargetRef: {name: a}, triggers: [{authenticationRef: {name: b}}, {authenticationRef: {name: c, kind: ClusterTriggerAuthentication}}]}}
  names: apps/Deployment/shop/a keda.sh/TriggerAuthentication/shop/b keda.sh/ClusterTriggerAuthentication//c
- {kind: keda.sh/TriggerAuthentication, has: {spec: {secretTargetRef: [{name: a, key: k}]}}, names: /Secret/shop/a#k}

# Monitors
- kind: monitoring.coreos.com/ServiceMonitor
  has:
    spec:
      endpoints:
        - basicAuth: {password: {name: a, key: k}}
          authorization: {credentials: {name: b, key: k}}
          bearerTokenSecret: {key: ""}
          tlsConfig: {keySecret: {name: c, key: k}, ca: {configMap: {name: d, key: k}}}
  names: /Secret/shop/a#k /Secret/shop/b#k /Secret/shop/c#k /ConfigMap/shop/d#k
- kind: monitoring.coreos.com/Prometheus
  has: {spec: {secrets: [a], configMaps: [b], serviceAccountName: c, additionalScrapeConfigs: {name: d, key: k}}}
  names: /Secret/shop/a /ConfigMap/shop/b /ServiceAccount/shop/c /Secret/shop/d#k
- {kind: monitoring.coreos.com/Prometheus, has: {spec: {remoteWrite: [{basicAuth: {password: {name: a, key: k}}}]}}, names: "/Secret/shop/a#k"}

# cert-manager
- {kind: cert-manager.io/Certificate, has: {spec: {keystores: {jks: {create: true, passwordSecretRef: {name: a}}}}}, names: /Secret/shop/a}
- {kind: cert-manager.io/Issuer, has: {spec: {vault: {auth: {appRole: {secretRef: {name: a}}}}}}, names: /Secret/shop/a}
- {kind: cert-manager.io/Certificate, has: {spec: {issuerRef: {name: a}}}, names: cert-manager.io/Issuer/shop/a}
- {kind: cert-manager.io/Certificate, has: {spec: {issuerRef: {name: a, kind: ClusterIssuer}}}, names: cert-manager.io/ClusterIssuer//a}
- {kind: cert-manager.io/Certificate, has: {spec: {issuerRef: {name: a, group: example.com}}}}
- kind: networking.k8s.io/Ingress
  has: {metadata: {annotations: {cert-manager.io/cluster-issuer: a, cert-manager.io/issuer: b}}}
  names: cert-manager.io/ClusterIssuer//a cert-manager.io/Issuer/shop/b
- {kind: networking.k8s.io/Ingress, has: {metadata: {annotations: {cert-manager.io/issuer: b, cert-manager.io/issuer-kind: StepIssuer}}}}
- kind: cert-manager.io/Issuer
  has: {spec: {ca: {secretName: a}, vault: {auth: {tokenSecretRef: {name: b, key: k}}}}}
  names: /Secret/shop/a /Secret/shop/b#k
- kind: cert-manager.io/ClusterIssuer
  has: {spec: {acme: {privateKeySecretRef: {name: made}, solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: a, key: k}}}}]}}}
  names: /Secret/*/a#k

# External Secrets
- {kind: external-secrets.io/ExternalSecret, has: {spec: {target: {template: {templateFrom: [{secret: {name: a}}]}}}}, names: /Secret/shop/a}
- {kind: external-secrets.io/SecretStore, has: {spec: {provider: {azurekv: {authSecretRef: {clientId: {name: a}}}}}}, names: /Secret/shop/a}
- {kind: external-secrets.io/SecretStore, has: {spec: {provider: {vault: {caProvider: {type: Secret, name: a}}}}}, names: /Secret/shop/a}
- {kind: external-secrets.io/SecretStore, has: {spec: {provider: {vault: {caProvider: {type: ConfigMap, name: a}}}}}, names: /ConfigMap/shop/a}
- kind: external-secrets.io/ExternalSecret
  has:
    spec:
      secretStoreRef: {name: a}
      data: [{sourceRef: {storeRef: {name: b, kind: ClusterSecretStore}}}]
      dataFrom: [{sourceRef: {storeRef: {name: c}}}]
      target: {template: {templateFrom: [{configMap: {name: d, items: [{key: k}]}}]}}
  names: >-
    external-secrets.io/SecretStore/shop/a external-secrets.io/ClusterSecretStore//b
    external-secrets.io/SecretStore/shop/c /ConfigMap/shop/d#k
- kind: external-secrets.io/ClusterExternalSecret
  has: {spec: {externalSecretSpec: {secretStoreRef: {name: a}}}}
  names: external-secrets.io/SecretStore/*/a
- kind: external-secrets.io/PushSecret
  has: {spec: {secretStoreRefs: [{name: a}], selector: {secret: {name: b}}}}
  names: external-secrets.io/SecretStore/shop/a /Secret/shop/b
- kind: external-secrets.io/SecretStore
  has: {spec: {provider: {vault: {auth: {tokenSecretRef: {name: a, key: k}, kubernetes: {serviceAccountRef: {name: b}}}}}}}
  names: /Secret/shop/a#k /ServiceAccount/shop/b
- kind: external-secrets.io/ClusterSecretStore
  has: {spec: {provider: {doppler: {auth: {secretRef: {dopplerToken: {name: a, key: k, namespace: vault}}}}}}}
  names: /Secret/vault/a#k

# Istio
- kind: networking.istio.io/VirtualService
  has:
    spec:
      gateways: [a, edge/b]
      http:
        - route: [{destination: {host: c, port: {number: 80}}}, {destination: {host: www.example.com}}]
          mirror: {host: d.test.svc.cluster.local}
  names: networking.istio.io/Gateway/shop/a networking.istio.io/Gateway/edge/b /Service/shop/c:80 /Service/test/d
- {kind: networking.istio.io/DestinationRule, has: {spec: {host: a}}, names: /Service/shop/a}
- {kind: networking.istio.io/DestinationRule, has: {spec: {host: "*.shop.svc.cluster.local"}}}
- {kind: networking.istio.io/Gateway, has: {spec: {servers: [{tls: {credentialName: a}}]}}, names: /Secret/*/a}

# Flux
- kind: kustomize.toolkit.fluxcd.io/Kustomization
  has:
    spec:
      sourceRef: {kind: OCIRepository, name: a, namespace: flux}
      dependsOn: [{name: b}]
      postBuild: {substituteFrom: [{kind: Secret, name: c}]}
      decryption: {secretRef: {name: d}}
      serviceAccountName: e
      healthChecks: [{kind: Deployment, name: f, namespace: web}]
  names: >-
    source.toolkit.fluxcd.io/OCIRepository/flux/a kustomize.toolkit.fluxcd.io/Kustomization/shop/b /Secret/shop/c
    /Secret/shop/d /ServiceAccount/shop/e apps/Deployment/web/f
- kind: helm.toolkit.fluxcd.io/HelmRelease
  has:
    spec:
      chart: {spec: {sourceRef: {kind: HelmRepository, name: a}}}
      dependsOn: [{name: b, namespace: db}]
      valuesFrom: [{kind: ConfigMap, name: c}, {kind: Secret, name: d, valuesKey: k}]
      targetNamespace: e
  names: >-
    source.toolkit.fluxcd.io/HelmRepository/shop/a helm.toolkit.fluxcd.io/HelmRelease/db/b
    /ConfigMap/shop/c#values.yaml /Secret/shop/d#k /Namespace//e
- kind: helm.toolkit.fluxcd.io/HelmRelease
  has: {spec: {chartRef: {kind: HelmChart, name: a}, kubeConfig: {secretRef: {name: b}}, targetNamespace: far, serviceAccountName: far}}
  names: source.toolkit.fluxcd.io/HelmChart/shop/a /Secret/shop/b
- kind: source.toolkit.fluxcd.io/GitRepository
  has: {spec: {secretRef: {name: a}, proxySecretRef: {name: b}, verify: {secretRef: {name: c}}}}
  names: /Secret/shop/a /Secret/shop/b /Secret/shop/c
- {kind: image.toolkit.fluxcd.io/ImagePolicy, has: {spec: {imageRepositoryRef: {name: a}}}, names: image.toolkit.fluxcd.io/ImageRepository/shop/a}
- kind: image.toolkit.fluxcd.io/ImageUpdateAutomation
  has: {spec: {sourceRef: {kind: GitRepository, name: a}}}
  names: source.toolkit.fluxcd.io/GitRepository/shop/a
- {kind: notification.toolkit.fluxcd.io/Alert, has: {spec: {providerRef: {name: a}}}, names: notification.toolkit.fluxcd.io/Provider/shop/a}
- {kind: notification.toolkit.fluxcd.io/Receiver, has: {spec: {secretRef: {name: a}}}, names: /Secret/shop/a}

# Argo
- kind: argoproj.io/Application
  has: {spec: {project: a, destination: {name: in-cluster, namespace: b}}}
  names: argoproj.io/AppProject/*/a /Namespace//b
- {kind: argoproj.io/Application, has: {spec: {destination: {name: spoke, namespace: far}}}}
- {kind: argoproj.io/ApplicationSet, has: {spec: {template: {spec: {project: a}}}}, names: argoproj.io/AppProject/*/a}
- kind: apps/Deployment
  has: {spec: {template: {metadata: {annotations: {k8s.v1.cni.cncf.io/networks: net/a@eth1}}}}}
  names: k8s.cni.cncf.io/NetworkAttachmentDefinition/net/a
- {kind: apps/Deployment, has: {spec: {template: {metadata: {annotations: {k8s.v1.cni.cncf.io/networks: '[{"name": "a"}]'}}}}}}
- kind: networking.k8s.io/Ingress
  has: {metadata: {annotations: {nginx.ingress.kubernetes.io/auth-secret: a, nginx.ingress.kubernetes.io/auth-tls-secret: edge/b}}}
  names: /Secret/shop/a /Secret/edge/b
- kind: traefik.io/IngressRoute
  has:
    spec:
      tls: {secretName: a}
      routes:
        - services: [{name: b, port: http}, {name: c, kind: TraefikService}, {name: api@internal, kind: TraefikService}]
          middlewares: [{name: d, namespace: edge}, {name: e@file}]
  names: /Secret/shop/a /Service/shop/b:http traefik.io/TraefikService/shop/c traefik.io/Middleware/edge/d
- {kind: traefik.io/IngressRoute, has: {spec: {tls: {secretName: a, certResolver: acme}}}}
- kind: postgresql.cnpg.io/Cluster
  has:
    spec:
      bootstrap: {initdb: {secret: {name: a}}}
      managed: {roles: [{name: app, passwordSecret: {name: b}}]}
      backup: {barmanObjectStore: {s3Credentials: {accessKeyId: {name: c, key: k}, inheritFromIAMRole: false}}}
  names: /Secret/shop/a /Secret/shop/b /Secret/shop/c#k
- {kind: postgresql.cnpg.io/ScheduledBackup, has: {spec: {cluster: {name: a}}}, names: postgresql.cnpg.io/Cluster/shop/a}
- kind: argoproj.io/Rollout
  has: {spec: {strategy: {canary: {analysis: {templates: [{templateName: a}]}, steps: [{analysis: {templates: [{templateName: b}]}}]}}}}
  names: argoproj.io/AnalysisTemplate/shop/a argoproj.io/AnalysisTemplate/shop/b
- {kind: argoproj.io/Rollout, has: {spec: {strategy: {blueGreen: {prePromotionAnalysis: {templates: [{templateName: a, clusterScope: true}]}}}}}}
- kind: argoproj.io/Rollout
  has: {spec: {workloadRef: {kind: Deployment, name: a}, strategy: {canary: {stableService: b, canaryService: c}}}}
  names: apps/Deployment/shop/a /Service/shop/b /Service/shop/c

# OLM
- {kind: operators.coreos.com/Subscription, has: {spec: {source: a, sourceNamespace: olm}}, names: operators.coreos.com/CatalogSource/olm/a}
- kind: operators.coreos.com/Subscription
  has: {spec: {config: {envFrom: [{secretRef: {name: a}}, {configMapRef: {name: b}}], volumes: [{secret: {secretName: c}}]}}}
  names: /Secret/shop/a /ConfigMap/shop/b /Secret/shop/c
- {kind: operators.coreos.com/OperatorGroup, has: {spec: {serviceAccountName: a, targetNamespaces: [b]}}, names: /ServiceAccount/shop/a /Namespace//b}
- {kind: operators.coreos.com/CatalogSource, has: {spec: {secrets: [a]}}, names: /Secret/shop/a}
- {kind: olm.operatorframework.io/ClusterExtension, has: {spec: {namespace: ops, serviceAccount: {name: a}}}, names: /ServiceAccount/ops/a}

# OpenShift
- kind: config.openshift.io/OAuth
  has:
    spec:
      identityProviders:
        - htpasswd: {fileData: {name: a}}
        - openID: {clientSecret: {name: b}, ca: {name: c}}
        - ldap: {bindPassword: {name: d}}
      templates: {login: {name: e}}
  names: >-
    /Secret/openshift-config/a#htpasswd /Secret/openshift-config/b#clientSecret /ConfigMap/openshift-config/c#ca.crt
    /Secret/openshift-config/d#bindPassword /Secret/openshift-config/e
- kind: config.openshift.io/APIServer
  has: {spec: {servingCerts: {namedCertificates: [{servingCertificate: {name: a}}]}, clientCA: {name: b}}}
  names: /Secret/openshift-config/a /ConfigMap/openshift-config/b
- {kind: config.openshift.io/Ingress, has: {spec: {componentRoutes: [{servingCertKeyPairSecret: {name: a}}]}}, names: /Secret/openshift-config/a}
- {kind: config.openshift.io/Proxy, has: {spec: {trustedCA: {name: ""}}}}
- {kind: config.openshift.io/Image, has: {spec: {additionalTrustedCA: {name: a}}}, names: /ConfigMap/openshift-config/a}
- {kind: config.openshift.io/Project, has: {spec: {projectRequestTemplate: {name: a}}}, names: template.openshift.io/Template/openshift-config/a}
- kind: operator.openshift.io/IngressController
  has: {spec: {defaultCertificate: {name: a}, clientTLS: {clientCA: {name: b}}}}
  names: /Secret/openshift-ingress/a /ConfigMap/openshift-config/b
- kind: operator.openshift.io/Console
  has: {spec: {customization: {customLogoFile: {name: a, key: k}, logos: [{themes: [{source: {configMap: {name: b, key: k}}}]}]}}}
  names: /ConfigMap/openshift-config/a#k /ConfigMap/openshift-config/b#k
- {kind: console.openshift.io/ConsolePlugin, has: {spec: {backend: {service: {name: a, namespace: ui, port: 9443}}}}, names: "/Service/ui/a:9443"}
- kind: build.openshift.io/BuildConfig
  has:
    spec:
      source: {sourceSecret: {name: a}, secrets: [{secret: {name: b}}]}
      output: {pushSecret: {name: c}}
      strategy: {dockerStrategy: {pullSecret: {name: d}}}
  names: /Secret/shop/a /Secret/shop/b /Secret/shop/c /Secret/shop/d
- kind: policy.open-cluster-management.io/PlacementBinding
  has: {placementRef: {kind: Placement, name: a}, subjects: [{kind: Policy, name: b}]}
  names: cluster.open-cluster-management.io/Placement/shop/a policy.open-cluster-management.io/Policy/shop/b
- kind: observability.open-cluster-management.io/MultiClusterObservability
  has: {spec: {storageConfig: {metricObjectStorage: {name: a, key: k}}}}
  names: /Secret/open-cluster-management-observability/a#k

# Any other custom resource, by the shape of its fields
- kind: example.com/Widget
  has:
    spec:
      login: {credentialsSecret: {name: a, namespace: vault}, clientSecret: not-a-name, outputSecret: {name: made}}
      settings: {configMapRef: {name: b}}
      pod: {volumes: [{secret: {secretName: c}}, {persistentVolumeClaim: {claimName: d}}]}
  names: /Secret/vault/a /ConfigMap/shop/b /Secret/shop/c /PersistentVolumeClaim/shop/d
