package image

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"

	"linkgraph/linkcheck/internal/objfile"
)

// File holds an image for each of its CPUs.
type File struct {
	Path   string
	Images []*Image
}

// For returns the image that a process of a CPU takes, or nil.
func (f *File) For(cpu CPU) *Image {
	kin := map[CPU]CPU{AMD64: Haswell, Haswell: AMD64}[cpu]
	for _, wanted := range []CPU{cpu, kin} {
		for _, m := range f.Images {
			if m.CPU == wanted {
				return m
			}
		}
	}
	return nil
}

// CPUs names the images.
func (f *File) CPUs() (names []string) {
	for _, m := range f.Images {
		names = append(names, string(m.CPU))
	}
	return names
}

const (
	magicFat64 = macho.MagicFat + 1
	// mostImages also tells a universal file from a Java class, which has its version in that place.
	mostImages = 29
)

var errNotMachO = errors.New("is not a Mach-O file")

// Read parses a whole file. The error is an objfile.FormatError for another format, and otherwise an
// objfile.DamagedError. The path is only for the result and for errors.
func Read(path string, data []byte) (*File, error) {
	images, err := readImages(data)
	if errors.Is(err, errNotMachO) {
		return nil, &objfile.FormatError{Path: path, Cause: err.Error()}
	} else if err != nil {
		return nil, &objfile.DamagedError{Path: path, Cause: err.Error()}
	}
	for _, m := range images {
		m.Path = path
	}
	return &File{Path: path, Images: images}, nil
}

func readImages(data []byte) (images []*Image, err error) {
	header := &cursor{data: data, what: "list of CPUs"}
	number := func() uint32 { return binary.BigEndian.Uint32(header.fixed(4)) }
	magic, count := number(), number()
	if magic != macho.MagicFat && magic != magicFat64 {
		m, err := readImage(data)
		return []*Image{m}, err
	}
	if count > mostImages {
		return nil, errNotMachO
	}
	for range count {
		cpu := cpuOf(macho.Cpu(number()), number())
		offset, size := uint64(number()), uint64(number())
		if magic == magicFat64 {
			offset, size = offset<<32|size, binary.BigEndian.Uint64(header.fixed(8))
			number() // reserved
		}
		number() // alignment
		part := header.part(offset, size, "code for "+string(cpu))
		if part.err != nil {
			return nil, part.err
		}
		m := &Image{CPU: cpu}
		// The PowerPC's images are big-endian. No macOS since 10.6 runs them.
		if !bytes.HasPrefix(part.data, []byte("!<arch>\n")) && !bytes.HasPrefix(part.data, []byte("\xfe\xed\xfa")) {
			if m, err = readImage(part.data); err != nil {
				return nil, fmt.Errorf("in its code for %s, %v", cpu, err) //nolint:errorlint // what is no Mach-O here is damage
			}
		}
		images = append(images, m)
	}
	if len(images) == 0 {
		return nil, errors.New("it is a universal file with no code")
	}
	return images, nil
}
