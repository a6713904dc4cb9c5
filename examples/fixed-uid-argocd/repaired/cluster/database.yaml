apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: database
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: orders
  source:
    repoURL: https://git.example.com/me/repo.git
    path: examples/fixed-uid-argocd/repaired/chart
    helm:
      valuesObject:
        size: 5Gi
