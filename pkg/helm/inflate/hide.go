package inflate

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A hider puts a variable in the place of each text that came from a Secret, so
// that nothing after the build can show it, and every rule takes it for unknown.
//
// A word stays only if it is known to be free: a rendering with decoys for the
// Secrets' values has it in the same place, or the vocabulary has it and no Secret does.
type hider struct {
	*secrets
	release   string
	variables map[string]string // by each, the text that it stands for
	byText    map[string]string
	numbered  map[string]int  // by stem, the last number that it got
	settings  []manifest.Copy // that follow a Secret, and stay
}

// shown returns a rendering's objects as they leave this package, in the same order.
func shown(ctx context.Context, j job, out output) ([]made, *hider) {
	objects := slices.Clone(nameByContent(ctx, j, out))
	h := &hider{secrets: j.secrets, release: j.Namespace + "_" + j.Name, variables: map[string]string{}, byText: map[string]string{}, numbered: map[string]int{}}
	if j.secrets == nil {
		return objects, h
	}
	j.values, j.SkipSchema, j.lenient = j.secrets.decoys, true, true
	var others []made
	if out, err := j.render(ctx); err == nil {
		others = nameByContent(ctx, j, out)
	}
	twins := make([]made, len(objects))
	for i := range objects {
		twins[i], _ = counterpart(objects, i, others)
	}
	// Names come first, so that no edit to another field gives them other variables.
	for i, m := range objects {
		objects[i].Namespace, objects[i].Name = h.text(m.Namespace, twins[i].Namespace), h.text(m.Name, twins[i].Name)
	}
	for i, m := range objects {
		if !bytes.Equal(m.JSON, twins[i].JSON) {
			objects[i].JSON, _ = json.Marshal(h.value(decode(m.Object), decode(twins[i].Object), position{inSecret: m.IsSecret()})) // it was decoded
		}
	}
	return objects, h
}

// A position is the last two keys on the way to a value.
type position struct {
	parent, field string
	inSecret      bool
}

var (
	freeMap       = lazyregexp.Matcher(`(?i)(labels|annotations|data|selector)$`)
	controllerKey = lazyregexp.Matcher(`^(helm\.sh|argocd\.argoproj\.io|\w+\.toolkit\.fluxcd\.io|(pod-security|storageclass)\.kubernetes\.io)/`)
	settingField  = lazyregexp.Matcher(`^(apiVersion|kind|type|protocol|scheme|operator|effect|add|drop|when(Deleted|Scaled)|\w+(Policy|Modes?|Type|Port|Replicas)` +
		`|port|replicas|minAvailable|maxUnavailable|storage|cpu|memory|runAs(User|Group)|fsGroup|supplementalGroups)$`)
	settingText = lazyregexp.Matcher(`^[\w./=,%-]{1,100}$`)
	amount      = lazyregexp.Matcher(`^[\d.]+([kKMGTPE]i?|[m%])?$`)
)

// isSetting reports whether a field holds a choice or an amount, without which rules could not judge the object.
func (p position) isSetting() bool {
	return controllerKey(p.field) || settingField(p.field) && !freeMap(p.parent)
}

func (h *hider) value(value, twin any, at position) any {
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		twins, _ := twin.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, inner := h.key(key, twins)
			fields[name] = h.value(value[key], inner, position{at.field, key, at.inSecret})
		}
		return fields
	case []any:
		for i, item := range value {
			inner, _ := manifest.Index(i).Into(twin)
			value[i] = h.value(item, inner, at)
		}
	case string, json.Number:
		switch text := spell(value); {
		case value == twin, at.inSecret && (at.parent == "data" || at.parent == "stringData"): // hidden as any Secret's are
		case at.isSetting() && h.isSettingText(text):
			// A report would find a short number everywhere.
			if _, isText := value.(string); h.isWhole(text) && (isText || len(text) >= secret.MinEmbedded) {
				h.settings = append(h.settings, manifest.Copy{Value: text})
			}
		default:
			other, _ := twin.(string)
			if hidden := h.text(text, other); hidden != text {
				return hidden
			}
		}
	}
	return value
}

