// Package isolate keeps a library from using the process that it runs in.
//
// It replaces globals of the standard library, so it is only for a process that
// does one thing at a time: a worker, or a test.
package isolate

import (
	"log"
	"net/http"
	"os"
	"runtime"
	"strings"
)

// Run calls work, and returns the lines that it gave the standard logger.
// Meanwhile os.Stderr takes nothing, a request through the default HTTP
// transport fails with offline, and log.Fatal panics instead of exiting.
//
// Kustomize has no option for any of these. It prints deprecations to os.Stderr
// (api/internal/target/kusttarget.go, Load), downloads with a client of its own
// (api/internal/loader/fileloader.go, httpClientGetContent), and calls log.Fatal
// on bad input (kyaml/yaml/rnode.go, SetDataMap).
func Run(offline error, work func()) (logged []string) {
	stderr, logOutput, transport := os.Stderr, log.Writer(), http.DefaultTransport
	defer func() {
		os.Stderr, http.DefaultTransport = stderr, transport
		log.SetOutput(logOutput)
	}()
	var lines logLines
	os.Stderr = nil // a nil file fails each write harmlessly
	http.DefaultTransport = closedTransport{offline}
	log.SetOutput(&lines)
	work()
	return lines
}

type closedTransport struct{ err error }

func (t closedTransport) RoundTrip(*http.Request) (*http.Response, error) { return nil, t.err }

type logLines []string

// Write runs before log.Fatal exits, which is the only chance to stop it.
func (l *logLines) Write(line []byte) (int, error) {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "log.Fatal") {
			panic("fatal")
		}
	}
	*l = append(*l, string(line))
	return len(line), nil
}
