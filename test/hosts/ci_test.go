package hosts_test

import (
	"slices"
	"strings"
	"testing"
)

func TestWorkflowPassesActionlint(t *testing.T) {
	shell{t, project, baseEnv}.run(`actionlint integrations/github/*.yaml`)
}

// dangerousBranch returns a repository whose branch "topic" drops a claim, with
// its rendered file, in the commit before its last. "release" is its target.
func dangerousBranch(t *testing.T) shell {
	t.Helper()
	s := newShell(t)
	s.run(initGit + `git commit -qm empty --allow-empty; git switch -qc release;` + render + commitAll + `git switch -qc topic
		echo 'resources: [web.yaml]' > apps/web/kustomization.yaml; rm rendered/apps/web/*claim*;` + commitAll + `
		echo notes > README;` + commitAll + `git switch -q main`)
	return s
}

// checkout fetches as a runner does: some refs, a detached head and no origin/HEAD.
func checkout(origin shell, fetch string) shell {
	origin.Helper()
	origin.run(`git init -q ../runner; cd ../runner; git remote add origin "file://$OLDPWD"
		git fetch -q ` + fetch + `; git checkout -q --detach origin/topic`)
	return origin.in("../runner").with("CLUSTER=prod", "CI=true")
}

// forcePushed returns a runner's clone after a force push to main dropped the
// commit that added everything, and that commit.
func forcePushed(t *testing.T) (runner shell, before string) {
	t.Helper()
	origin := dangerousBranch(t)
	before = strings.TrimSpace(origin.run(`git rev-parse release`).stdout)
	origin.run(`git switch -q topic; git reset -q --soft main; git commit -qm rewritten; git branch -qf main; git branch -qD release`)
	return checkout(origin, "origin"), before
}

// workflowStep returns the script of an example workflow's step with that name.
func workflowStep(t *testing.T, name string) string {
	t.Helper()
	for _, file := range []string{"ensemblectl.yaml", "render-bots.yaml"} {
		workflow := parse[struct {
			Jobs map[string]struct{ Steps []struct{ Name, Run string } }
		}](t, readFile(t, project, "integrations/github", file))
		for _, job := range workflow.Jobs {
			for _, step := range job.Steps {
				if step.Name == name {
					return step.Run
				}
			}
		}
	}
	t.Fatalf("no step %q", name)
	return ""
}

func TestGitHubExample(t *testing.T) {
	temporary := t.TempDir()
	runner := []string{"GITHUB_ACTIONS=true", "RUNNER_TEMP=" + temporary, "GITHUB_STEP_SUMMARY=" + temporary + "/summary"}
	pull := slices.Concat(runner, []string{"GITHUB_EVENT_NAME=pull_request", "GITHUB_BASE_REF=release"})

	t.Run("pull request", func(t *testing.T) {
		s := checkout(dangerousBranch(t), "origin").with(pull...)
		s.run(workflowStep(t, "Write SARIF")+`; cat "$RUNNER_TEMP/report.sarif"`, `"ruleId": "prune-data-loss"`)
		s.exits(1, workflowStep(t, "Check"), "::error file=", "title=prune-data-loss::", "origin/release")
		s.run(workflowStep(t, "Diff")+`cat "$GITHUB_STEP_SUMMARY"`, "**removed** `PersistentVolumeClaim data`", "**error** `prune-data-loss`")
	})
	t.Run("shallow clone", func(t *testing.T) {
		s := checkout(dangerousBranch(t), "--depth 1 origin topic").with(pull...)
		s.exits(2, workflowStep(t, "Check"), "fetch")
		s.exits(1, workflowStep(t, "Write SARIF"))
		s.exits(1, workflowStep(t, "Diff"))
	})
	t.Run("push of two commits", func(t *testing.T) {
		origin := dangerousBranch(t)
		before := strings.TrimSpace(origin.run(`git merge -q topic; git rev-parse release`).stdout)
		origin.write("event.json", `{"before": "`+before+`", "ref": "refs/heads/main", "repository": {"default_branch": "main"}}`)
		s := checkout(origin, "origin").with(runner...).
			with("GITHUB_EVENT_NAME=push", "GITHUB_BASE_REF=", "GITHUB_REF=refs/heads/main", "GITHUB_REF_NAME=main", "GITHUB_EVENT_PATH="+origin.dir+"/event.json")
		s.exits(1, workflowStep(t, "Check"), "title=prune-data-loss::")
	})
	t.Run("force push", func(t *testing.T) {
		s, before := forcePushed(t)
		s.write("../event.json", `{"before": "`+before+`", "ref": "refs/heads/main", "repository": {"default_branch": "main"}}`)
		s = s.with(runner...).with("GITHUB_EVENT_NAME=push", "GITHUB_EVENT_PATH="+s.dir+"/../event.json", "BEFORE="+before)
		s.exits(2, workflowStep(t, "Check"), "git fetch origin "+before)
		s.run(workflowStep(t, "Fetch what a force push replaced"))
		s.exits(1, workflowStep(t, "Check"), "title=prune-data-loss::")
	})
	t.Run("merge queue", func(t *testing.T) {
		s := checkout(dangerousBranch(t), "origin")
		s.write("../event.json", `{"merge_group": {"base_ref": "refs/heads/release"}, "repository": {"default_branch": "main"}}`)
		s = s.with(runner...).with("GITHUB_EVENT_NAME=merge_group", "GITHUB_EVENT_PATH="+s.dir+"/../event.json")
		s.exits(1, workflowStep(t, "Check"), "title=prune-data-loss::", "origin/release")
	})
}

