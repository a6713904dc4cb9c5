image: registry.example.com/database:14
size: 1Gi
podSecurityContext:
  runAsNonRoot: true
