repository: [https://git.example.com/me/repo.git]
clusters:
  prod:
    distro: openshift
    bootstrap: [cluster]
    context: [context.yaml]