// gitLabJob returns all that a job of the examples runs.
func gitLabJob(t *testing.T, name string) string {
	t.Helper()
	jobs := parse[map[string]struct {
		Before []string `json:"before_script"`
		Script []string
	}](t, readFile(t, project, "integrations/gitlab/ensemblectl.gitlab-ci.yml")+readFile(t, project, "integrations/gitlab/render-bots.gitlab-ci.yml"))
	return strings.Join(slices.Concat(jobs[".ensemblectl"].Before, jobs[name].Script), "\n")
}

func TestGitLabExample(t *testing.T) {
	script := func(job string) string { return gitLabJob(t, job) }
	runner := []string{"GITLAB_CI=true", "CI_DEFAULT_BRANCH=main"}

	t.Run("merge request", func(t *testing.T) {
		s := checkout(dangerousBranch(t), "origin topic").with(runner...).
			with("CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release", "CI_COMMIT_BEFORE_SHA="+strings.Repeat("0", 40))
		s.exits(1, script("ensemblectl-check"), "error[prune-data-loss]", "origin/release")
		s.run(script("ensemblectl-diff"))
		s.run(`cat code-quality.report ensemblectl-diff.md`, `"check_name": "prune-data-loss"`, "**removed** `PersistentVolumeClaim data`")
	})
	t.Run("push of two commits", func(t *testing.T) {
		origin := dangerousBranch(t)
		before := strings.TrimSpace(origin.run(`git merge -q topic; git rev-parse release`).stdout)
		s := checkout(origin, "origin topic").with(runner...).with("CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=main", "CI_COMMIT_BEFORE_SHA="+before)
		s.exits(1, script("ensemblectl-check"), "error[prune-data-loss]")
	})
	t.Run("force push", func(t *testing.T) {
		s, before := forcePushed(t)
		s = s.with(runner...).with("CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=main", "CI_COMMIT_BEFORE_SHA="+before)
		s.exits(1, script("ensemblectl-check"), "error[prune-data-loss]")
	})
	t.Run("merge request from a fork's main", func(t *testing.T) {
		fork := dangerousBranch(t)
		base := strings.TrimSpace(fork.run(`git merge -q topic; git rev-parse release`).stdout)
		s := checkout(fork, "origin topic").with(runner...).with("CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+base)
		s.exits(1, script("ensemblectl-check"), "error[prune-data-loss]")
	})
}

// A cluster that a change drops from ensemble.yaml has no shard of its own.
func TestShardsMissNoOrphan(t *testing.T) {
	s := newShell(t)
	s.run(initGit + `cp -r apps/web lab; printf '  lab:\n    distro: kubernetes\n    overlays: [lab]\n' >> ensemble.yaml;` + render + commitAll)
	s.write("ensemble.yaml", readFile(t, "testdata/repository/ensemble.yaml"))
	s.exits(1, `rm -r lab; ensemblectl render --check --cluster prod`, "rendered/lab")
}
