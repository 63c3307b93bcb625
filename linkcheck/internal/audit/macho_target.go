package audit

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/memo"
)

var macTag = memo.Regexp(`^macosx_(\d{2})_(\d{1,2})(?:_(arm64|x86_64|i386|ppc|ppc64|universal2?|intel|fat|fat3|fat32|fat64))?$`)

// macTarget is the oldest Mac of one CPU that the files must run on. The CPU or the release may be left open.
type macTarget struct {
	name    string
	cpu     image.CPU
	release image.Version
}

// tagCPUs leaves out the CPUs that no macOS since 10.15 runs.
var tagCPUs = map[string][]image.CPU{
	"arm64": {image.ARM64}, "universal2": {image.ARM64, image.AMD64}, "x86_64": {image.AMD64},
	"intel": {image.AMD64}, "universal": {image.AMD64}, "fat3": {image.AMD64}, "fat64": {image.AMD64},
}

func (p *macPass) chooseTargets() {
	for _, tag := range p.tags {
		parts := macTag().FindStringSubmatch(tag)
		major, _ := strconv.ParseUint(parts[1], 10, 16)
		minor, _ := strconv.ParseUint(parts[2], 10, 8)
		cpus := tagCPUs[parts[3]]
		if cpus == nil {
			cpus = []image.CPU{""}
		}
		for _, cpu := range cpus {
			p.targets = append(p.targets, macTarget{tag, cpu, image.NewVersion(uint16(major), uint8(minor))})
		}
	}
	subdir := p.condaSubdir(p.Artifact)
	if cpu := map[string]image.CPU{"osx-arm64": image.ARM64, "osx-64": image.AMD64}[subdir]; cpu != "" && len(p.targets) == 0 {
		p.targets = []macTarget{{name: subdir, cpu: cpu}}
	}
	slices.SortStableFunc(p.targets, func(x, y macTarget) int { return cmp.Or(cmp.Compare(x.cpu, y.cpu), cmp.Compare(x.release, y.release)) })
	p.targets = slices.CompactFunc(p.targets, func(x, y macTarget) bool { return x.cpu == y.cpu })
}

// imagesToJudge returns those for the targets' CPUs, or else those that a Mac of today runs, or else all.
func (p *macPass) imagesToJudge(file *image.File) []*image.Image {
	for _, wanted := range []func(*image.Image) bool{
		func(m *image.Image) bool {
			return slices.ContainsFunc(p.targets, func(target macTarget) bool { return file.For(target.cpu) == m })
		},
		func(m *image.Image) bool { return m == file.For(image.ARM64) || m == file.For(image.AMD64) },
		isLoadable,
	} {
		if images := slices.DeleteFunc(slices.Clone(file.Images), func(m *image.Image) bool { return m.Platform != image.MacOS || !wanted(m) }); len(images) > 0 {
			return images
		}
	}
	return nil
}

func (p *macPass) reportTargets(f *macFile) {
	for _, target := range p.targets {
		switch m := f.file.For(target.cpu); {
		case len(f.images) == 0 && len(p.tags) > 0:
			p.reportMisfit(f, target, "it is built for "+string(f.platform()))
		case target.cpu == "":
			for _, m := range f.images {
				p.reportRelease(f, m, target)
			}
		case m != nil:
			p.reportRelease(f, m, target)
		default:
			p.reportMisfit(f, target, "it has no code for "+string(target.cpu)+", only for "+strings.Join(f.file.CPUs(), " and "))
		}
	}
}

// reportMisfit allows for a file that code picks by the CPU, and for a program that Rosetta runs.
func (p *macPass) reportMisfit(f *macFile, target macTarget, reason string) {
	if p.host.blamed.Has(f.path) {
		return
	}
	severity := finding.Note
	fits := func(other *macFile) bool {
		return len(other.images) > 0 && (target.cpu == "" || other.file.For(target.cpu) != nil)
	}
	isProgram := len(f.images) > 0 && f.images[0].Kind == image.Program
	if f.named || f.isExtension() || isProgram && slices.Contains([]string{"bin", "MacOS"}, path.Base(path.Dir(f.path))) || !slices.ContainsFunc(p.shipped, fits) {
		severity = finding.Error
	}
	rosetta := severity == finding.Error && isProgram && target.cpu == image.ARM64 && f.file.For(image.AMD64) != nil
	if rosetta {
		severity = finding.Warning
	}
	r := p.under(targetMismatch.Rule)
	c := r.onTarget(f.binary, severity, target.name, reason)
	if c.Reason = reason; rosetta {
		c.Note("It runs only where Rosetta is installed.")
	}
	if severity != finding.Note {
		c.Advice.Add("build it for " + target.name + r.orRetag())
	}
}

// reportRelease gives a warning, since dyld loads a library that is too new until it lacks one of the system's symbols.
func (p *macPass) reportRelease(f *macFile, m *image.Image, target macTarget) {
	oldest := target.release
	if m.CPU == image.ARM64 || m.CPU == image.ARM64E {
		oldest = max(oldest, image.NewVersion(11, 0))
	}
	if target.release == 0 || m.MinOS <= oldest {
		return
	}
	r := p.under(targetMismatch.Rule)
	c := r.onTarget(f.binary, finding.Warning, target.name, m.MinOS.String())
	c.Reason = "it is built for macOS " + m.MinOS.String() + " and later"
	c.Advice.Add("build it with MACOSX_DEPLOYMENT_TARGET=" + oldest.String() + r.orRetag())
}
