package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/shell"
)

const (
	stops   = "stops"
	ignored = "ignored"
	unrun   = ""
)

// fates lists scripts with one chown, and what becomes of its failure for a user other than root.
// The integration test holds them against a real shell.
var fates = []struct{ script, want string }{
	{`chown 1 /d`, stops},
	{`chown -f 1 /d 2>/dev/null`, stops},
	{`chown 1 /d; echo`, ignored},
	{`chown 1 /d && echo && echo`, stops},
	{`echo && chown 1 /d`, stops},
	{`chown 1 /d && echo; echo`, ignored},
	{`chown 1 /d || true`, ignored},
	{`chown 1 /d && echo || echo no`, ignored},
	{`chown 1 /d || exit 1; echo`, stops},
	{`chown 1 /d || exit; echo`, stops},
	{`chown 1 /d || exit $?; echo`, stops},
	{`chown 1 /d || exit 0; echo`, ignored},
	{`chown 1 /d || { echo no; exit 2; }; echo`, stops},
	{`chown 1 /d || (exit 2); echo`, ignored},
	{`chown 1 /d || false`, stops},
	{`die() { echo "$1"; exit 1; }; chown 1 /d || die no; echo`, stops},
	{`chown 1 /d; exit`, stops},
	{`chown 1 /d; exit 0`, ignored},
	{`chown 1 /d; rc=$?; echo; exit $rc`, stops},
	{`chown 1 /d; if [ $? -ne 0 ]; then exit 1; fi; echo`, stops},
	{`chown 1 /d; [ $? -eq 0 ] || exit 1; echo`, stops},
	{`chown 1 /d; if (( $? != 0 )); then echo; fi`, ignored},
	{`set -e; chown 1 /d; echo`, stops},
	{`set -o errexit; chown 1 /d; echo`, stops},
	{`set -euo pipefail; chown 1 /d; echo`, stops},
	{`set -e; set +e; chown 1 /d; echo`, ignored},
	{`chown 1 /d; set -e; echo`, ignored},
	{`(set -e); chown 1 /d; echo`, ignored},
	{`set -e; chown 1 /d && echo; echo`, ignored},
	{`set -e; echo && chown 1 /d; echo`, stops},
	{`set -e; chown 1 /d || :; echo`, ignored},
	{`set -e; chown 1 /d || false; echo`, stops},
	{`set -e; { chown 1 /d && echo; }; echo`, ignored},
	{`set -e; (chown 1 /d && echo); echo`, stops},
	{`set -e; (chown 1 /d; echo) || true`, ignored},
	{`set -e; ! chown 1 /d; echo`, ignored},
	{`set -e; chown 1 /d & echo`, ignored},
	{`set -e; out=$(chown 1 /d); echo`, stops},
	{`set -e; echo "$(chown 1 /d)"`, ignored},
	{`set -e; sh -c 'chown 1 /d; echo'; echo`, ignored},
	{`set -e; sh -c 'chown 1 /d'; echo`, stops},
	{"sh -e <<EOF\nchown 1 /d\necho\nEOF", stops},
	{"sh <<'EOF'\nchown 1 /d\nEOF", stops},
	{`sh <<< 'chown 1 /d'`, stops},
	{`chown 1 /d | cat`, ignored},
	{`set -o pipefail; chown 1 /d | cat`, stops},
	{`echo /d | xargs -n 1 chown 1`, stops},
	{`find . -maxdepth 0 -exec chown 1 {} \;`, ignored},
	{`find . -maxdepth 0 -exec chown 1 {} +`, stops},
	{`exec chown 1 /d; echo`, stops},
	{`env -u X A=b timeout -s KILL 5 nice -n 1 chown 1 /d`, stops},
	{`eval "chown 1 /d"`, stops},
	{`tool="chown -R"; $tool 1 /d`, stops},
	{`run() { "$@"; }; run chown 1 /d`, stops},
	{`set -- chown 1 /d; exec "$@"`, stops},
	{`if chown 1 /d; then echo; fi`, ignored},
	{`if chown 1 /d; then echo; else exit 1; fi; echo`, stops},
	{`if ! chown 1 /d; then exit 1; fi; echo`, stops},
	{`if [ -d . ]; then chown 1 /d; fi`, stops},
	{`if [ -f /none ]; then echo; elif true; then chown 1 /d; fi; echo`, ignored},
	{`for d in /d; do chown 1 $d; done`, stops},
	{`set -e; while true; do chown 1 /d; break; done; echo`, stops},
	{`case a/b in x) echo;; a*) chown 1 /d;; esac`, stops},
	{`f() { chown 1 /d; }; f`, stops},
	{`f() { chown 1 /d; }; f; echo`, ignored},
	{`set -e; f() { chown 1 /d; echo; }; f; echo`, stops},
	{`set -e; f() { chown 1 /d; echo; }; f || true`, ignored},
	{`set -e; f() { chown 1 /d || return 1; echo; }; f; echo`, stops},
	{`f() { chown 1 /d; }; echo`, unrun},
	{`# chown 1 /d`, unrun},
	{`echo chown 1 /d`, unrun},
	{"cat <<EOF\nchown 1 /d\nEOF", unrun},
	{`command -v chown`, unrun},
	{`exit 0; chown 1 /d`, unrun},
	{`exec echo; chown 1 /d`, unrun},
	{`FIX=no; if [ "$FIX" = yes ]; then chown 1 /d; fi`, unrun},
	{`if [[ "${FIX:-no}" == y* ]]; then chown 1 /d; fi`, unrun},
	{`FIX=yes; if [ -f /none ]; then FIX=no; fi; if [ $FIX = yes ]; then chown 1 /d; fi`, stops},
	{`if [ "$(id -u)" = 0 ]; then chown 1 /d; fi`, unrun},
	{"if [ `id -u` -eq 0 -a -d . ]; then chown 1 /d; fi", unrun},
	{`if [[ -d . && $(whoami) == root ]]; then chown 1 /d; fi`, unrun},
	{`if (( $(id -u) == 0 )); then chown 1 /d; fi`, unrun},
	{`if [ "x$(id -u)" = x0 ]; then chown 1 /d; fi`, unrun},
	{`if id -u | grep -qx 0; then chown 1 /d; fi`, unrun},
	{`[ "$(id -u)" != 0 ] || chown 1 /d`, unrun},
	{`[ -d . ] && [ "$(id -u)" = 0 ] && chown 1 /d; echo`, unrun},
	{`me=$(id -u); test "$me" -gt 0 && exit 0; chown 1 /d`, unrun},
	{`case $(id -u) in 0) chown 1 /d;; esac`, unrun},
	{`is_root() { [ "$(id -u)" = 0 ]; }; if is_root; then chown 1 /d; fi`, unrun},
	{`fix=false; if id -u | grep -qx 0; then fix=true; fi; if $fix; then chown 1 /d; fi`, unrun},
	{`if [ "$(id -u)" = 0 ]; then echo; else chown 1 /d; fi`, stops},
	{`if [ "$(id -u)" = 0 ]; then echo; fi; chown 1 /d`, stops},
	{`id -u; chown 1 /d`, stops},
}

