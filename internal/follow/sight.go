package follow

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// An index holds the objects that one pass of the walk can see.
type index struct {
	byID   map[onCluster]owner.Object
	byKind map[onCluster][]owner.Object // its IDs have only a group and a kind
	sums   sync.Map                     // of byKind's lists, once asked for
}

// An onCluster is an object's identity, by where it lands.
type onCluster struct {
	cluster string
	manifest.ID
}

// isNamesake reports whether two identities differ at most in their namespaces.
func (id onCluster) isNamesake(other onCluster) bool {
	id.Namespace = other.Namespace
	return id == other
}

func newIndex() *index {
	return &index{byID: map[onCluster]owner.Object{}, byKind: map[onCluster][]owner.Object{}}
}

func landed(object manifest.Object, namespace string) owner.Object {
	return owner.Object{Object: object, LandsIn: cmp.Or(object.Namespace, namespace)}
}

func identify(cluster string, object owner.Object) onCluster {
	id := object.ID
	id.Namespace = object.LandsIn
	return onCluster{cluster, id}
}

// add keeps the first definition of an object.
func (x *index) add(cluster string, object owner.Object) {
	id := identify(cluster, object)
	if _, defined := x.byID[id]; !defined {
		kind := onCluster{cluster, manifest.ID{Group: id.Group, Kind: id.Kind}}
		x.byID[id], x.byKind[kind] = object, append(x.byKind[kind], object)
	}
}

var seed = maphash.MakeSeed()

// answer sums up what the index holds for an object, or for a kind if the ID has no name.
func (x *index) answer(question onCluster) uint64 {
	if question.Name != "" {
		return maphash.Bytes(seed, x.byID[question].JSON)
	}
	if known, ok := x.sums.Load(question); ok {
		return known.(uint64)
	}
	var sum uint64
	for _, object := range x.byKind[question] {
		sum += maphash.Bytes(seed, object.JSON) ^ maphash.String(seed, object.LandsIn)
	}
	x.sums.Store(question, sum)
	return sum
}

// answers are what a reader was told. Its plan stands for as long as they do.
type answers map[onCluster]uint64

func (a answers) holdIn(x *index) bool {
	for question, answer := range a {
		if x.answer(question) != answer {
			return false
		}
	}
	return true
}

// A sight is one reader's view of an index. It implements [owner.Sight].
type sight struct {
	index   *index
	world   world
	cluster string
	given   answers
}

func (s sight) Get(id manifest.ID) (owner.Object, bool) {
	question := onCluster{s.cluster, id}
	s.given[question] = s.index.answer(question)
	object, ok := s.index.byID[question]
	return object, ok
}

func (s sight) List(group, kind string) []owner.Object {
	question := onCluster{s.cluster, manifest.ID{Group: group, Kind: kind}}
	s.given[question] = s.index.answer(question)
	return s.index.byKind[question]
}

func (s sight) Cluster() owner.Cluster {
	return s.world.clusters[slices.IndexFunc(s.world.clusters, func(c owner.Cluster) bool { return c.Name == s.cluster })]
}

func (s sight) Clusters() []owner.Cluster { return s.world.clusters }

func (s sight) On(cluster string) owner.Sight {
	s.cluster = cluster
	return s
}

func (s sight) Repository() owner.Repository { return s.world.repository(s.cluster) }
