package hosts_test

import (
	"strings"
	"testing"
)

const botBranch = "renovate/web"

// botRunner returns a runner's clone of a bare remote, after a bot pushed an edit to its branch there.
func botRunner(t *testing.T, edit string) shell {
	t.Helper()
	s := newShell(t).with("BRANCH=" + botBranch)
	s.run(initGit + render + commitAll + `git switch -qc "$BRANCH";` + edit + commitAll + `git clone -q --bare . ../remote.git
		git init -q ../runner; cd ../runner; git remote add origin ../remote.git; git fetch -q origin; git checkout -q --detach "origin/$BRANCH"`)
	s.write("../event.json", `{"ref": "refs/heads/`+botBranch+`", "repository": {"default_branch": "main"}}`)
	return s.in("../runner")
}

func TestBotExamples(t *testing.T) {
	// A runner has no identity of its own.
	const anonymous = "unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL\n"
	for host, job := range map[string]struct {
		script string
		env    []string
	}{
		"GitHub": {workflowStep(t, "Render") + "\n" + workflowStep(t, "Push"), []string{
			"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/" + botBranch, "GITHUB_EVENT_PATH=../event.json",
		}},
		"GitLab": {gitLabJob(t, "ensemblectl-render"), []string{
			"GITLAB_CI=true", "CI_PIPELINE_SOURCE=push", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_BRANCH=" + botBranch, "CI_PROJECT_URL=../remote",
		}},
	} {
		script := anonymous + job.script
		start := func(t *testing.T, edit string) shell { return botRunner(t, edit).with("CI=true").with(job.env...) }
		expectAuthors := func(s shell, want string) {
			s.Helper()
			if got := strings.Fields(s.run(`git -C ../remote.git log --format=%an "main..$BRANCH"`).stdout); strings.Join(got, " ") != want {
				s.Fatalf("the branch has commits by %q, want %q", got, want)
			}
		}
		t.Run(host+"/renders once", func(t *testing.T) {
			s := start(t, editPod)
			s.exits(1, `ensemblectl render --check`)
			s.run(script)
			s.run(`git clone -q -b "$BRANCH" ../remote.git ../fresh; cd ../fresh; ensemblectl render --check --base origin/main`)
			s.run(script) // its own push starts it again
			expectAuthors(s, "ensemblectl test")
		})
		t.Run(host+"/pushes no error", func(t *testing.T) {
			s := start(t, breakPod)
			s.exits(1, script, "fixed-uid")
			expectAuthors(s, "test")
		})
		t.Run(host+"/deletes no data", func(t *testing.T) {
			s := start(t, `echo 'resources: [web.yaml]' > apps/web/kustomization.yaml;`+commitAll+editPod)
			s.exits(1, script, "prune-data-loss")
			expectAuthors(s, "test test")
		})
		t.Run(host+"/overwrites no newer commit", func(t *testing.T) {
			s := start(t, editPod)
			s.run(`cd ../repository; git commit -qm newer --allow-empty; git push -q ../remote.git "$BRANCH"`)
			s.exits(1, script, "rejected")
			expectAuthors(s, "test test")
		})
	}
}

// No event that a fork can cause may start the workflow, and only the last step sees the token.
func TestBotWorkflowKeepsItsTokenFromForks(t *testing.T) {
	text := readFile(t, project, "integrations/github/render-bots.yaml")
	events := parse[struct {
		On map[string]struct{ Branches []string } `json:"true"` // YAML 1.1 reads `on` as true
	}](t, text).On
	if len(events) != 1 || len(events["push"].Branches) == 0 {
		t.Errorf("it runs on %v", events)
	}
	if before, _, found := strings.Cut(text, "- name: Push"); !found || strings.Contains(before, "secrets.") {
		t.Error("a secret is in reach before the push")
	}
}
