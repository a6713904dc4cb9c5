package argo

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type setSpec struct {
	Generators           []generator `json:"generators"`
	Template             template    `json:"template"`
	TemplatePatch        string      `json:"templatePatch"`
	GoTemplate           bool        `json:"goTemplate"`
	GoTemplateOptions    []string    `json:"goTemplateOptions"`
	ApplyNestedSelectors bool        `json:"applyNestedSelectors"`
	SyncPolicy           struct {
		ApplicationsSync            string `json:"applicationsSync"`
		PreserveResourcesOnDeletion bool   `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
	Strategy        strategy `json:"strategy"`
	PreservedFields struct {
		Labels      []string `json:"labels"`
		Annotations []string `json:"annotations"`
	} `json:"preservedFields"`
	IgnoreApplicationDifferences []struct {
		ignoredFields
		Name string `json:"name"`
	} `json:"ignoreApplicationDifferences"`
}

type template struct {
	Metadata struct {
		marks
		Name       string   `json:"name"`
		Namespace  string   `json:"namespace"`
		Finalizers []string `json:"finalizers"`
	} `json:"metadata"`
	Spec applicationSpec `json:"spec"`
}

type strategy struct {
	Type          string `json:"type"`
	DeletionOrder string `json:"deletionOrder"`
	RollingSync   struct {
		Steps []struct {
			MatchExpressions []metav1.LabelSelectorRequirement `json:"matchExpressions"`
			MaxUpdate        intstr.IntOrString                `json:"maxUpdate"`
		} `json:"steps"`
	} `json:"rollingSync"`
}

// A generator holds pointers, so that a long list of them stays small.
type generator struct {
	Selector metav1.LabelSelector `json:"selector"`
	List     *struct {
		Elements     []json.RawMessage `json:"elements"`
		ElementsYAML string            `json:"elementsYaml"`
		Template     template          `json:"template"`
	} `json:"list"`
	Clusters *struct {
		filling
		Selector metav1.LabelSelector `json:"selector"`
		FlatList bool                 `json:"flatList"`
	} `json:"clusters"`
	Git *struct {
		polling
		RepoURL         string    `json:"repoURL"`
		Revision        string    `json:"revision"`
		Directories     []gitPath `json:"directories"`
		Files           []gitPath `json:"files"`
		PathParamPrefix string    `json:"pathParamPrefix"`
	} `json:"git"`
	Matrix *combination `json:"matrix"`
	Merge  *struct {
		combination
		MergeKeys []string `json:"mergeKeys"`
	} `json:"merge"`
	ClusterDecisionResource *struct {
		polling
		ConfigMapRef  string               `json:"configMapRef"`
		Name          string               `json:"name"`
		LabelSelector metav1.LabelSelector `json:"labelSelector"`
	} `json:"clusterDecisionResource"`
	Plugin *struct {
		polling
		ConfigMapRef struct {
			Name string `json:"name"`
		} `json:"configMapRef"`
		Input struct {
			Parameters map[string]json.RawMessage `json:"parameters"`
		} `json:"input"`
	} `json:"plugin"`
	PullRequest *pullRequests `json:"pullRequest"`
	SCMProvider *repositories `json:"scmProvider"`
}

type filling struct {
	Template template          `json:"template"`
	Values   map[string]string `json:"values"`
}

type polling struct {
	filling
	RequeueAfterSeconds int64 `json:"requeueAfterSeconds"`
}

type combination struct {
	Generators []generator `json:"generators"`
	Template   template    `json:"template"`
}

type gitPath struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// A provider holds the settings of one Git host. They change often, and are left unchecked.
type provider = map[string]json.RawMessage

type providers struct {
	polling
	Bitbucket       provider `json:"bitbucket"`
	BitbucketServer provider `json:"bitbucketServer"`
	Gitea           provider `json:"gitea"`
	GitHub          provider `json:"github"`
	GitLab          provider `json:"gitlab"`
}

type pullRequests struct {
	providers
	AzureDevOps                 provider `json:"azuredevops"`
	ContinueOnRepoNotFoundError bool     `json:"continueOnRepoNotFoundError"`
	Filters                     []struct {
		BranchMatch       string `json:"branchMatch"`
		TargetBranchMatch string `json:"targetBranchMatch"`
		TitleMatch        string `json:"titleMatch"`
	} `json:"filters"`
}

type repositories struct {
	providers
	AWSCodeCommit provider `json:"awsCodeCommit"`
	AzureDevOps   provider `json:"azureDevOps"`
	CloneProtocol string   `json:"cloneProtocol"`
	Filters       []struct {
		RepositoryMatch string   `json:"repositoryMatch"`
		BranchMatch     string   `json:"branchMatch"`
		LabelMatch      string   `json:"labelMatch"`
		PathsExist      []string `json:"pathsExist"`
		PathsDoNotExist []string `json:"pathsDoNotExist"`
	} `json:"filters"`
}