func inline(script string) shell.Process { return shell.Process{Argv: []string{"sh", "-c", script}} }

func fate(facts shell.Facts) string {
	var all []string
	for _, change := range facts.Changes {
		all = append(all, map[bool]string{true: stops, false: ignored}[change.Stops])
	}
	return strings.Join(all, " ")
}

func TestFateOfAFailure(t *testing.T) {
	for _, test := range fates {
		if facts := shell.Analyze(inline(test.script)); fate(facts) != test.want || facts.Incomplete {
			t.Errorf("%s: got %q (incomplete: %t), want %q", test.script, fate(facts), facts.Incomplete, test.want)
		}
	}
}

func TestRootPassesTheTestOfItsUID(t *testing.T) {
	p := inline(`if [ "$EUID" -eq 0 ]; then chown 1 /d; else chown 2 /d; fi`)
	p.Root = true
	if got := shell.Analyze(p).Changes; len(got) != 1 || got[0].Owner != "1" {
		t.Errorf("got %+v, want only the first chown", got)
	}
}

func TestOwners(t *testing.T) {
	for script, want := range map[string]string{
		`chown -R 1000:2000 /a /b/`:          "number 1000, number 2000, [/a /b]",
		`chown 1000.2000 /a`:                 "number 1000, number 2000, [/a]",
		`chown postgres: /a`:                 "name postgres, unchanged , [/a]",
		`chown :0 "$DIR"`:                    "unchanged , number 0, []",
		`cd /a; chgrp -R -- staff .`:         "unchanged , name staff, [/a]",
		`chown "$(id -u):$(id -g)" /a`:       "own $(id -u), own $(id -g), [/a]",
		`chown $(id -u redis) /a`:            "name redis, unchanged , [/a]",
		`chown "$USER_ID:${GROUP_ID:-7}" /a`: "variable $VARIABLE, number 7, [/a]",
		`chown $(stat -c %u /b) /a`:          "computed $(...), unchanged , [/a]",
		`chown '${FLUX}' /a`:                 "computed ${FLUX}, unchanged , [/a]",
		`chown --reference=/b /a`:            "computed $(...), unchanged , []",
		`install -d -m 0700 -o 5 -g6 /a`:     "number 5, number 6, [/a]",
		`install --owner=app /b /a`:          "name app, unchanged , []",
		`install -m 0755 /b /a`:              "",
		`pip install -o 5 x`:                 "",
		`chown --help`:                       "",
	} {
		got := ""
		for _, c := range shell.Analyze(inline(script)).Changes {
			got += fmt.Sprintf("%s %s, %s %s, %v", c.User.Kind, c.User.Text, c.Group.Kind, c.Group.Text, c.Paths)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestStart(t *testing.T) {
	files := map[string]string{
		"/s/strict.sh":        "#!/bin/sh -e\nchown 1 /d\necho\n",
		"/s/env.sh":           "#!/usr/bin/env bash\n\nchown \"$1\" /d\n",
		"/s/lib.sh":           "fix() {\n  chown 3 /d\n}\n",
		"/s/main.sh":          ". \"$(dirname \"$0\")/lib.sh\"\nfix\n",
		"/s/nested.sh":        "\n\nsh -c 'chown 4 /d'\n",
		"/s/tool.py":          "#!/usr/bin/python\nchown = 1\n",
		"/usr/local/bin/prep": "chown 5 /d\n",
	}
	env := []shell.Variable{{Name: "U", Value: "7"}, {Name: "OWNER", Value: "$(U):$(U)"}, {Name: "HIDDEN", Unknown: true}}
	for argv, want := range map[string][]string{
		"/bin/chown|-R|$(OWNER)|/d":                {"7:7 stops :0"},
		"chown|$(HIDDEN)|/d":                       {"$VARIABLE stops :0"},
		"bash|-ec|chown $OWNER /d; echo":           {"7:7 stops :1"},
		"bash|-o|errexit|-c|--|chown 1 /d; echo":   {"1 stops :1"},
		"sh|-c|chown $$U /d":                       {"7 stops :1"},
		"sh|-c|chown $1 /d|sh|8":                   {"8 stops :1"},
		"sh|-c|chown|1|/d":                         nil,
		"tini|--|/s/strict.sh":                     {"1 stops /s/strict.sh:2"},
		"sh|/s/strict.sh":                          {"1 ignored /s/strict.sh:2"},
		"./env.sh|9":                               {"9 stops /s/env.sh:3"},
		"bash|main.sh":                             {"3 stops /s/lib.sh:2"},
		"sh|lib.sh":                                nil,
		"sh|nested.sh":                             {"4 stops /s/nested.sh:3"},
		"/s/tool.py":                               nil,
		"prep":                                     {"5 stops /usr/local/bin/prep:1"},
		"sh|-c|cat /s/strict.sh":                   nil,
		"sh|-c|cp strict.sh /t && /t/strict.sh":    {"1 stops /t/strict.sh:2"},
		"sh|-c|for f in /s/st*.sh; do $f; done; :": {"1 ignored /s/strict.sh:2"},
	} {
		var got []string
		facts := shell.Analyze(shell.Process{Argv: strings.Split(argv, "|"), Expand: true, Env: env, Dir: "/s", Files: files})
		for _, c := range facts.Changes {
			got = append(got, fmt.Sprintf("%s %s %s:%d", c.Owner, fate(shell.Facts{Changes: []shell.Change{c}}), c.Script, c.Line))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", argv, diff)
		}
	}
}

func TestWhatCannotBeFollowedIsIncomplete(t *testing.T) {
	for name, script := range map[string]string{
		"broken":     "if chown 1 /d",
		"recursive":  "f() { f; f; }; f",
		"self-eval":  `x='eval "$x"'; eval "$x"`,
		"doubling":   "x=ab; " + strings.Repeat(`set -- "$@" "$@" $x; `, 64),
		"oversized":  strings.Repeat("echo\n", 60_000),
		"deep":       strings.Repeat("( ", 1000) + "chown 1 /d" + strings.Repeat(" )", 1000),
		"many calls": "a() { :; }; b() { a;a;a;a;a;a;a;a; }; c() { b;b;b;b;b;b;b;b; }; d() { c;c;c;c;c;c;c;c; };" + strings.Repeat("d;", 500),
	} {
		if !shell.Analyze(inline(script)).Incomplete {
			t.Errorf("%s: the result passes for complete", name)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, test := range fates {
		f.Add(test.script, "#!/bin/sh\n. /s\n")
	}
	f.Fuzz(func(t *testing.T, script, file string) {
		p := inline(script)
		p.Expand, p.Files = true, map[string]string{"/s": file}
		first := shell.Analyze(p)
		if diff := cmp.Diff(first, shell.Analyze(p)); diff != "" {
			t.Errorf("two runs differ:\n%s", diff)
		}
		for _, c := range first.Changes {
			if c.User.Kind == shell.Unchanged && c.Group.Kind == shell.Unchanged {
				t.Errorf("a change names no owner: %+v", c)
			}
		}
	})
}

func TestModesRecursionAndGuards(t *testing.T) {
	type change struct {
		Paths              []string
		Recursive, Guarded bool
	}
	one := []string{"/d"}
	for script, want := range map[string][]change{
		`chmod 770 /d /e`:                              {{Paths: []string{"/d", "/e"}}},
		`chmod -w /d`:                                  {{Paths: one}},
		`chmod --reference=/e /d`:                      {{Paths: one}},
		`cd /; chmod -fR -- g+w d/`:                    {{Paths: one, Recursive: true}},
		`chmod --help`:                                 nil,
		`chown --recursive 1 /d`:                       {{Paths: one, Recursive: true}},
		`test -w /d || chown 1 /d; chmod 1 /d`:         {{Paths: one, Guarded: true}, {Paths: one}},
		`[ -d /d ] && [[ ! -x /d ]] && chmod +x /d`:    {{Paths: one, Guarded: true}},
		`[ "$(stat -c %u /d)" = 1 ] || chown 1 /d`:     {{Paths: one, Guarded: true}},
		`if [ -d /d ]; then mkdir x && chown 1 /d; fi`: {{Paths: one}},
	} {
		var got []change
		for _, c := range shell.Analyze(inline(script)).Changes {
			got = append(got, change{c.Paths, c.Recursive, c.Guarded})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", script, diff)
		}
	}
}
