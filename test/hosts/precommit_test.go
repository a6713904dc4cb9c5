package hosts_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const (
	addSettings = `echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}' > apps/web/settings.yaml
		echo 'resources: [claim.yaml, web.yaml, settings.yaml]' > apps/web/kustomization.yaml;`
	render = `ensemblectl render;`
	commit = `git commit -qm change`
)

// installHook has pre-commit fetch and build one hook, as a user's first commit would.
func installHook(s shell, hook string) {
	s.Helper()
	revision := strings.TrimSpace(s.run(`git -C "$PROJECT" rev-parse HEAD`).stdout)
	s.write(".pre-commit-config.yaml", fmt.Sprintf("repos:\n  - repo: file://%s\n    rev: %s\n    hooks: [{%s}]\n", project, revision, hook))
	s.run(example(s.T, "pre-commit.md", "pre-commit install"))
}

// hooked returns a repository whose first commit is rendered, and has one hook.
func hooked(t *testing.T, hook string) shell {
	t.Helper()
	s := newShell(t)
	s.run(initGit)
	installHook(s, "id: "+hook)
	s.run(render+commitAll, "Passed")
	return s
}

// followAdvice pastes the commands that a failure printed.
func followAdvice(s shell, failure result) {
	s.Helper()
	commands := regexp.MustCompile(`(?m)^  (ensemblectl render|git add).*$`).FindAllString(failure.stdout+failure.stderr, -1)
	if len(commands) == 0 {
		s.Fatalf("no advice in:\n%s%s", failure.stdout, failure.stderr)
	}
	s.run(strings.Join(commands, "\n"))
}

func TestHookOnAFirstCommit(t *testing.T) {
	s := newShell(t)
	s.run(initGit)
	installHook(s, "id: ensemblectl-check")
	followAdvice(s, s.exits(1, commitAll, "missing  rendered/apps/web/"))
	s.run(commit, "Passed", "rendered/ is up to date")
}

func TestHooksJudgeWhatIsStaged(t *testing.T) {
	for _, hook := range []string{"ensemblectl-lint", "ensemblectl-check"} {
		t.Run(hook, func(t *testing.T) {
			s := hooked(t, hook)
			// A staged error, repaired only on disk.
			s.run(breakPod + `git add apps; git show HEAD:apps/web/web.yaml > apps/web/web.yaml`)
			s.exits(1, commit, "error[fixed-uid]", "apps/web/web.yaml:14:")
			s.exits(1, `pre-commit run --all-files`, "error[fixed-uid]") // which sets nothing aside
			// A good staged edit, and an error only on disk.
			s.run(editPod + render + `git add -A;` + breakPod)
			s.run(`pre-commit run --all-files;`+commit, "Passed")
		})
	}
}

func TestHookAdviceFitsAPartlyStagedFile(t *testing.T) {
	s := hooked(t, "ensemblectl-check")
	s.run(editPod + `git add apps; echo '      subdomain: later' >> apps/web/web.yaml;` + render)
	followAdvice(s, s.exits(1, `git add rendered;`+commit, "differs  rendered/apps/web/"))
	s.run(commit, "Passed")
	s.run(`git grep hostname HEAD -- rendered; grep later apps/web/web.yaml`)
	s.exits(1, `git grep later HEAD`)
}

func TestHooksBlockAnUntrackedSource(t *testing.T) {
	for _, hook := range []string{"ensemblectl-lint", "ensemblectl-check"} {
		s := hooked(t, hook)
		s.run(addSettings + render + `git add rendered apps/web/kustomization.yaml`)
		s.exits(1, commit, "settings.yaml", "git add")
		s.run(commitAll, "Passed")
	}
}

func TestHookBlocksAnUntrackedRenderedFile(t *testing.T) {
	s := hooked(t, "ensemblectl-check")
	s.run(addSettings + render + `git add apps`)
	followAdvice(s, s.exits(1, commit, "unstaged rendered/apps/web/"))
	s.run(commit, "Passed")
}

