clusters:
  prod:
    distro: openshift
    bootstrap: [cluster]
    context: [context.yaml]
