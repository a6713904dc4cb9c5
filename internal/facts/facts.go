// Package facts knows what is true of a cluster outside Git: what ensemble.yaml
// declares, and what a snapshot or a kubectl dump saved.
//
// It owns the snapshot's format and the list of fields that may be saved. It
// opens no connection; its subpackage live does.
package facts

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// Facts are one cluster's declared facts, and its snapshot, not yet decoded.
type Facts struct {
	declared inventory.Cluster
	file     string // empty if the cluster has no snapshot
	content  []byte
}

// Load reads a cluster's snapshot, if it declares one.
func Load(files fs.FS, cluster config.Cluster) (Facts, error) {
	f := Facts{declared: cluster.Cluster, file: cluster.Snapshot.Path}
	if f.file == "" {
		return f, nil
	}
	var err error
	if f.content, err = fs.ReadFile(files, f.file); errors.Is(err, fs.ErrNotExist) {
		err = config.Errorf(cluster.Snapshot.Line, "the snapshot %s does not exist; run `ensemblectl snapshot --cluster %s` and add the file to Git, or remove this key",
			f.file, cluster.Name)
	}
	return f, err
}

// Digest changes with anything that [Facts.AddTo] would give the rules.
func (f Facts) Digest() string {
	declared, _ := json.Marshal(f.declared) // it holds only text, numbers and booleans
	return fmt.Sprintf("%x %t %x", sha256.Sum256(declared), f.file != "", sha256.Sum256(f.content))
}

// AddTo decodes the snapshot, and sets an input's cluster and snapshot. A
// declared fact outranks a saved one, so that a change to the cluster can be tried first.
func (f Facts) AddTo(in *inventory.Input) error {
	in.Cluster = f.declared
	if f.file == "" {
		return nil
	}
	saved, err := Parse(f.file, f.content)
	if err != nil {
		return err
	}
	in.Snapshot = saved.forRules()
	nodes, zones := countNodes(saved.Objects, f.declared.Distro)
	if in.Cluster.Version == "" {
		in.Cluster.Version = saved.Version
	}
	if in.Cluster.Nodes == 0 {
		in.Cluster.Nodes = nodes
	}
	if len(in.Cluster.ComputeZones) == 0 {
		in.Cluster.ComputeZones = zones
	}
	return nil
}
