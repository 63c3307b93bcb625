package main

import (
	"context"
	"slices"

	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/cmd/linkgraph/internal/page"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// draw shows the targets with their findings. A tree that cannot be analysed is drawn without.
func draw(ctx context.Context, con *console, checker *linkcheck.Checker, targets []*graph.Target, format string) error {
	tree := checker.Tree()
	survey, err := surveyFor(ctx, format, checker, targets)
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
		findings = survey.Findings
		if len(survey.NotJudged) > 0 {
			caveats = append(caveats, report.NotJudgedBriefly(survey.NotJudged))
		}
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
func surveyFor(ctx context.Context, format string, checker *linkcheck.Checker, targets []*graph.Target) (*linkcheck.Survey, error) {
	if format == formatHTML {
		return checker.Survey(ctx, targets)
	}
	checked, err := checker.Check(ctx)
	if err != nil {
		return nil, err
	}
	return &linkcheck.Survey{Report: *checked}, nil
}
