package replay

import (
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objfile"
)

// deviceLinkObject ends the path of what `nvcc -dlink` makes just before a link. Alone, it stands for what
// Clang's driver makes in a temporary folder.
const deviceLinkObject = "/cmake_device_link.o"

// driverLinksDevice reports whether Clang links the device code itself, which its -### shows only for real inputs.
func driverLinksDevice(command *build.Command) bool {
	if command == nil {
		return false
	}
	at := slices.Index(command.Args, "-fgpu-rdc")
	return slices.Contains(command.Args, "--offload-link") ||
		at >= 0 && slices.Contains(command.Args, "--hip-link") && !slices.Contains(command.Args[at:], "-fno-gpu-rdc")
}

// FromDeviceLink reports whether only a device link defines a host symbol.
func FromDeviceLink(symbol string) (cuda, hip bool) {
	return strings.HasPrefix(symbol, "__cudaRegisterLinkedBinary"), strings.HasPrefix(symbol, "__hip_fatbin") || strings.HasPrefix(symbol, "__hip_gpubin_handle")
}

// predictDeviceLink gives the host side of a device link, which registers each separately compiled object.
func (f *Files) predictDeviceLink() *objfile.Object {
	stand := &objfile.Object{Path: deviceLinkObject[1:]}
	// Clang's device code may be in any source, by -x hip.
	anyLanguage := slices.ContainsFunc(f.plan.Products, func(p *build.Product) bool { return driverLinksDevice(p.Link) })
	for _, product := range f.plan.Products {
		for _, unit := range product.Units {
			if unit.Language != "CUDA" && unit.Language != "" && !anyLanguage {
				continue
			}
			object := f.objects.Peek(unit)
			if object == nil {
				continue
			}
			for _, s := range object.Symbols {
				if cuda, hip := FromDeviceLink(s.Name); s.Kind == objfile.Undefined && (cuda || hip) {
					s.Kind, s.Weak = objfile.Defined, true
					stand.Symbols = append(stand.Symbols, s)
				}
			}
		}
	}
	return stand
}

// deviceLinkDue gives a doubt unless the build has done a product's device link, since device symbols are not read.
func (f *Files) deviceLinkDue(product *build.Product) string {
	if !driverLinksDevice(product.Link) && !slices.ContainsFunc(f.inputs(product), func(path string) bool { return strings.HasSuffix(path, deviceLinkObject) }) {
		return ""
	}
	if made := f.products[product.Target]; made.link != nil && made.link.UpToDate || made.link == nil && made.upToDate() {
		return ""
	}
	return "linkgraph does not model the link of " + product.Target.Name + "'s device code"
}
