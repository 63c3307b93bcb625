// Package image reads what dyld needs from a Mach-O program, library or bundle.
//
// A file is one image, or a "universal" list of images for several CPUs. An image starts with a header
// and load commands, which name the libraries that it needs and point to its tables. An import says
// which of those libraries must define it. Imports are kept as bind opcodes or, since macOS 12, in the
// table of the chained fixups, and exports in a trie. Only files from before 10.6 rely on the symbol table.
//
// debug/macho supplies layouts and constants. It reads none of those three tables, and is not made for
// damaged files.
package image

import (
	"cmp"
	"debug/macho"
	"fmt"
)

// Image is the code for one CPU. It keeps no reference to the bytes that it was read from.
type Image struct {
	Path string
	CPU  CPU
	Kind Kind
	// InstallName is the name that a library has its users ask for.
	InstallName string
	// Platform is macOS for a file that does not say, and for one that serves Mac Catalyst too.
	Platform Platform
	// MinOS and SDK are zero if the file does not say.
	MinOS, SDK Version
	// Flat is set if it was linked with -flat_namespace, so that no import names its library.
	Flat     bool
	Signed   bool
	Needs    []Need
	RunPaths []string
	// Imports has no repeats. Names are the linker's, with their leading underscore.
	Imports []Import
	Exports map[string]Export
}

// Kind says how an image is loaded.
type Kind int

// A Bundle can only be opened at run time. Other is what dyld does not load, such as an object, debug
// information or a static archive. Of that, only the CPU is read.
const (
	Other Kind = iota
	Program
	Library
	Bundle
)

// Need is a library that an image links.
type Need struct {
	Name string
	// Weak is set if the library may be absent, and Reexported if its exports count as the image's own.
	Weak, Reexported bool
}

// Import is a symbol that dyld binds.
type Import struct {
	Name string
	From Ordinal
	// Weak is set if the symbol may be absent, and Lazy if a program misses it only at its first call.
	Weak, Lazy bool
}

// Ordinal says where a symbol is looked for. A positive one counts Needs from 1.
type Ordinal int

// Anywhere comes of -undefined dynamic_lookup or -flat_namespace. Coalesced is a weak definition, such as a
// C++ inline function, of which the process shares one copy.
const (
	Self Ordinal = -iota
	MainProgram
	Anywhere
	Coalesced
)

// Export is a definition, unless From is set. Then it stands for the symbol Name of that library.
type Export struct {
	From Ordinal
	Name string
}

// Version is packed as in the file: 16 bits of major version, 8 of minor and 8 of patch.
type Version uint32

// NewVersion packs a release of macOS.
func NewVersion(major uint16, minor uint8) Version { return Version(major)<<16 | Version(minor)<<8 }

func (v Version) String() string {
	text := fmt.Sprintf("%d.%d", v>>16, v>>8&0xff)
	if v&0xff != 0 {
		text += fmt.Sprintf(".%d", v&0xff)
	}
	return text
}

// Platform is one of Apple's systems.
type Platform string

// MacOS is the only one whose loader is modelled.
const MacOS Platform = "macOS"

func platformOf(number uint32) Platform {
	return cmp.Or(map[uint32]Platform{
		1: MacOS, 2: "iOS", 3: "tvOS", 4: "watchOS", 6: "Mac Catalyst", 7: "the iOS simulator", 8: "the tvOS simulator",
		9: "the watchOS simulator", 10: "DriverKit", 11: "visionOS", 12: "the visionOS simulator",
	}[number], Platform(fmt.Sprintf("Apple's platform %d", number)))
}

// CPU is named as lipo and wheel tags name it.
type CPU string

// ARM64E signs its pointers, and Haswell is x86-64 with that processor's instructions.
const (
	ARM64   CPU = "arm64"
	ARM64E  CPU = "arm64e"
	AMD64   CPU = "x86_64"
	Haswell CPU = "x86_64h"
	I386    CPU = "i386"
)

func cpuOf(cpu macho.Cpu, subtype uint32) CPU {
	const featureBits, subtypeARM64E, subtypeHaswell = 0xff000000, 2, 8
	switch subtype &^= featureBits; {
	case cpu == macho.CpuArm64 && subtype == subtypeARM64E:
		return ARM64E
	case cpu == macho.CpuAmd64 && subtype == subtypeHaswell:
		return Haswell
	}
	names := map[macho.Cpu]CPU{macho.CpuArm64: ARM64, macho.CpuAmd64: AMD64, macho.Cpu386: I386, macho.CpuArm: "arm", macho.CpuPpc: "ppc", macho.CpuPpc64: "ppc64"}
	return cmp.Or(names[cpu], CPU(fmt.Sprintf("CPU %#x", uint32(cpu))))
}
