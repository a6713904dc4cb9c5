package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/check"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	ColumnKind  string            `json:"columnKind"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID                   string    `json:"id"`
	ShortDescription     sarifText `json:"shortDescription"`
	FullDescription      sarifText `json:"fullDescription"`
	Help                 sarifText `json:"help"`
	DefaultConfiguration struct {
		Level check.Level `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           int               `json:"ruleIndex"`
	Level               check.Level       `json:"level"`
	Message             sarifText         `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
	PartialFingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
	Message sarifText `json:"message,omitzero"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

func newSARIF(r *Report, style Style) sarifLog {
	rules := slices.Concat(r.Rules, ownRules)
	prints := fingerprints{}
	run := sarifRun{ColumnKind: "unicodeCodePoints"}
	run.Results = convert(annotations(r, style), func(f Finding) sarifResult {
		index := slices.IndexFunc(rules, func(rule check.Rule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index = len(rules)
			rules = append(rules, check.Rule{ID: f.Rule, Level: f.Level})
		}
		return sarifResult{
			RuleID: f.Rule, RuleIndex: index, Level: f.Level,
			Message:          sarifMessage(strings.Join(group{f}.describe(), "\n")),
			Locations:        []sarifLocation{newSARIFLocation(spanOf(f, r.GitPrefix))},
			RelatedLocations: relatedSARIF(f, r.GitPrefix),
			// Not primaryLocationLineHash: upload-sarif computes that, and warns of any
			// other value (locationUpdateCallback in codeql-action's src/fingerprints.ts).
			PartialFingerprints: map[string]string{"ensemblectl/v1": prints.next(f)},
		}
	})
	run.Tool.Driver = sarifDriver{Name: "ensemblectl", Version: style.Version, Rules: convert(rules, newSARIFRule)}

	// The schema wants no two notifications alike, so they are one.
	covered := sarifMessage(strings.Join(slices.Concat(coverage(r), remarks(r)), "\n"))
	run.Invocations = []sarifInvocation{{ExecutionSuccessful: true, Notifications: []sarifNotification{{Level: "note", Message: covered}}}}
	return sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	}
}

// newSARIFRule leaves no text empty or over 1,024 characters, which GitHub refuses.
func newSARIFRule(rule check.Rule) sarifRule {
	text := func(choices ...string) sarifText {
		message := sarifMessage(Printable(strings.TrimSpace(cmp.Or(choices...))))
		return sarifText{clip(message.Text, 1000)}
	}
	out := sarifRule{
		ID:               rule.ID,
		ShortDescription: text(rule.Title, rule.ID),
		FullDescription:  text(rule.Description, rule.Title, rule.ID),
		Help:             text(rule.Help, rule.Description, rule.Title, rule.ID),
	}
	out.DefaultConfiguration.Level = check.Warning
	if rule.Level == check.Error {
		out.DefaultConfiguration.Level = check.Error
	}
	return out
}

func newSARIFLocation(at span) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: at.file}).String()
	location.Physical.Region = sarifRegion{at.line, at.column, at.line, at.endColumn}
	return location
}

func relatedSARIF(f Finding, gitPrefix string) []sarifLocation {
	if f.Related == nil {
		return nil
	}
	location := newSARIFLocation(spanOf(Finding{Location: f.RelatedAt}, gitPrefix))
	location.Message = sarifMessage(visible(f.relatedText()))
	return []sarifLocation{location}
}

// Even in a plain message, "{0}" is a placeholder and "[text](target)" a link.
var sarifMarkup = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifMessage(text string) sarifText {
	return sarifText{sarifMarkup.Replace(text)}
}
