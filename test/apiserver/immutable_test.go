//go:build integration

package apiserver

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

func TestImmutableFieldAgreesWithTheServer(t *testing.T) {
	files, err := filepath.Glob("testdata/updates/*.yaml")
	harness.Must(t, err)
	if len(files) == 0 {
		t.Fatal("testdata/updates holds no pairs")
	}
	u := &updater{server: startServer(t), rule: loadRule(t, "immutable-field")}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) { u.runFile(t, name, readPairFile(t, file)) })
	}
	t.Logf("the server accepted %d pairs and refused %d", u.accepted, u.refused)
}

// An updater puts each pair to the server and to the rule.
type updater struct {
	*server
	rule              rule
	serial            int
	accepted, refused int

	// of the current file
	file      pairFile
	namespace string
	context   []manifest.Object
}

func (u *updater) runFile(t *testing.T, name string, file pairFile) {
	t.Helper()
	u.file, u.namespace, u.context = file, name, nil
	for _, object := range file.Context {
		u.context = append(u.context, edited(t, object, nil, name, ""))
	}
	u.applyAll(t, namespace(t, name))
	u.applyAll(t, u.context...)
	defer u.deleteAll(t, u.context...)
	u.awaitDefaultClass(t)
	u.awaitServed(t, slices.DeleteFunc(slices.Clone(u.context), func(object manifest.Object) bool { return !inventory.IsCRD(object.ID) })...)

	for _, pair := range slices.Sorted(maps.Keys(file.Pairs)) {
		t.Run(pair, func(t *testing.T) {
			answer, findings := u.update(t, file.Pairs[pair])
			if answer.ok() {
				u.accepted++
			} else {
				u.refused++
			}
			switch {
			case answer.ok() && len(findings) > 0:
				t.Errorf("the server accepts this, but the rule says: %s", findings[0].Message)
			case !answer.ok() && !slices.ContainsFunc(findings, func(f check.Finding) bool { return f.Level == check.Error }):
				t.Errorf("the rule reports no error, but the server says: %v", answer)
			}
		})
	}
	for _, pair := range slices.Sorted(maps.Keys(file.Limits)) {
		t.Run("limit/"+pair, func(t *testing.T) {
			if answer, findings := u.update(t, file.Limits[pair]); answer.ok() || len(findings) > 0 {
				t.Errorf("this is no longer a limit: the rule has %d findings, and the server says: %v", len(findings), answer)
			}
		})
	}
}

func (u *updater) update(t *testing.T, pair [2]tree) (reply, []check.Finding) {
	t.Helper()
	u.serial++
	name := fmt.Sprintf("pair-%d", u.serial)
	before := edited(t, u.file.Object, pair[0], u.namespace, name)
	after := edited(t, u.file.Object, pair[1], u.namespace, name)
	if bytes.Equal(before.JSON, after.JSON) {
		t.Fatal("this pair changes nothing")
	}
	// The result is valid in itself, so a refusal can only be about the change.
	u.dryCreate(t, after).must(t)

	u.deploy(t, before)
	answer := u.apply(t, after)
	if !answer.ok() && answer.code != http.StatusUnprocessableEntity && answer.code != http.StatusForbidden {
		t.Fatalf("neither validation nor admission answered: %v", answer)
	}
	return answer, u.rule.findings(t, inventory.Input{
		Units: overlay(after), Previous: overlay(before), Context: u.context, Baseline: true,
	})
}

func (u *updater) deploy(t *testing.T, object manifest.Object) {
	t.Helper()
	u.applyAll(t, object)
	if u.file.Status != nil {
		status := fmt.Appendf(nil, `{apiVersion: %s, kind: %s, status: %s}`, object.APIVersion, object.Kind, u.file.Status)
		u.send(t, http.MethodPatch, u.path(t, object)+"/status?fieldManager=controller", status).must(t)
	}
	if object.Kind == "CustomResourceDefinition" {
		u.awaitEstablished(t, object)
	}
}

// awaitEstablished matters because a definition's scope and kind are free until then.
func (s *server) awaitEstablished(t *testing.T, definition manifest.Object) {
	t.Helper()
	harness.Await(t, definition.Name+" to be established", func() bool {
		return bytes.Contains(s.send(t, http.MethodGet, s.path(t, definition), nil).body, []byte("InitialNamesAccepted"))
	})
}

// awaitDefaultClass waits until admission, which reads from a cache, sees this file's classes.
func (u *updater) awaitDefaultClass(t *testing.T) {
	t.Helper()
	want := slices.ContainsFunc(u.context, func(object manifest.Object) bool {
		return bytes.Contains(object.JSON, []byte("is-default-class"))
	})
	claim := parse(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: probe, namespace: %s},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}`, u.namespace)
	harness.Await(t, "admission to see the classes", func() bool {
		return bytes.Contains(u.dryCreate(t, claim).must(t).body, []byte(`"storageClassName"`)) == want
	})
}

// The pairs are edits that somebody thought of. These are the others.
func TestImmutableFieldAgreesOnMutations(t *testing.T) {
	s, rule, invalid := startServer(t), loadRule(t, "immutable-field"), loadRule(t, "invalid-object")
	definitions, objects := s.prepareShop(t)
	s.applyAll(t, objects...)

	random := rand.New(rand.NewPCG(*seed, 1))
	var accepted, caught, missed int
	for accepted+caught+missed < *mutations/4 {
		before := objects[random.IntN(len(objects))]
		after, edit := mutate(t, random, before)
		in := inventory.Input{Units: overlay(after), Context: definitions}
		if after.Name != before.Name || len(invalid.findings(t, in)) > 0 || !s.create(t, renamed(t, after), "flux").ok() {
			continue
		}
		in.Previous, in.Baseline = overlay(before), true
		answer := s.send(t, http.MethodPatch, s.path(t, after)+applyQuery+"&dryRun=All", after.JSON)
		switch findings := rule.errors(t, in); {
		case answer.ok() && len(findings) > 0:
			accepted++
			t.Errorf("%s: the server accepts this, but the rule says: %s", edit, findings[0].Message)
		case answer.ok():
			accepted++
		case len(findings) > 0:
			caught++
		default:
			missed++
			t.Logf("missed %s: %v", edit, answer)
		}
	}
	t.Logf("the server accepted %d edits; the rule caught %d of the rest and missed %d", accepted, caught, missed)
	if caught == 0 || missed*100 > 5*(caught+missed) {
		t.Error("the rule catches less than 95% of what the server refuses")
	}
}

// renamed gives an object a name that the server does not hold.
func renamed(t *testing.T, object manifest.Object) manifest.Object {
	t.Helper()
	return edited(t, object.JSON, tree{"metadata.name": "x" + object.Name}, object.Namespace, "")
}
