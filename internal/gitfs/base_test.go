package gitfs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

// The default branch, trunk, has gone on since feature forked from it. Each commit's subject is its name.
//
//	first (release) - fork - later (trunk)
//	                      \- work - more (feature)
const commands = `
	commit() { echo "$1" > "$1.txt"; git add -A; git commit -qm "$1"; }
	at() { git -C "$top/origin" rev-parse "$@"; }
	clone() { git clone -q "$@" "$origin" "$top/clone"; cd "$top/clone"; }
	# As a runner does: no origin/HEAD and a detached head.
	runner() { git init -q "$top/clone"; cd "$top/clone"; git remote add origin "$origin"; git fetch -q "$@"; git checkout -q --detach FETCH_HEAD; }
	whole() { runner origin "$1"; git fetch -q origin; }
	set_env() { printf '%s\n' "$@" >> "$top/env"; }
	github() { printf '{"repository":{"default_branch":"trunk"},%s}' "$2" > "$top/event"; set_env GITHUB_EVENT_NAME=$1 "GITHUB_EVENT_PATH=$top/event"; }
	push() { github push "\"ref\":\"refs/heads/$1\",\"before\":\"$2\""; }
	names() { echo "$1" > branch; }
	top=$PWD origin="file://$PWD/origin" zeros=0000000000000000000000000000000000000000 unknown=1111111111111111111111111111111111111111
`

const history = `
	git init -q -b trunk origin; cd origin
	commit first; git branch release; commit fork
	git switch -qc feature; commit work; commit more; git switch -q trunk; commit later
`

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestMain(m *testing.M) {
	for _, variable := range []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
	} {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // the names are valid
	}
	m.Run()
}

// A situation is a script that makes the directory "clone", and what should be found there.
type situation struct {
	script, rev, branch string
	// The subjects of the bases: the one reported, "+" for a former one, "?" for a
	// doubt, and "?doubt/since" for a doubt about data.
	want string
	// Part of the error. If want is set too, it holds once the error's command is run.
	stops string
}

func check(t *testing.T, situations map[string]situation) {
	t.Helper()
	template := t.TempDir()
	shell(t, template, commands+history)
	for name, s := range situations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top := t.TempDir()
			if err := os.CopyFS(top, os.DirFS(template)); err != nil {
				t.Fatal(err)
			}
			shell(t, top, commands+s.script)
			got, err := find(t, top, s)
			if s.stops != "" {
				if err == nil || !strings.Contains(err.Error(), s.stops) {
					t.Fatalf("got %q and %v, want an error with %q", got, err, s.stops)
				}
				if s.want == "" {
					return
				}
				shell(t, filepath.Join(top, "clone"), regexp.MustCompile("`(git [^`]*)`").FindStringSubmatch(err.Error())[1])
				got, err = find(t, top, s)
			}
			if err != nil || got != s.want {
				t.Errorf("got %q and %v, want %q", got, err, s.want)
			}
		})
	}
}

func find(t *testing.T, top string, s situation) (string, error) {
	t.Helper()
	dir := filepath.Join(top, "clone")
	repo := gitfs.Open(dir)
	defer repo.Close()
	env, _ := os.ReadFile(filepath.Join(top, "env")) // there is none outside CI
	bases, err := gitfs.FindBases(t.Context(), repo, gitfs.Query{
		Rev: s.rev, Branch: s.branch, Env: strings.Split(string(env), "\n"),
		File: "branch", BranchesIn: func(content []byte) []string { return []string{strings.TrimSpace(string(content))} },
	})
	if err != nil {
		return "", err
	}
	subject := func(commit string) string {
		if commit == "" {
			return "nothing"
		}
		return shell(t, dir, "git log -1 --format=%s "+commit)
	}
	got := subject(bases.Commit)
	for _, former := range bases.Former {
		got += " +" + subject(former.Commit)
	}
	for _, doubt := range bases.Doubts {
		if got += " ?" + subject(doubt.Commit); doubt.Since != "" {
			got += "/" + subject(doubt.Since)
		}
	}
	return got, nil
}

