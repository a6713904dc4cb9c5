package hosts_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestGoInstallBuildsOneProgramThatRenders(t *testing.T) {
	if entries, err := os.ReadDir(bin); err != nil || len(entries) != 1 {
		t.Errorf("go install ./... built %v: %v", entries, err)
	}
	newShell(t).run(`ensemblectl render; grep -r 'kind: Deployment' rendered/apps/web`)
}

// Unlike a build in a clone, this refuses a replace line, and sees only what a module archive may hold.
func TestGoInstallFromAModuleArchive(t *testing.T) {
	s := newShell(t).with("PROXY="+t.TempDir(), "MODULES="+t.TempDir(), "GOBIN="+t.TempDir(), "MODULE=github.com/ensemblectl/ensemblectl")
	s.run(`served=$PROXY/$MODULE/@v; mkdir -p "$served"
		echo v0.0.1 > "$served/list"
		echo '{"Version": "v0.0.1"}' > "$served/v0.0.1.info"
		cp "$PROJECT/go.mod" "$served/v0.0.1.mod"
		git -C "$PROJECT" archive --prefix "$MODULE@v0.0.1/" --output "$served/v0.0.1.zip" HEAD ':!bench' ':!test/hosts'
		GOPROXY=file://$PROXY,file://$GOMODCACHE/cache/download GOSUMDB=off GOMODCACHE=$MODULES \
			go install -modcacherw -trimpath "$MODULE/cmd/ensemblectl@v0.0.1"`)
	s.run(`"$GOBIN/ensemblectl" --version`, "0.0.1")
	s.run(`rm -rf rendered; "$GOBIN/ensemblectl" render; grep -r 'kind: Deployment' rendered/apps/web`)
}

// A stand-in for the compiler, since each real target takes minutes.
func TestReleaseNamesEveryTarget(t *testing.T) {
	dist := t.TempDir()
	s := newShell(t).with("DIST=" + dist)
	s.write("stub/go", `#!/bin/sh
		[ "$1" = list ] && exec echo example.com/module
		while [ "$1" != -o ]; do shift; done
		echo "$GOOS $GOARCH" > "$2"`)
	s.run(`chmod +x stub/go; PATH=$PWD/stub:$PATH "$PROJECT/scripts/release" 1.2.3-rc.1`)

	catalog := readFile(t, dist, "plugins/ensemble.yaml")
	for _, target := range []string{"darwin_%s.tar.gz", "linux_%s.tar.gz", "windows_%s.zip"} {
		for _, arch := range []string{"amd64", "arm64"} {
			archive := "flux-ensemble_1.2.3-rc.1_" + fmt.Sprintf(target, arch)
			if want := fmt.Sprintf("/%s\n        checksum: sha256:%x\n", archive, sha256.Sum256([]byte(readFile(t, dist, archive)))); !strings.Contains(catalog, want) {
				t.Errorf("the catalog lacks %q:\n%s", want, catalog)
			}
		}
	}
	windows, err := zip.OpenReader(filepath.Join(dist, "flux-ensemble_1.2.3-rc.1_windows_arm64.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = windows.Close() }()
	if program, err := fs.ReadFile(windows, "flux-ensemble.exe"); string(program) != "windows arm64\n" {
		t.Errorf("flux-ensemble.exe holds %q: %v", program, err)
	}
}

func TestRelease(t *testing.T) {
	dist := t.TempDir()
	s := newShell(t).with("DIST="+dist, "REPOSITORY=https://git.example.com/ours")
	s.exits(2, `"$PROJECT/scripts/release" latest`, "usage")
	s.exits(2, `"$PROJECT/scripts/release" v1.2.3 plan9/amd64`, "usage")
	s.run(`"$PROJECT/scripts/release" v1.2.3 ` + runtime.GOOS + "/" + runtime.GOARCH)
	s.exits(2, `"$PROJECT/scripts/release" v1.2.4`, "is not empty")

	checksums := map[string]string{}
	for _, name := range []string{"ensemblectl", "flux-ensemble"} {
		archive := fmt.Sprintf("%s_1.2.3_%s_%s.tar.gz", name, runtime.GOOS, runtime.GOARCH)
		checksums[archive] = fmt.Sprintf("%x", sha256.Sum256([]byte(readFile(t, dist, archive))))
		if got, want := readFile(t, dist, name+"_1.2.3_checksums.txt"), checksums[archive]+"  "+archive+"\n"; got != want {
			t.Errorf("checksums: %q, want %q", got, want)
		}
		s.run(`rm -rf rendered; tar -xzf "$DIST/`+archive+`" -C ..; ../`+name+` --version`, "1.2.3")
		s.run(`../` + name + ` render; ensemblectl render --check`)
	}

	catalog := parse[struct {
		APIVersion, Kind, Name, Bin string
		Versions                    []struct {
			Version   string
			Platforms []struct{ OS, Arch, URL, Checksum string }
		}
	}](t, readFile(t, dist, "plugins/ensemble.yaml"))
	version := catalog.Versions[0]
	platform := version.Platforms[0]
	wantURL := fmt.Sprintf("https://git.example.com/ours/releases/download/v1.2.3/%s_%s_%s_%s.tar.gz", catalog.Bin, version.Version, platform.OS, platform.Arch)
	if catalog.APIVersion != "cli.fluxcd.io/v1beta1" || catalog.Kind != "Plugin" || catalog.Bin != "flux-"+catalog.Name ||
		platform.URL != wantURL || platform.Checksum != "sha256:"+checksums[path.Base(wantURL)] {
		t.Errorf("catalog entry: %+v", catalog)
	}
}