func TestHookOnACommitThatOnlyDeletes(t *testing.T) {
	s := hooked(t, "ensemblectl-check")
	s.exits(1, `git rm -q rendered/apps/web/*deployment*;`+commit, "rendered/ is out of date")
	s.exits(1, `git reset -q --hard; git rm -q apps/web/claim.yaml;`+commit, "claim.yaml")

	s.run(`git reset -q --hard; mkdir apps/old; echo 'configMapGenerator: [{name: old}]' > apps/old/kustomization.yaml;` + render + commitAll)
	followAdvice(s, s.exits(1, `git rm -qr apps/old;`+commit, "orphaned rendered/apps/old/", "--prune"))
	s.run(commit, "Passed")
}

func TestHookOnCommitAll(t *testing.T) {
	s := hooked(t, "ensemblectl-check")
	s.exits(1, editPod+commit+` -a`, "rendered/ is out of date")
	s.run(render+commit+` -a`, "Passed")
	s.exits(1, breakPod+commit+` -a`, "error[fixed-uid]")
}

func TestHookOnCommitOfAPath(t *testing.T) {
	s := hooked(t, "ensemblectl-check")
	s.exits(1, editPod+render+`git add -A;`+commit+` apps`, "rendered/ is out of date")
	s.run(commit+` apps rendered`, "Passed")
	s.run(breakPod+`echo notes > README; git add -A;`+commit+` README`, "Passed")
}

func TestHookInALinkedWorktree(t *testing.T) {
	first := hooked(t, "ensemblectl-check")
	first.run(`git worktree add -q ../linked;` + breakPod + `git add -A`)
	s := first.in("../linked")
	followAdvice(s, s.exits(1, editPod+commitAll, "rendered/ is out of date"))
	s.run(commit, "Passed")
	s.exits(1, breakPod+commit+` -a`, "error[fixed-uid]")
}

func TestHookWithARootBelowTheTop(t *testing.T) {
	top := newShell(t)
	top.run(`mkdir 'my deploy'; mv apps ensemble.yaml 'my deploy';` + initGit)
	installHook(top, "id: ensemblectl-check, args: [-C, my deploy]")
	followAdvice(top, top.exits(1, commitAll, "missing  my deploy/rendered/apps/web/"))
	top.run(commit, "Passed")

	top.run(`git worktree add -q ../linked`)
	for _, s := range []shell{top.in("my deploy"), top.in("../linked/my deploy")} {
		s.run(editPod+render+commit+` -a`, "Passed")
		s.exits(1, breakPod+commit+` -a`, "--> my deploy/apps/web/web.yaml:")
	}
}

func TestHookOnAMerge(t *testing.T) {
	s := hooked(t, "ensemblectl-lint, language: system")
	s.run(`git switch -qc topic;` + breakPod + commit + ` -a --no-verify; git switch -q main`)
	s.exits(1, `git merge --no-ff --no-edit topic`, "error[fixed-uid]")
}

func TestPrintedWaiverLetsAChangeThrough(t *testing.T) {
	s := hooked(t, "ensemblectl-check")
	failure := s.exits(1, `echo 'resources: [web.yaml]' > apps/web/kustomization.yaml;`+commitAll, "error[prune-data-loss]")
	stanza := regexp.MustCompile(`(?m)^waivers:\n( .*\n)+`).FindString(failure.stderr)
	stanza = strings.Replace(stanza, "<why this is safe>", "the claim holds only a cache", 1)
	s.write("ensemble.yaml", readFile(t, s.dir, "ensemble.yaml")+stanza)
	s.run(render+commitAll, "waived[prune-data-loss]")
}

func TestPlainGitHookFromTheManual(t *testing.T) {
	s := newShell(t)
	s.run(initGit)
	s.run(example(t, "pre-commit.md", "hooks/pre-commit"))
	followAdvice(s, s.exits(1, commitAll, "rendered/ is out of date"))
	s.run(breakPod + commit)
	s.exits(1, commit+` -a`, "error[fixed-uid]")
}

// example returns the first code block of a manual page that holds a text.
func example(t *testing.T, page, text string) string {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(readFile(t, project, "docs", page), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	t.Fatalf("docs/%s has no example with %q", page, text)
	return ""
}