func TestBasesOfClones(t *testing.T) {
	const (
		anyAncestor = "more ?work ?fork ?first"
		// origin is a fork, and upstream the repository that it was made from.
		forked = `git clone -q --bare origin upstream; clone -b feature; git remote add upstream ../upstream; git fetch -q upstream;`
		lone   = `clone -b feature; git branch -q main origin/trunk; git remote remove origin;`
	)
	check(t, map[string]situation{
		"default branch":       {script: "clone; commit local", want: "later"},
		"unpushed branch":      {script: "clone; git switch -qc new; commit local", want: "later"},
		"pushed branch":        {script: "clone -b feature; commit local", want: "fork ?more/fork"},
		"other remote":         {script: "clone -o fleet", want: "later"},
		"configured":           {script: "clone -b feature", branch: "release", want: "first"},
		"environment branch":   {script: "clone -b feature; commit local", branch: "feature", want: "more"},
		"named":                {script: "clone -b feature", rev: "origin/release", branch: "trunk", want: "first"},
		"option as base":       {script: "clone", rev: "--all", stops: "is not in this clone"},
		"during a merge":       {script: "clone -b feature; git merge -q --no-commit --no-ff origin/trunk", branch: "trunk", want: "later"},
		"in pre-merge-commit":  {script: "clone -b feature; set_env GITHEAD_$(at trunk)=origin/trunk", branch: "trunk", want: "later"},
		"old master":           {script: "git -C origin branch master release; whole feature", want: "first ?more/first ?fork/first"},
		"HEAD is an old name":  {script: "git -C origin branch main; clone; git remote set-head origin release; git switch -qc new", want: "first ?later/first"},
		"work tree of bare":    {script: "git clone -q --bare origin bare; git -C bare worktree add -q ../clone feature", want: "fork"},
		"lone":                 {script: lone, want: "more"},
		"lone, configured":     {script: lone, branch: "main", want: "fork"},
		"lone, misspelt":       {script: lone, branch: "mian", stops: "correct `branch`"},
		"lone, merging":        {script: lone + "set_env GITHEAD_$(at trunk)=main", want: "later"},
		"lone, not yet pushed": {script: lone + "git remote add origin ../origin", want: "more"},
		"no commit":            {script: "git init -q clone", branch: "main", want: "nothing"},

		"single branch":             {script: "clone --single-branch -b feature", want: anyAncestor},
		"single branch, configured": {script: "clone --single-branch -b feature", branch: "trunk", stops: "is not in this clone", want: "fork"},
		"single branch, long":       {script: "clone --single-branch -b feature; for i in $(seq 17); do commit $i; done", stops: "`branch: main`"},
		"pull request's ref":        {script: "runner origin $(at feature)", want: anyAncestor},
		"ref as a local branch":     {script: "runner origin $(at feature); git switch -qc main", want: anyAncestor},
		"ref under the base's name": {script: "runner origin $(at feature); git switch -qc trunk", branch: "trunk", stops: "is not in this clone", want: "fork"},
		"fetched by URL":            {script: "runner $origin feature; git remote remove origin", want: anyAncestor},
		"shallow":                   {script: "clone --depth 1 -b feature", stops: "`branch: main`"},
		"shallow, by URL":           {script: "runner --depth 1 $origin feature; git remote remove origin", stops: "`branch: main`"},
		"shallow, configured":       {script: "clone --depth 1 -b feature", branch: "trunk", stops: "is not in this clone", want: "fork"},
		"shallow, unjoined":         {script: "clone --depth 1 --no-single-branch -b feature", branch: "trunk", stops: "no common commit", want: "fork"},

		"fork lags":             {script: forked + "git update-ref refs/remotes/origin/trunk origin/release", branch: "trunk", want: "fork ?first"},
		"fork holds the change": {script: forked + "git update-ref refs/remotes/origin/trunk HEAD", branch: "trunk", want: "more ?fork"},
		"remote is chosen":      {script: forked + "git update-ref refs/remotes/origin/trunk HEAD; git config checkout.defaultRemote upstream", branch: "trunk", want: "fork"},
		"another's fork":        {script: "clone -b feature; git update-ref refs/remotes/other/trunk HEAD", branch: "trunk", want: "fork ?more/fork"},
	})
}

