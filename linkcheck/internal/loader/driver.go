package loader

import (
	"path"
	"slices"
	"strings"
)

var driverLibraries = []string{
	"libcuda", "libcudadebugger", "libnvcuvid", "libnvoptix", "libnvcuextend", "libnvdla_runtime",
	"libGLX_nvidia", "libEGL_nvidia", "libGLESv1_CM_nvidia", "libGLESv2_nvidia", "libvdpau_nvidia",
	// Windows mounts these into WSL.
	"libdxcore", "libd3d12", "libd3d12core", "libnvdxdlkernels", "libnvwgf2umx",
}

// driverFamilies are prefixes. The last two are Tegra's.
var driverFamilies = []string{"libnvidia-", "libnvrm_", "libnvddk_"}

// IsHostDriver reports whether a library comes with the host's GPU driver, and so is never shipped.
func IsHostDriver(soname string) bool {
	stem, version, ok := strings.Cut(path.Base(soname), ".so")
	if !ok || version != "" && version[0] != '.' || strings.HasPrefix(stem, "libnvidia-container") {
		return false
	}
	return slices.Contains(driverLibraries, stem) ||
		slices.ContainsFunc(driverFamilies, func(prefix string) bool { return strings.HasPrefix(stem, prefix) })
}

// HostLibraries are patterns for the SONAMEs that the running machine supplies, besides its GPU driver's.
type HostLibraries []string

// Has reports whether the machine that runs a program, not its build, must supply a library.
func (h HostLibraries) Has(soname string) bool {
	return IsHostDriver(soname) || h.Matches(soname)
}

// Matches is Has without the drivers.
func (h HostLibraries) Matches(soname string) bool {
	return slices.ContainsFunc(h, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(soname))
		return matched
	})
}
