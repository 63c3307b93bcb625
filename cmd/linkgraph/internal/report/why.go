package report

import (
	"io"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// Chains multiply with every diamond in a graph, so both counting and listing them stop somewhere.
const (
	mostChainsCounted = 1000
	mostChainsListed  = 100
)

// Why is the answers to one question about a link.
type Why struct {
	Target  string      `json:"target"`
	Name    string      `json:"name"`
	Answers []WhyAnswer `json:"answers"`
	Caveats []string    `json:"caveats"`
}

// WhyAnswer is an answer with its chains located.
type WhyAnswer struct {
	linkcheck.Answer
	Hops []Hop `json:"chain"`
	// OtherChains counts the chains besides Hops. It is a lower bound unless Counted is set.
	OtherChains int  `json:"otherChains"`
	Counted     bool `json:"counted"`
	// Others is empty unless they were asked for.
	Others   [][]Hop           `json:"others"`
	Location *finding.Location `json:"location"`
}

// Hop is an edge of a chain.
type Hop struct {
	Edge
	Stops bool `json:"stops"`
}

type whyDocument struct {
	Version int `json:"version"`
	Why
}

// NewWhyAnswer counts the other chains to the same place, and with all, lists them.
func NewWhyAnswer(g *graph.Graph, answer linkcheck.Answer, all bool, locate Locator) WhyAnswer {
	chain := answer.Chain
	a := WhyAnswer{Answer: answer, Hops: hopsOf(chain, locate), Counted: true, Others: [][]Hop{}, Location: innermost(locate(answer.Origin))}
	if len(chain) == 0 || len(chain.Stops()) > 0 {
		return a
	}
	var others []graph.Path
	others, a.Counted = g.Chains(chain[0].From, chain[len(chain)-1].To, mostChainsCounted)
	others = slices.DeleteFunc(others, func(other graph.Path) bool { return slices.Equal(other, chain) })
	if a.OtherChains = len(others); all {
		for _, other := range others[:min(len(others), mostChainsListed)] {
			a.Others = append(a.Others, hopsOf(other, locate))
		}
	}
	return a
}

func hopsOf(chain graph.Path, locate Locator) []Hop {
	hops, stops := []Hop{}, chain.Stops()
	for _, edge := range chain {
		hops = append(hops, Hop{newEdge(edge, locate), slices.Contains(stops, edge)})
	}
	return hops
}

// WriteJSON prints the answers as one JSON object.
func (why Why) WriteJSON(w io.Writer) error {
	why.Caveats = list(why.Caveats)
	return writeJSON(w, whyDocument{jsonVersion, why})
}
