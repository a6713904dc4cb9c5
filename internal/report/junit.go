package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/check"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    check.Level `xml:"type,attr"`
	Message string      `xml:"message,attr"`
	Text    string      `xml:",chardata"`
}

// writeJUnit prints a test case for each finding, which fails if the finding fails the run.
func writeJUnit(w io.Writer, r *Report, style Style) error {
	suite := junitSuite{Name: "ensemblectl"}
	seen := map[[2]string]int{}
	for _, f := range annotations(r, style) {
		at := spanOf(f, r.GitPrefix)
		test := junitCase{Class: visible(f.Rule), Name: visible(cmp.Or(strings.Join(group{f}.places(), ", "), at.file)), File: visible(at.file)}
		// Hosts show only one of the cases that share a name.
		key := [2]string{test.Class, test.Name}
		if seen[key]++; seen[key] > 1 {
			test.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		text := strings.Join(append(group{f}.describe(), fmt.Sprintf("at: %s:%d:%d", test.File, at.line, at.column)), "\n")
		if r.Strict || f.Level == check.Error {
			test.Failure = &junitFailure{Type: f.Level, Message: visible(f.Message), Text: text}
			suite.Failures++
		} else {
			test.Output = "warning: " + text
		}
		suite.Cases = append(suite.Cases, test)
	}
	// It is always there, since Jenkins fails a report that holds no test.
	summary := junitCase{Class: "ensemblectl", Name: "what was checked", Output: strings.Join(slices.Concat(remarks(r), coverage(r)), "\n")}
	suite.Cases = append(suite.Cases, summary)
	suite.Tests = len(suite.Cases)

	document, err := xml.MarshalIndent(suite, "  ", "  ")
	if err != nil {
		return err
	}
	return writeText(w, xml.Header+"<testsuites>\n"+string(document)+"\n</testsuites>\n")
}
