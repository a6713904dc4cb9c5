# Include from .gitlab-ci.yml. List your clusters in the matrix, and set the variable
# ENSEMBLECTL_IMAGE to an image built from integrations/argocd/Dockerfile.
.ensemblectl:
  stage: test
  image:
    name: $ENSEMBLECTL_IMAGE
    entrypoint: [""]
  variables:
    GIT_DEPTH: "0" # the baseline is the merge base with the target branch
    # The runner clones as root, and the image runs as another user.
    GIT_CONFIG_COUNT: "1"
    GIT_CONFIG_KEY_0: safe.directory
    GIT_CONFIG_VALUE_0: $CI_PROJECT_DIR
  before_script:
    # The runner fetches only the pipeline's own ref for certain.
    - git fetch --quiet --no-tags origin "+refs/heads/*:refs/remotes/origin/*"
    # No branch holds what a force push replaced. If it is needed and gone, ensemblectl says so.
    - case $CI_COMMIT_BEFORE_SHA in *[1-9a-f]*) git fetch --quiet origin "$CI_COMMIT_BEFORE_SHA" || true;; esac

ensemblectl-check:
  extends: .ensemblectl
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH # add any other branch that is deployed
  parallel:
    matrix:
      - CLUSTER: [minikube, openshift, openstack]
  script:
    - ensemblectl render --check --cluster "$CLUSTER" --format gitlab > code-quality.report || [ $? -eq 1 ]
    - ensemblectl render --check --cluster "$CLUSTER"
  artifacts:
    when: always
    reports:
      codequality: code-quality.report

ensemblectl-diff:
  extends: .ensemblectl
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - ensemblectl diff --format markdown > ensemblectl-diff.md || [ $? -eq 1 ]
  artifacts:
    expose_as: Changes to clusters
    paths: [ensemblectl-diff.md]
