port: 8080
tag: "1.0"
resources:
  requests: {cpu: 100m, memory: 128Mi}
