package linkcheck

import (
	"context"
	"fmt"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/query"
	"linkgraph/linkcheck/internal/replay"
)

// Answer says how one target, library, flag or symbol stands to a link.
type Answer struct {
	// Kind is target, library, flag or symbol. A symbol's Name is raw.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Status is in, out, indirect (reached only through DT_NEEDED) or unknown.
	Status  string `json:"status"`
	Summary string `json:"summary"`
	// Chain is the shortest that leads to it or its provider. If it has Stops, they keep it off the line.
	Chain graph.Path `json:"-"`
	// Origin is the command that sets it, where that is not an edge.
	Origin graph.Stack `json:"-"`
	// Symbols are those that the rest of the link takes from a target or library.
	Symbols []string `json:"symbols"`
	// References lead from the link line to the archive member that holds it, or to an archive's first.
	References []Reference `json:"references"`
	// Notes say more, and what is unknown.
	Notes []string `json:"notes"`
}

// Reference says that From's use of Symbol pulls the archive member To into a link.
type Reference struct {
	From   string `json:"from"`
	Symbol string `json:"symbol"`
	To     string `json:"to"`
}

// Why says why a name is, or is not, in a target's link. A C++ name without parameters gets an answer
// for each overload. A name that means nothing is an error, which gives the nearest ones.
func (c *Checker) Why(ctx context.Context, target, name string) (answers []Answer, err error) {
	root, err := FindTarget(c.tree, target)
	if err != nil {
		return nil, err
	}
	err = c.withReplay(ctx, func(result *replay.Result) error {
		if err := anyAnalysed(result); err != nil {
			return err
		}
		found, nearest := query.Why(lookup.New(result), root, name)
		if len(found) == 0 {
			return unknownName(name, nearest)
		}
		for _, from := range found {
			answer := Answer{
				Kind: from.Kind, Name: from.Name, Status: from.Status, Summary: from.Summary, Chain: from.Chain,
				Origin: from.Origin, Symbols: from.Symbols, References: []Reference{}, Notes: from.Notes,
			}
			for _, pulled := range from.References {
				answer.References = append(answer.References, Reference(pulled))
			}
			answers = append(answers, answer)
		}
		return nil
	})
	return answers, err
}

func unknownName(name string, nearest []string) error {
	if len(nearest) == 0 {
		return fmt.Errorf("no target, library or symbol is named %q", name)
	}
	return fmt.Errorf("no target, library or symbol is named %q; the nearest are: %s", name, strings.Join(nearest, ", "))
}
