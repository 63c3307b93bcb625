package main

import (
	"context"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/cmd/linkgraph/internal/page"
	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// draw shows the targets with their findings. A tree that cannot be analysed is drawn without.
func (r graphRequest) draw(ctx context.Context, con *console, format string) error {
	tree, chosen, err := r.source.open(ctx, con.status)
	if err != nil {
		return err
	}
	targets, err := r.targets(tree)
	if err != nil {
		return err
	}
	survey, err := surveyFor(ctx, format, tree, targets, checkOptions(chosen, con.status))
	con.status.Clear()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var findings []finding.Finding
	caveats := slices.Clone(tree.Caveats)
	if err != nil {
		caveat := "drawn without findings: " + err.Error()
		con.status.Say(caveat)
		caveats = append(caveats, caveat)
	} else {
		findings = chosen.Apply(tree.SourceDir, survey.Findings)
	}
	drawn := drawing.New(tree, targets, findings)
	switch format {
	case formatDOT:
		return drawn.WriteDOT(con.out)
	case formatMermaid:
		return drawn.WriteMermaid(con.out)
	}
	return page.Page{Tree: tree, Drawing: drawn, Survey: survey, Caveats: caveats}.Write(con.out)
}

// surveyFor gathers symbols only for the page, since no other format shows them.
func surveyFor(ctx context.Context, format string, tree *cmakeparse.Tree, targets []*graph.Target, options linkcheck.Options) (*linkcheck.Survey, error) {
	if format == formatHTML {
		return linkcheck.TakeSurvey(ctx, tree, targets, options)
	}
	checked, err := linkcheck.Check(ctx, tree, options)
	if err != nil {
		return nil, err
	}
	return &linkcheck.Survey{Report: *checked}, nil
}
