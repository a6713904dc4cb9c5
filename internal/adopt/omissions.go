package adopt

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Reason says why a kustomization is not declared.
type Reason int

// The reasons, those that need the user first.
const (
	none Reason = iota
	noDistro
	needsRemote
	needsHelm
	broken
	unreadable
	notDeployed
	sibling
	maybeDeployed
	base
	sparePart
	component
	operatorPart
	output
	hidden
	ignored
	thirdParty
)

// String says what the directories are, and what to do about them.
func (r Reason) String() string {
	return map[Reason]string{
		noDistro:      "no distro is known. Declare these by hand, or move ensemble.yaml away and run init with --distro.",
		needsRemote:   "these fetch remote files.",
		needsHelm:     "these inflate Helm charts.",
		broken:        "these cannot be rendered.",
		unreadable:    "these directories cannot be read.",
		notDeployed:   "no Flux or Argo CD object in sight deploys these. Declare those that something else does.",
		maybeDeployed: "these are checked if the entry points turn out to deploy them.",
		sparePart:     "bases and parts that no overlay uses.",
		sibling:       "a sibling overlay builds on these. Declare those that you also deploy.",
		base:          "bases that other kustomizations use.",
		component:     "components, which are not built on their own.",
		operatorPart:  "parts of an operator that its default overlay does not use.",
		output:        "the folder for rendered output.",
		hidden:        "hidden directories.",
		ignored:       "ignored by Git.",
		thirdParty:    "vendored, or another repository.",
	}[r]
}

// An Omission is a directory that the new file does not declare.
type Omission struct {
	Dir    string
	Reason Reason
	Detail string // why it is broken
}

// omissions lists every kustomization that no cluster has, by reason. rest holds the
// roots that no controller deploys, which are left out for the given reason, if any.
func (s *survey) omissions(groups []*group, others map[string]Reason, trails []trail, rest []string, reason Reason) []Omission {
	omitted := slices.Clone(s.skipped)
	for _, dir := range rest {
		if reason != none {
			omitted = append(omitted, Omission{Dir: dir, Reason: reason})
		} else if failure, failed := s.built.failed[dir]; failed {
			omitted = append(omitted, failure)
		}
	}
	for dir, reason := range others {
		if !s.isReached(dir, trails) && !slices.ContainsFunc(groups, func(g *group) bool { return slices.Contains(g.members, dir) }) {
			omitted = append(omitted, Omission{Dir: dir, Reason: reason})
		}
	}
	slices.SortFunc(omitted, Omission.compare)
	return omitted
}

func (o Omission) compare(other Omission) int {
	return cmp.Or(cmp.Compare(o.Reason, other.Reason), cmp.Compare(o.Dir, other.Dir))
}

// omitForDistro lists a group's overlays, but for those that another cluster declares.
func (r *Result) omitForDistro(g *group, groups []*group) {
	for _, dir := range slices.Concat(g.bootstrap, g.members) {
		omission := Omission{Dir: dir, Reason: noDistro}
		declared := slices.ContainsFunc(groups, func(g *group) bool { return g.distro != "" && slices.Contains(g.members, dir) })
		if at, listed := slices.BinarySearchFunc(r.Omitted, omission, Omission.compare); !declared && !listed {
			r.Omitted = slices.Insert(r.Omitted, at, omission)
		}
	}
}

// isRefusal reports whether a build needs what ensemble.yaml does not allow.
func isRefusal(err error) bool {
	return explain("", err).Reason != broken
}

// explain says why a build failed.
func explain(dir string, err error) Omission {
	if refused, ok := errors.AsType[*fetch.NotAllowedError](err); ok && refused.Prefix != "" {
		return Omission{Dir: dir, Reason: needsRemote}
	}
	if _, ok := errors.AsType[*render.HelmNotAllowedError](err); ok {
		return Omission{Dir: dir, Reason: needsHelm}
	}
	return Omission{Dir: dir, Reason: broken, Detail: strings.TrimPrefix(err.Error(), dir+": ")}
}
