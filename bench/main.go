// Command bench times ensemblectl against Kustomize and Helm, piped to conftest and kubeconform.
//
// From the repository's root:
//
//	go -C bench run .
//
// It builds ensemblectl, installs the peers, writes fleets of overlays into a
// temporary directory and prints a Markdown table. It exits 1 if a row misses
// its target, and 2 if a command fails or the two sides build different objects.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
)

type options struct {
	rows        string
	runs        int
	slowRuns    int
	apps        int
	objects     int
	binary      string
	generator   string
	policy      string
	repository  string
	leaf        string
	shared      string
	peersOnPath bool
	keep        bool
}

var errMissed = errors.New("a row missed its target")

func main() {
	log.SetFlags(0)
	var opts options
	flag.StringVar(&opts.rows, "rows", "1,2,3,4,5,6,7,8", "the rows to run")
	flag.IntVar(&opts.runs, "runs", 5, "timed runs of each command")
	flag.IntVar(&opts.slowRuns, "slow-runs", 3, "at most this many runs of the slow peers")
	flag.IntVar(&opts.apps, "apps", 20, "apps in the small fleet, of 3 overlays each; the large fleet has ten times as many")
	flag.IntVar(&opts.objects, "objects", 500, "objects in the small set of plain files; the large set has ten times as many")
	flag.StringVar(&opts.binary, "binary", "", "time this ensemblectl `program` instead of building one")
	flag.StringVar(&opts.generator, "generator", "", "write the fleets with this `program`, run with the arguments DIR APPS")
	flag.StringVar(&opts.policy, "policy", "policy", "the `directory` of the peer's policy")
	flag.StringVar(&opts.repository, "repository", "", "for row 9, the absolute `path` of a Git repository that has an ensemble.yaml")
	flag.StringVar(&opts.leaf, "leaf", "", "the `directory` of an ordinary overlay in that repository")
	flag.StringVar(&opts.shared, "shared", "", "the `directory` of a widely shared base in that repository")
	flag.BoolVar(&opts.peersOnPath, "peers-on-path", false, "use the peers on PATH instead of the pinned ones")
	flag.BoolVar(&opts.keep, "keep", false, "keep the temporary directory")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, opts)
	stop()
	if err != nil {
		log.Print("bench: ", err)
		if errors.Is(err, errMissed) {
			os.Exit(1)
		}
		os.Exit(2)
	}
}

func run(ctx context.Context, opts options) (err error) {
	if min(opts.runs, opts.slowRuns, opts.apps, opts.objects) < 1 {
		return errors.New("-runs, -slow-runs, -apps and -objects must be 1 or more")
	}
	if opts.repository != "" && (opts.leaf == "" || opts.shared == "") {
		return errors.New("-repository needs -leaf and -shared")
	}
	scratch, err := os.MkdirTemp("", "ensemblectl-bench-")
	if err != nil {
		return err
	}
	if opts.keep {
		log.Print("keeping ", scratch)
	} else {
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	}

	b := &bench{options: opts, scratch: scratch}
	rows, err := selectRows(b.table(), strings.Split(opts.rows, ","))
	if err != nil {
		return err
	}
	if err := b.install(ctx); err != nil {
		return err
	}
	if err := measure(ctx, rows, opts.runs); err != nil {
		return err
	}
	table, met := format(rows)
	fmt.Print(table, "\n", b.method())
	if !met {
		return errMissed
	}
	return nil
}
