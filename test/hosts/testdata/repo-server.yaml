# As much of argocd-repo-server as the sidecar relies on.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  selector:
    matchLabels: {app: argocd-repo-server}
  template:
    metadata:
      labels: {app: argocd-repo-server}
    spec:
      containers:
        - {name: argocd-repo-server, image: argocd}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: var-files, emptyDir: {}}
        - {name: plugins, emptyDir: {}}
