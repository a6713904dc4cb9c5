# Renders a bot's branch again, and pushes the result to it. Include it beside
# ensemblectl.gitlab-ci.yml, which it extends.
#
# Store a project access token with write_repository as RENDER_TOKEN, masked and protected,
# and protect the bots' branches so that they and that token may push. A fork's merge
# request can bring jobs of its own, and only a protected variable is kept from them.
ensemblectl-render:
  extends: .ensemblectl
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH =~ /^(renovate\/|dependabot[\/-]|flux-image-updates$)/
  interruptible: true
  script:
    # Without --prune, so that no bot removes an overlay's output.
    - env -u RENDER_TOKEN ensemblectl render
    - git add --all
    - if git diff --cached --quiet; then exit 0; fi
    - git -c user.name=ensemblectl -c user.email=render@ensemblectl.invalid commit --quiet -m "Render again"
    - |
      git -c credential.helper= -c credential.helper='!f() { echo username=ensemblectl; echo "password=$RENDER_TOKEN"; }; f' \
        push --quiet "$CI_PROJECT_URL.git" "HEAD:refs/heads/$CI_COMMIT_BRANCH"
