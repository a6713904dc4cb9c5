# Already on the cluster.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: block
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: csi.example.com
