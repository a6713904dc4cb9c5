package appset

import (
	"slices"
	"text/template"
	"text/template/parse"
)

// The functions that addTolls calls. No template can know them, since they are added once it is parsed.
const (
	passToll  = "pass"
	printToll = "output"
)

// addTolls makes a parsed template pay for each pass of a loop, each call of a
// template and each value that it prints. None can cost more than the whole text.
func (m *meter) addTolls(parsed *template.Template, length int) {
	parsed.Funcs(template.FuncMap{
		passToll:  func() (string, error) { return "", m.take(stepCost + itemCost*length) },
		printToll: m.metered(printToll, func(value any) any { return value }),
	})
	for _, defined := range parsed.Templates() {
		tollOnPrints(defined.Root)
		tollOnEntry(defined.Root)
	}
}

func command(name string) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(name)}}
}

func tollOnEntry(list *parse.ListNode) {
	toll := &parse.ActionNode{NodeType: parse.NodeAction, Pipe: &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{command(passToll)}}}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(toll))
}

func tollOnPrints(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch typed := node.(type) {
		case *parse.ActionNode:
			if len(typed.Pipe.Decl) == 0 {
				typed.Pipe.Cmds = append(typed.Pipe.Cmds, command(printToll))
			}
			continue
		case *parse.IfNode:
			branch = &typed.BranchNode
		case *parse.WithNode:
			branch = &typed.BranchNode
		case *parse.RangeNode:
			branch = &typed.BranchNode
		default:
			continue
		}
		tollOnPrints(branch.List)
		tollOnPrints(branch.ElseList)
		if node.Type() == parse.NodeRange {
			tollOnEntry(branch.List)
		}
	}
}
