package main

import (
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected files in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ensemblectl": main, "flux-ensemble": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, scripts("testdata/script"))
}

func scripts(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			for _, variable := range isolated(filepath.Join(env.WorkDir, ".tmp")) {
				name, value, _ := strings.Cut(variable, "=")
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":  exits,
			"commit": commit,
			"only":   only,
		},
	}
}

// isolated keeps the user's cache and Git settings out of a test.
func isolated(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CACHE_HOME=" + filepath.Join(home, "cache"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// exits runs a program and asserts its exact status; `! exec` would take 2 for 1.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// commit commits everything in the current directory, in a new repository if there is none.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	if ts.Exec("git", "rev-parse") != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	}
	ts.Check(ts.Exec("git", "add", "-A", "--", ".", ":!.tmp"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Change"))
}

// only asserts that a glob matches one file, or with ! none, and puts its name in $FILE.
func only(ts *testscript.TestScript, negated bool, args []string) {
	matches, err := filepath.Glob(ts.MkAbs(args[0]))
	ts.Check(err)
	switch {
	case negated && len(matches) == 0:
	case negated || len(matches) != 1:
		ts.Fatalf("%s matches %q", args[0], matches)
	default:
		ts.Setenv("FILE", matches[0])
	}
}