// isSettingText refuses what a template may have computed from a Secret, since no report would know that to be one.
func (h *hider) isSettingText(text string) bool {
	isUnknown := func(word string) bool { return !h.public.words[word] }
	return settingText(text) && (amount(text) || h.isWhole(text) || !slices.ContainsFunc(wordsOf(text), isUnknown))
}

// key also returns the twin of the key's value.
func (h *hider) key(key string, twins map[string]any) (string, any) {
	if twin, same := twins[key]; same {
		return key, twin
	}
	twin, follows := twins[h.decoy(key)]
	if !follows && (builtInFields()[key] || h.public.hasKey(key) && !h.isWhole(key)) {
		return key, nil
	}
	return h.text(key, ""), twin
}

func (h *hider) isWhole(text string) bool { return h.keys[lower(text)] != nil }

func (h *hider) text(text, twin string) string {
	lines, twins := strings.Split(text, "\n"), strings.Split(twin, "\n")
	if len(twins) != len(lines) {
		twins = make([]string, len(lines))
	}
	for i, line := range lines {
		if line != twins[i] {
			lines[i] = h.line(line, twins[i])
		}
	}
	return strings.Join(lines, "\n")
}

// A span is the bytes of a line from one offset up to another.
type span struct{ from, to int }

func (h *hider) line(line, twin string) string {
	spans, folded := h.unproved(line, twin), lower(line)
	// A value may start or end with other signs than a word's.
	at := 0
	for _, s := range spans {
		for ; at < s.to; at++ {
			if end := at + h.longestAt(folded[at:]); end > max(at, s.from) {
				spans, at = append(spans, span{at, end}), end-1
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		s := spans[i]
		for i++; i < len(spans) && spans[i].from <= s.to; i++ {
			s.to = max(s.to, spans[i].to)
		}
		out.WriteString(line[done:s.from] + h.variable(line[s.from:s.to]))
		done = s.to
	}
	return out.String() + line[done:]
}

var wordOrGap = lazyregexp.New(`[\pL\pN]+|[^\pL\pN]+`)

// unproved finds the words that are not known to be free. It joins those that
// no space, quote or bracket parts, and so leaves a script or a document its syntax.
func (h *hider) unproved(line, twin string) (spans []span) {
	parts, twins := wordOrGap().FindAllString(line, -1), wordOrGap().FindAllString(twin, -1)
	at, joins := 0, false
	for i, part := range parts {
		switch inPlace := len(parts) == len(twins) && part == twins[i]; {
		case inPlace || h.isFree(part):
			joins = joins && !strings.ContainsAny(part, " \t\"'`()[]{}")
		case joins:
			spans[len(spans)-1].to = at + len(part)
		default:
			spans, joins = append(spans, span{at, at + len(part)}), true
		}
		at += len(part)
	}
	return spans
}

func (h *hider) isFree(part string) bool {
	if strings.ContainsFunc(part, isInWord) {
		return h.public.words[part] && !h.words[lower(part)]
	}
	for at := range part {
		if h.longestAt(part[at:]) > 0 {
			return false
		}
	}
	return true
}

var notInName = lazyregexp.New(`\W+`)

// variable names a text after its release and its key, and so tells nothing of the text itself.
func (h *hider) variable(text string) string {
	if known, ok := h.byText[text]; ok {
		return known
	}
	key := "computed"
	if at := h.keys[lower(text)]; at != nil {
		key = at.String()
	}
	stem := release.Hidden + notInName().ReplaceAllString(h.release+"_"+key, "_")
	name := stem + "}"
	for h.variables[name] != "" {
		h.numbered[stem]++
		name = fmt.Sprintf("%s_%d}", stem, h.numbered[stem]+1)
	}
	h.variables[name], h.byText[text] = text, name
	return name
}
