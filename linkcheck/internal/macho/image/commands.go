package image

import (
	"cmp"
	"debug/macho"
	"encoding/binary"
	"fmt"
)

// The load commands that debug/macho does not name.
const (
	required macho.LoadCmd = 0x80000000

	cmdInstallName   macho.LoadCmd = 0x0d
	cmdWeakLibrary                 = 0x18 | required
	cmdSignature     macho.LoadCmd = 0x1d
	cmdReexport                    = 0x1f | required
	cmdDyldInfo      macho.LoadCmd = 0x22
	cmdUpwardLibrary               = 0x23 | required
	cmdMinMacOS      macho.LoadCmd = 0x24
	cmdMinIOS        macho.LoadCmd = 0x25
	cmdMinTVOS       macho.LoadCmd = 0x2f
	cmdMinWatchOS    macho.LoadCmd = 0x30
	cmdBuildVersion  macho.LoadCmd = 0x32
	cmdExportTrie                  = 0x33 | required
	cmdChainedFixups               = 0x34 | required
)

// nameBudget is how many times its own size an image's names may add up to. Names share their bytes, so a
// small file could otherwise take very long to read.
const nameBudget = 32

// A search tries each run path for each library.
const (
	mostNeeds    = 4095
	mostRunPaths = 1024
)

// reader reads one image.
type reader struct {
	*Image
	file      *cursor
	wide      bool
	budget    int
	seen      map[Import]bool
	lastBound Import
	// The tables are nil where the image has no command for them.
	binds, lazyBinds, fixups, trie *cursor
	symbols                        macho.SymtabCmd
}

func readImage(data []byte) (*Image, error) {
	r := &reader{file: &cursor{data: data, what: "header"}, budget: nameBudget * len(data), seen: map[Import]bool{}}
	magic := r.file.uint32()
	if magic != macho.Magic32 && magic != macho.Magic64 {
		return nil, errNotMachO
	}
	r.file.seek(0)
	header := decode[macho.FileHeader](r.file)
	if r.wide = magic == macho.Magic64; r.wide {
		r.file.uint32() // reserved
	}
	r.Image = &Image{
		CPU:  cpuOf(header.Cpu, header.SubCpu),
		Kind: map[macho.Type]Kind{macho.TypeExec: Program, macho.TypeDylib: Library, macho.TypeBundle: Bundle}[header.Type],
	}
	if r.Kind == Other {
		return r.Image, r.file.err
	}
	r.Flat, r.Exports = header.Flags&macho.FlagTwoLevel == 0, map[string]Export{}
	if err := r.readCommands(header); err != nil {
		return nil, err
	}
	r.Platform = cmp.Or(r.Platform, MacOS)
	return r.Image, cmp.Or(r.readImports(), r.readExports())
}

func (r *reader) readCommands(header macho.FileHeader) error {
	const headSize = 8
	all := r.file.part(uint64(r.file.at), uint64(header.Cmdsz), "list of load commands")
	for i := uint32(0); i < header.Ncmd && r.file.err == nil; i++ {
		kind, size := macho.LoadCmd(all.uint32()), int(all.uint32())
		start := all.at - headSize
		if all.err != nil || size < headSize || size > len(all.data)-start {
			return fmt.Errorf("its load command %d does not fit in the list", i)
		}
		command := &cursor{data: all.data[start : start+size], what: fmt.Sprintf("load command %d", i)}
		if r.readCommand(kind, command); command.err != nil {
			return command.err
		}
		if len(r.Needs) > mostNeeds || len(r.RunPaths) > mostRunPaths {
			return fmt.Errorf("it has more than %d libraries or %d run paths", mostNeeds, mostRunPaths)
		}
		all.at = start + size
	}
	return r.file.err
}

func (r *reader) readCommand(kind macho.LoadCmd, c *cursor) {
	switch kind {
	case macho.LoadCmdSegment:
		segment := decode[macho.Segment32](c)
		r.file.part(uint64(segment.Offset), uint64(segment.Filesz), "last segment")
	case macho.LoadCmdSegment64:
		segment := decode[macho.Segment64](c)
		r.file.part(segment.Offset, segment.Filesz, "last segment")
	case macho.LoadCmdSymtab:
		r.symbols = decode[macho.SymtabCmd](c)
	case macho.LoadCmdRpath:
		r.RunPaths = append(r.RunPaths, r.nameAt(c, uint64(decode[macho.RpathCmd](c).Path)))
	case cmdInstallName:
		r.InstallName = r.nameAt(c, uint64(decode[macho.DylibCmd](c).Name))
	case macho.LoadCmdDylib, cmdWeakLibrary, cmdReexport, cmdUpwardLibrary:
		r.readNeed(c)
	default:
		c.fixed(8)
		r.readFields(kind, c)
	}
}

// readFields takes a command for which debug/macho has no layout, after its kind and size.
func (r *reader) readFields(kind macho.LoadCmd, c *cursor) {
	table := func(what string) *cursor { return r.file.part(uint64(c.uint32()), uint64(c.uint32()), what) }
	switch kind {
	case cmdDyldInfo, cmdDyldInfo | required:
		table("rebase table")
		r.binds = table("bind table")
		table("weak bind table") // dyld passes over what it does not find of these
		r.lazyBinds, r.trie = table("lazy bind table"), table("export trie")
	case cmdChainedFixups:
		r.fixups = table("table of chained fixups")
	case cmdExportTrie:
		r.trie = table("export trie")
	case cmdSignature:
		r.Signed = table("code signature").more()
	case cmdBuildVersion:
		r.readVersions(platformOf(c.uint32()), c)
	case cmdMinMacOS, cmdMinIOS, cmdMinTVOS, cmdMinWatchOS:
		r.readVersions(map[macho.LoadCmd]Platform{cmdMinMacOS: MacOS, cmdMinIOS: "iOS", cmdMinTVOS: "tvOS", cmdMinWatchOS: "watchOS"}[kind], c)
	}
}

func (r *reader) readVersions(platform Platform, c *cursor) {
	if r.Platform != MacOS {
		r.Platform, r.MinOS, r.SDK = platform, Version(c.uint32()), Version(c.uint32())
	}
}

func (r *reader) readNeed(c *cursor) {
	// Since macOS 15 the command may have a mark in place of its time, and then flags.
	const mark, weakFlag, reexportFlag = 0x1a741800, 1, 2
	command := decode[macho.DylibCmd](c)
	need := Need{Weak: command.Cmd == cmdWeakLibrary, Reexported: command.Cmd == cmdReexport}
	if command.Time == mark && int(command.Name) == binary.Size(command)+4 {
		flags := c.uint32()
		need = Need{Weak: flags&(weakFlag|reexportFlag) == weakFlag, Reexported: flags&reexportFlag != 0}
	}
	need.Name = r.nameAt(c, uint64(command.Name))
	r.Needs = append(r.Needs, need)
}

func (r *reader) nameAt(c *cursor, offset uint64) string {
	c.seek(offset)
	return r.own(c, c.text())
}

// own copies a name out of a table.
func (r *reader) own(c *cursor, name []byte) string {
	r.spend(c, len(name))
	return string(name)
}

func (r *reader) spend(c *cursor, size int) {
	if r.budget -= size + 1; r.budget < 0 {
		c.fail("has names that add up to more than %d times the size of the file", nameBudget)
	}
}