func TestChangeCannotChooseItsBase(t *testing.T) {
	const named = "cd origin; names trunk; commit named; git branch gone; cd ..;"
	check(t, map[string]situation{
		"unedited":            {script: named + "clone; commit local", branch: "trunk", want: "named"},
		"in the work tree":    {script: named + "clone", branch: "release", want: "first +named"},
		"committed":           {script: named + "clone; git switch -qc new; names new; commit edit; commit after", branch: "new", want: "after +named"},
		"pushed":              {script: named + "clone; git switch -qc new; names new; commit edit; git push -q origin new", branch: "new", want: "edit +named"},
		"settled":             {script: named + "clone; git switch -qc new; names new; commit edit; commit after; git push -q origin new", branch: "new", want: "after"},
		"key is removed":      {script: named + "clone -b feature; names feature; commit edit; git push -q; names ''; commit removed", want: "fork +edit ?edit/fork"},
		"old branch is gone":  {script: named + "clone --single-branch -b gone; git update-ref refs/remotes/origin/release HEAD^", branch: "release", want: "later +named"},
		"pull request's wins": {script: named + "clone; set_env GITHUB_BASE_REF=trunk", branch: "release", want: "named"},
	})
}

func TestBasesInCI(t *testing.T) {
	const (
		forcePush = "before=$(at trunk); git -C origin update-ref refs/keep/1 trunk; git -C origin reset -q --hard release;"
		// The job's own remote is a fork, whose trunk is the change.
		inFork  = "whole feature; git update-ref refs/remotes/origin/trunk HEAD;"
		jenkins = "whole feature; set_env JENKINS_URL=x GIT_COMMIT=$(at feature) "
		azure   = "set_env BUILD_REASON=IndividualCI BUILD_SOURCEVERSION=$(at feature) BUILD_SOURCEBRANCH=refs/heads/feature"
		steps   = "work ?fork/work ?first/fork"
	)
	check(t, map[string]situation{
		"GitHub pull request":     {script: "whole feature; set_env GITHUB_BASE_REF=release", branch: "trunk", want: "first"},
		"GitHub unfetched target": {script: "runner --depth 1 origin feature; set_env GITHUB_BASE_REF=release", stops: "is not in this clone", want: "first"},
		"GitHub fork": {
			script: inFork + `set_env GITHUB_BASE_REF=trunk GITHUB_SHA=$unknown
				github pull_request '"pull_request":{"base":{"sha":"'$(at trunk)'","repo":{"full_name":"a/r"}},"head":{"sha":"'$(at feature)'","repo":{"full_name":"b/r"}}}'`,
			want: "fork",
		},
		"GitHub merge queue":      {script: `whole feature; github merge_group '"merge_group":{"base_ref":"refs/heads/release"}'`, want: "first"},
		"GitHub schedule":         {script: `whole trunk; github schedule '"schedule":""'`, want: "later"},
		"GitHub push":             {script: "whole trunk; push trunk $(at release)", want: "first"},
		"GitHub first push":       {script: "whole trunk; push trunk $zeros", want: "later"},
		"GitHub push elsewhere":   {script: "whole feature; push feature $(at feature^)", want: "fork ?work/fork"},
		"GitHub push, configured": {script: "whole feature; push feature $(at feature^)", branch: "feature", want: "work"},
		"GitHub new branch":       {script: "whole feature; push feature $zeros", branch: "feature", want: "fork"},
		"GitHub force push":       {script: forcePush + "whole trunk; push trunk $before", stops: "before this push", want: "later"},
		"GitHub unreadable event": {script: "whole trunk; set_env GITHUB_EVENT_NAME=push", stops: "cannot read the push event"},

		"another repository's push":    {script: "clone; push trunk $unknown; set_env GITHUB_SHA=$unknown GITHUB_REPOSITORY=acme/app", want: "later"},
		"another repository's request": {script: "clone; set_env CI_MERGE_REQUEST_TARGET_BRANCH_NAME=release CI_COMMIT_SHA=$unknown CI_PROJECT_PATH=acme/app", want: "later"},
		"same repository, moved on": {
			script: "clone --depth 1; push trunk $(at release); set_env GITHUB_SHA=$(at trunk^) GITHUB_REPOSITORY=${top##*/}/origin",
			stops:  "before this push", want: "first",
		},
		"job switched branch": {script: "whole feature; push trunk $(at release); set_env GITHUB_SHA=$(at trunk)", want: "fork"},

		"GitLab fork": {script: inFork + "set_env CI_MERGE_REQUEST_TARGET_BRANCH_NAME=trunk CI_MERGE_REQUEST_DIFF_BASE_SHA=$(at trunk^)", want: "fork"},
		"GitLab merged result": {
			script: `whole feature; git merge -q origin/trunk
				set_env CI_MERGE_REQUEST_TARGET_BRANCH_NAME=trunk CI_MERGE_REQUEST_DIFF_BASE_SHA=$(at trunk^) CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$(at trunk)`,
			want: "later",
		},
		"GitLab push":     {script: "whole trunk; set_env CI_COMMIT_BRANCH=trunk CI_DEFAULT_BRANCH=trunk CI_COMMIT_BEFORE_SHA=$(at release)", want: "first"},
		"GitLab schedule": {script: "whole feature; set_env CI_PIPELINE_SOURCE=schedule CI_COMMIT_BRANCH=feature CI_DEFAULT_BRANCH=trunk CI_COMMIT_BEFORE_SHA=$zeros", branch: "feature", want: "more"},

		"Jenkins pull request": {script: jenkins + "BRANCH_NAME=PR-1 CHANGE_TARGET=release", want: "first"},
		"Jenkins push":         {script: jenkins + "BRANCH_NAME=feature BRANCH_IS_PRIMARY=true GIT_PREVIOUS_COMMIT=$(at trunk^)", want: "fork"},
		"Jenkins rebuild":      {script: jenkins + "GIT_BRANCH=origin/feature GIT_PREVIOUS_COMMIT=$(at feature) GIT_PREVIOUS_SUCCESSFUL_COMMIT=$(at release)", branch: "feature", want: "first"},
		"Jenkins first build":  {script: jenkins + "GIT_BRANCH=origin/feature", branch: "feature", want: steps},

		"Azure pull request":   {script: "whole feature; set_env BUILD_SOURCEBRANCH=refs/pull/1/merge SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/release", want: "first"},
		"Azure push":           {script: "whole feature;" + azure, branch: "feature", want: steps},
		"Azure shallow push":   {script: "runner --depth 1 origin feature;" + azure, branch: "feature", stops: "shallow", want: steps},
		"Azure manual run":     {script: "whole feature;" + azure + " BUILD_REASON=Manual", branch: "feature", want: "more"},
		"Bitbucket request":    {script: "clone --single-branch -b feature; set_env BITBUCKET_BRANCH=feature BITBUCKET_PR_DESTINATION_BRANCH=release BITBUCKET_PR_DESTINATION_COMMIT=$(at --short=12 release)", want: "first"},
		"Bitbucket push":       {script: "clone --depth 50; set_env BITBUCKET_BRANCH=trunk BITBUCKET_COMMIT=$(at trunk)", want: "fork ?first/fork"},
		"Bitbucket, elsewhere": {script: "clone -b feature; git checkout -q --detach; set_env BITBUCKET_BRANCH=feature", want: "fork ?work/fork"},
	})
}

func TestDefaultBranch(t *testing.T) {
	for script, want := range map[string]string{
		"clone -b feature":                                            "trunk",
		"clone --single-branch -b feature":                            "",
		"git init -q -b live clone":                                   "live",
		"git -C origin branch master release; whole feature":          "",
		"clone -b feature; git branch main; git remote remove origin": "main",
	} {
		top := t.TempDir()
		shell(t, top, commands+history+"cd ..;"+script)
		if got, err := gitfs.DefaultBranch(t.Context(), gitfs.Open(filepath.Join(top, "clone"))); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", script, got, err, want)
		}
	}
}
