package audit

import (
	"debug/pe"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/winloader"
)

// windowsMachines gives the CPU of each wheel tag.
var windowsMachines = map[string]uint16{
	"win32": pe.IMAGE_FILE_MACHINE_I386, "win_amd64": pe.IMAGE_FILE_MACHINE_AMD64, "win_arm64": pe.IMAGE_FILE_MACHINE_ARM64,
}

var condaPlatforms = map[string]string{"win-32": "win32", "win-64": "win_amd64", "win-arm64": "win_arm64"}

// machine returns 0 if nothing names a CPU.
func (p *winPass) machine() uint16 {
	return windowsMachines[p.platform] | windowsMachines[condaPlatforms[p.platform]]
}

func (p *winPass) isForOtherCPU(f *winFile) bool {
	return p.machine() != 0 && !winloader.Suits(f.image, &image.Image{Machine: p.machine()})
}

// mayBeData reports whether a file for another CPU is likely not meant to run here, as pip's launchers are not.
func (p *winPass) mayBeData(f *winFile) bool {
	if !p.isForOtherCPU(f) || f.named || !slices.ContainsFunc(p.shipped, func(other *winFile) bool { return !p.isForOtherCPU(other) }) {
		return false
	}
	if f.isExtension() { // Python passes over a file whose name has another CPU's tag
		tags := extensionTags().FindStringSubmatch(strings.ToLower(f.path))
		return tags != nil && windowsMachines[tags[2]] != p.machine()
	}
	return f.image.DLL || p.isPythonPackage(f.path) || p.prefix != ""
}

func (p *winPass) skipAsData(f *winFile) {
	p.judged--
	p.skip(f.path, "a file for another CPU than "+p.platform+" may be data, and is judged only if it is named")
}

// reportCPU holds a file against the platform, and a plugin against the program that loads it.
func (p *winPass) reportCPU(s *winLoad) {
	r, f, cpu := p.under(targetMismatch.Rule), s.file, image.CPU(s.file.image.Machine)
	switch {
	case p.isForOtherCPU(f) && (!s.isProgram() || !emulates(p.machine(), f.image.Machine)):
		c := r.onTarget(f.binary, finding.Error, p.platform, cpu)
		c.Reason = "it is built for " + cpu
		c.Advice.Add("build it for " + p.platform + r.orRetag())
	case s.host != nil && !winloader.Suits(f.image, s.host.Entry.Image):
		c, _ := r.failure(s.context(), finding.Error, cpu)
		c.Reason = "it is built for " + cpu + ", and " + p.disk.name(s.host.Entry.Image) + " for " + image.CPU(s.host.Entry.Image.Machine)
	}
}

// emulates reports whether Windows on one CPU runs programs for another.
func emulates(machine, program uint16) bool {
	return program == pe.IMAGE_FILE_MACHINE_I386 || program == pe.IMAGE_FILE_MACHINE_AMD64 && machine == pe.IMAGE_FILE_MACHINE_ARM64
}
