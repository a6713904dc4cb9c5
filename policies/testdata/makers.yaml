# Examples for lib/makers.data.json. Each is an object called shop/it, and all that it makes.
# After a name, = gives its keys if all are known. A # in a name stands for a number.

- {kind: /ConfigMap, has: {data: {a: x}, binaryData: {b: eA==}}, names: "/ConfigMap/shop/it=a,b"}
- {kind: /ConfigMap, has: {metadata: {annotations: {service.beta.openshift.io/inject-cabundle: "true"}}}, names: /ConfigMap/shop/it}
- {kind: /Secret, has: {data: {a: eA==}, stringData: {b: x}}, names: "/Secret/shop/it=a,b"}
- {kind: /Secret, has: {type: kubernetes.io/service-account-token}, names: /Secret/shop/it}
- {kind: /ConfigMap, has: {data: {a: x, b: null}}, names: "/ConfigMap/shop/it=a,b"}
- {kind: /Secret, has: {stringData: {a: x, b: null}}, names: "/Secret/shop/it=a,b"}
- {kind: /Secret, has: {metadata: {annotations: {secret-generator.v1.mittwald.de/type: ssh-keypair}}, data: {a: eA==}}, names: /Secret/shop/it}
- {kind: apps/StatefulSet, has: {spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}, names: /PersistentVolumeClaim/shop/data-it-#}

# Secrets that are kept elsewhere
- {kind: external-secrets.io/ExternalSecret, has: {spec: {target: {creationPolicy: Orphan}}}, names: /Secret/shop/it}
- {kind: external-secrets.io/ExternalSecret, has: {spec: {data: [{secretKey: a}]}}, names: /Secret/shop/it=a}
- {kind: external-secrets.io/ExternalSecret, has: {spec: {dataFrom: [{}], target: {name: a}}}, names: /Secret/shop/a}
- {kind: external-secrets.io/ExternalSecret, has: {spec: {data: [{secretKey: a}], target: {template: {data: {b: x}}}}}, names: /Secret/shop/it=b}
- kind: external-secrets.io/ExternalSecret
  has: {spec: {data: [{secretKey: a}], target: {template: {mergePolicy: Merge, data: {b: x}}}}}
  names: /Secret/shop/it=a,b
- {kind: external-secrets.io/ExternalSecret, has: {spec: {data: [{secretKey: a}], target: {creationPolicy: Merge}}}, names: /Secret/shop/it}
- {kind: external-secrets.io/ExternalSecret, has: {spec: {target: {creationPolicy: None}}}}
- {kind: external-secrets.io/ExternalSecret, has: {spec: {target: {manifest: {kind: ConfigMap}}}}, names: /ConfigMap/shop/it}
- {kind: external-secrets.io/ClusterExternalSecret, has: {spec: {externalSecretName: a}}, names: /Secret/*/a}
- {kind: bitnami.com/SealedSecret, has: {spec: {encryptedData: {a: x}, template: {data: {b: x}}}}, names: "/Secret/shop/it=a,b"}
- kind: bitnami.com/SealedSecret
  has: {metadata: {annotations: {sealedsecrets.bitnami.com/patch: "true"}}, spec: {encryptedData: {a: x}}}
  names: /Secret/shop/it
- {kind: onepassword.com/OnePasswordItem, names: /Secret/shop/it}
- {kind: isindir.github.com/SopsSecret, has: {spec: {secretTemplates: [{name: a}]}}, names: /Secret/shop/a}
- {kind: secrets.hashicorp.com/VaultStaticSecret, has: {spec: {destination: {name: a}}}, names: /Secret/shop/a}
- {kind: secrets-store.csi.x-k8s.io/SecretProviderClass, has: {spec: {secretObjects: [{secretName: a}]}}, names: /Secret/shop/a}

# Certificates
- {kind: cert-manager.io/Certificate, has: {spec: {secretName: a}}, names: /Secret/shop/a}
- kind: networking.k8s.io/Ingress
  has: {metadata: {annotations: {cert-manager.io/cluster-issuer: ca}}, spec: {tls: [{secretName: a}]}}
  names: /Secret/shop/a
- {kind: networking.k8s.io/Ingress, has: {spec: {tls: [{secretName: a}]}}}
- {kind: trust.cert-manager.io/Bundle, has: {spec: {target: {configMap: {key: a}, secret: {key: a}}}}, names: /ConfigMap/*/it /Secret/*/it}
- {kind: /Service, has: {metadata: {annotations: {service.beta.openshift.io/serving-cert-secret-name: a}}}, names: /Secret/shop/a}

# Copies in other namespaces
- kind: cert-manager.io/Certificate
  has: {spec: {secretName: a, secretTemplate: {annotations: {reflector.v1.k8s.emberstack.com/reflection-auto-enabled: "true"}}}}
  names: /Secret/shop/a /Secret/*/a
- kind: /ConfigMap
  has: {metadata: {annotations: {replicator.v1.mittwald.de/replicate-to: web}}, data: {a: x}}
  names: /ConfigMap/shop/it=a /ConfigMap/*/it
- {kind: kyverno.io/ClusterPolicy, has: {spec: {rules: [{generate: {kind: Secret, name: a, namespace: "{{request.object.metadata.name}}"}}]}}, names: /Secret/*/a}

# Namespaces, sources and roles
- {kind: argoproj.io/Application, has: {spec: {destination: {namespace: a}, syncPolicy: {syncOptions: [CreateNamespace=true]}}}, names: /Namespace//a}
- {kind: argoproj.io/Application, has: {spec: {destination: {namespace: a}}}}
- {kind: helm.toolkit.fluxcd.io/HelmRelease, has: {spec: {targetNamespace: a, install: {createNamespace: true}}}, names: /Namespace//a}
- {kind: project.openshift.io/Project, names: /Namespace//it}
- {kind: source.extensions.fluxcd.io/ArtifactGenerator, has: {spec: {artifacts: [{name: a}]}}, names: source.toolkit.fluxcd.io/ExternalArtifact/shop/a}
- {kind: authorization.openshift.io/Role, names: rbac.authorization.k8s.io/Role/shop/it}
- {kind: authorization.openshift.io/ClusterRole, names: rbac.authorization.k8s.io/ClusterRole//it}

# Operators
- {kind: networking.istio.io/ServiceEntry, has: {spec: {hosts: [a.db.svc.cluster.local, www.example.com]}}, names: /Service/db/a}
- {kind: serving.knative.dev/Service, names: /Service/shop/it}
- {kind: flagger.app/Canary, has: {spec: {targetRef: {name: a}}}, names: /Service/shop/a /Service/shop/a-primary /Service/shop/a-canary}
- {kind: objectbucket.io/ObjectBucketClaim, names: /Secret/shop/it /ConfigMap/shop/it}
- {kind: external-secrets.io/ExternalSecret, has: {spec: {target: {creationPolicy: CreateOrMerge}, data: [{secretKey: k}]}}, names: /Secret/shop/it}
- {kind: postgresql.cnpg.io/Pooler, names: /Service/shop/it}
- kind: postgresql.cnpg.io/Cluster
  names: /Secret/shop/it-app /Secret/shop/it-superuser /Secret/shop/it-ca /Secret/shop/it-server /Secret/shop/it-replication /Service/shop/it-rw /Service/shop/it-ro /Service/shop/it-r
- {kind: kafka.strimzi.io/KafkaUser, names: /Secret/shop/it}
- {kind: example.com/Database, has: {spec: {writeConnectionSecretToRef: {name: a, namespace: db}}}, names: /Secret/db/a}
