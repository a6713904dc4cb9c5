// Package server answers as kube-apiserver would, by running its code without a
// server around it. It is the only package that imports k8s.io/kubernetes.
//
// It knows nothing of admission plugins, variables or findings.
package server

import (
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// Newest is the minor of the Kubernetes that go.mod requires.
const Newest = 37

// A Kind is one version of one kind of object. Its methods take objects as
// JSON, and the server's minor. They are safe for concurrent use.
type Kind interface {
	Shape() decode.Shape
	Create(minor int, object []byte) (Answer, error)
	// Store returns the object as the server holds it once it is created and in use, in this version.
	// A custom resource is converted as it would be with no webhook.
	Store(minor int, object []byte) ([]byte, error)
	// Update takes what Store returned, and the whole object that is to replace it.
	Update(minor int, live, next []byte) (field.ErrorList, error)
}

// An Answer is what the server has against a new object. It may be shared, so it is only read.
type Answer struct {
	Misfits    field.ErrorList // unknown fields and values that do not decode; the rest was judged without them
	Invalid    field.ErrorList
	Pods       field.ErrorList // against what a valid workload's controller would make, at the workload's fields
	Duplicates field.ErrorList // only server-side apply refuses these
}

var setUp = sync.OnceFunc(func() {
	// Upstream logs to standard error where its two kinds of validation differ.
	klog.SetLogger(logr.Discard())
	// Every common distribution passes --allow-privileged.
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
})

// Upstream reads its feature gates from a global, so minors take turns.
var gates struct {
	sync.RWMutex
	current int
	byMinor map[int]featuregate.FeatureGate
}

// emulate puts a minor's default feature gates in force until release is called.
func emulate(minor int) (release func(), err error) {
	setUp()
	minor = min(minor, Newest)
	gates.RLock()
	if gates.current == minor {
		return gates.RUnlock, nil
	}
	gates.RUnlock()

	gates.Lock()
	if gates.byMinor[minor] == nil {
		gate := utilfeature.DefaultMutableFeatureGate.DeepCopy()
		if err := gate.SetEmulationVersion(version.MajorMinor(1, uint(minor))); err != nil {
			gates.Unlock()
			return nil, err
		}
		if gates.byMinor == nil {
			gates.byMinor = map[int]featuregate.FeatureGate{}
		}
		gates.byMinor[minor] = gate
	}
	utilfeature.DefaultFeatureGate, gates.current = gates.byMinor[minor], minor
	return gates.Unlock, nil
}
