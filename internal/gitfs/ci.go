package gitfs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A job is what a CI system says of the run. Any field may be empty.
type job struct {
	repository    string   // a URL, or owner/name
	commits       []string // what the job was started for; the first is the pushed one
	defaultBranch string

	target        string   // a pull request's branch
	targetCommits []string // they outrank the branch, which a fork has its own copy of; the likeliest first

	pushed  string // the branch of a push
	before  string // its commit before the push
	created bool   // the push made the branch
}

type variables map[string]string

func readJob(env []string) (job, error) {
	v := variables{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		v[name] = value
	}
	switch {
	case v.anySet("GITHUB_EVENT_NAME", "GITHUB_BASE_REF"):
		return readGitHub(v)
	case v.anySet("CI_DEFAULT_BRANCH", "CI_COMMIT_BRANCH", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"):
		return readGitLab(v), nil
	case v.anySet("BITBUCKET_BRANCH", "BITBUCKET_PR_DESTINATION_BRANCH"):
		return readBitbucket(v), nil
	case v.anySet("BUILD_SOURCEBRANCH", "SYSTEM_PULLREQUEST_TARGETBRANCH"):
		return readAzure(v), nil
	case v.anySet("JENKINS_URL", "JENKINS_HOME", "CHANGE_TARGET", "GIT_PREVIOUS_COMMIT", "GIT_PREVIOUS_SUCCESSFUL_COMMIT"):
		return readJenkins(v), nil
	default:
		return job{}, nil
	}
}

func (v variables) anySet(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return v[name] != "" })
}

func nonEmpty(values ...string) []string {
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// branchOf gives "" for a tag or a pull request's ref.
func branchOf(ref string) string {
	if branch, ok := strings.CutPrefix(ref, heads); ok {
		return branch
	}
	return ""
}

func isZeros(commit string) bool {
	return commit != "" && strings.Trim(commit, "0") == ""
}

func (j *job) setPush(branch, before string) {
	j.pushed, j.created = branch, isZeros(before)
	if !j.created {
		j.before = before
	}
}

type githubRepository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type githubEvent struct {
	Ref         string           `json:"ref"`
	Before      string           `json:"before"`
	Repository  githubRepository `json:"repository"`
	PullRequest struct {
		Base, Head struct {
			SHA  string           `json:"sha"`
			Repo githubRepository `json:"repo"`
		}
	} `json:"pull_request"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
}

// https://docs.github.com/en/actions/reference/workflows-and-actions/events-that-trigger-workflows
func readGitHub(v variables) (job, error) {
	var event githubEvent
	kind := v["GITHUB_EVENT_NAME"]
	data, err := os.ReadFile(v["GITHUB_EVENT_PATH"])
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil && (kind == "push" || kind == "merge_group") {
		return job{}, fmt.Errorf("cannot read the %s event for the base: %w; make GITHUB_EVENT_PATH readable, or name the base with --base", kind, err)
	}
	pull := event.PullRequest
	j := job{
		repository: v["GITHUB_REPOSITORY"], commits: nonEmpty(v["GITHUB_SHA"], pull.Head.SHA), defaultBranch: event.Repository.DefaultBranch,
		// A merge group's base_sha may be the entry before it in the queue, which is not deployed.
		target: cmp.Or(v["GITHUB_BASE_REF"], branchOf(event.MergeGroup.BaseRef)),
	}
	if pull.Head.Repo.FullName != pull.Base.Repo.FullName {
		j.targetCommits = nonEmpty(pull.Base.SHA)
		if kind == "pull_request" && v["GITHUB_SHA"] != "" {
			j.targetCommits = append([]string{v["GITHUB_SHA"] + "^"}, j.targetCommits...) // the test merge may be newer than the event
		}
	}
	if kind == "push" {
		j.setPush(branchOf(cmp.Or(event.Ref, v["GITHUB_REF"])), event.Before)
	}
	return j, nil
}

// https://docs.gitlab.com/ci/variables/predefined_variables/
func readGitLab(v variables) job {
	j := job{
		repository: v["CI_PROJECT_PATH"], commits: nonEmpty(v["CI_COMMIT_SHA"]), defaultBranch: v["CI_DEFAULT_BRANCH"],
		target: v["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"],
		// Only a pipeline for a merged result has the first, and there the second is too old.
		targetCommits: nonEmpty(cmp.Or(v["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"], v["CI_MERGE_REQUEST_DIFF_BASE_SHA"])),
	}
	// It is all zeros too where no push started the pipeline.
	if before := v["CI_COMMIT_BEFORE_SHA"]; v["CI_PIPELINE_SOURCE"] == "push" || before != "" && !isZeros(before) {
		j.setPush(v["CI_COMMIT_BRANCH"], before)
	}
	return j
}

// https://support.atlassian.com/bitbucket-cloud/docs/variables-and-secrets/
func readBitbucket(v variables) job {
	return job{
		repository: v["BITBUCKET_REPO_FULL_NAME"], commits: nonEmpty(v["BITBUCKET_COMMIT"]), pushed: v["BITBUCKET_BRANCH"],
		target: v["BITBUCKET_PR_DESTINATION_BRANCH"], targetCommits: nonEmpty(v["BITBUCKET_PR_DESTINATION_COMMIT"]),
	}
}

// https://learn.microsoft.com/en-us/azure/devops/pipelines/build/variables
func readAzure(v variables) job {
	j := job{
		repository: v["BUILD_REPOSITORY_URI"], commits: nonEmpty(v["BUILD_SOURCEVERSION"], v["SYSTEM_PULLREQUEST_SOURCECOMMITID"]),
		target: strings.TrimPrefix(v["SYSTEM_PULLREQUEST_TARGETBRANCH"], heads), // bare for a repository on GitHub
	}
	if slices.Contains([]string{"IndividualCI", "BatchedCI", ""}, v["BUILD_REASON"]) {
		j.pushed = branchOf(v["BUILD_SOURCEBRANCH"])
	}
	return j
}

// https://plugins.jenkins.io/git/#plugin-content-environment-variables, and the Branch API's own.
func readJenkins(v variables) job {
	j := job{repository: v["GIT_URL"], commits: nonEmpty(v["GIT_COMMIT"]), target: v["CHANGE_TARGET"]}
	if v["TAG_NAME"] == "" {
		j.pushed = cmp.Or(v["BRANCH_NAME"], strings.TrimPrefix(shortName(v["GIT_BRANCH"]), "origin/"))
	}
	if v["BRANCH_IS_PRIMARY"] == "true" {
		j.defaultBranch = j.pushed
	}
	// Building a commit again makes it its own predecessor, and must not turn a failure into a pass.
	for _, before := range []string{v["GIT_PREVIOUS_COMMIT"], v["GIT_PREVIOUS_SUCCESSFUL_COMMIT"]} {
		if before != v["GIT_COMMIT"] {
			j.before = cmp.Or(j.before, before)
		}
	}
	return j
}

// about returns as much of a job as speaks of this checkout. A job may clone
// another repository, or switch to another branch of its own.
func (j job) about(h *history, c clone) job {
	var known string
	for _, commit := range j.commits {
		if known == "" {
			known = h.resolve(commit)
		}
	}
	switch {
	case len(j.commits) > 0 && known == "" && !c.hasRemote(j.repository):
		return job{}
	case j.target != "", known != "" && j.pushed != "" && !c.shallow && !h.isAncestor(known, "HEAD"):
		j.pushed, j.before, j.created = "", "", false
	}
	return j
}
