package linkcheck

import (
	"context"
	"slices"

	"linkgraph/cmakeparse/listfile"
)

// Audit is the function of that name under the project's settings. The Report has the findings that
// they leave. No tree is read: shipped files need not come from the project.
func (p Project) Audit(ctx context.Context, paths []string, options AuditOptions) (*AuditReport, *Report, error) {
	p, err := p.withSettings()
	if err != nil {
		return nil, nil, err
	}
	options.HostLibraries = slices.Concat(p.settings.HostLibraries, options.HostLibraries)
	options.ShipLibraries = slices.Concat(p.settings.ShipLibraries, options.ShipLibraries)
	audited, err := Audit(ctx, paths, options)
	if err != nil {
		return nil, nil, err
	}
	report, sourceDir := newReport(audited.Findings), ""
	if options.Tree != nil {
		sourceDir = options.Tree.SourceDir
	}
	p.applySettings(report, sourceDir, listfile.ReadFile)
	return audited, report, nil
}

// Bundle is the function of that name under the project's settings. The Report has the findings that they leave.
func (p Project) Bundle(ctx context.Context, dir string, options BundleOptions) (*BundleReport, *Report, error) {
	p, err := p.withSettings()
	if err != nil {
		return nil, nil, err
	}
	options.HostLibraries = slices.Concat(p.settings.HostLibraries, options.HostLibraries)
	options.ShipLibraries = slices.Concat(p.settings.ShipLibraries, options.ShipLibraries)
	bundled, err := Bundle(ctx, dir, options)
	if err != nil {
		return nil, nil, err
	}
	report := newReport(bundled.Audit.Findings)
	p.applySettings(report, "", nil)
	return bundled, report, nil
}
