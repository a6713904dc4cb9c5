apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: database
  namespace: orders
spec:
  interval: 1h
  chart:
    spec:
      chart: examples/fixed-uid-flux/broken/chart
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
    size: 5Gi
    podSecurityContext:
      runAsUser: 10001
      fsGroup: 10001
