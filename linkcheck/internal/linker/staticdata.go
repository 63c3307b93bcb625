package linker

import (
	"debug/elf"
	"fmt"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// In x86-64's usual code model, code reaches static data by 32-bit offsets. Zeroed data comes last, in the order of
// the line, so the sizes before a variable say how far away it is at least.

const (
	reach = 1 << 31
	// negligible is more than alignment and the linker's own tables can add.
	negligible = 1 << 24
)

type dataLayout struct {
	// start is where each zeroed section lies, counted from the end of the code.
	start map[liveSection]uint64
	// code, zeroedEnd and commons are the size of the code, the end of the zeroed sections, and the size of all commons.
	code, zeroedEnd, commons uint64
	largeCommons             map[*symbol]uint64
}

func (l *Link) checkStaticData() {
	var total uint64
	largest := &object{Object: &objfile.Object{}}
	for _, o := range l.objects {
		if total += o.StaticSize; o.StaticSize > largest.StaticSize {
			largest = o
		}
	}
	if total < reach-negligible || l.arch.Machine != elf.EM_X86_64 || l.Partial {
		return
	}
	l.ReadCode = true
	p := Problem{Kind: OutOfRange, Other: largest.place(), Detail: fmt.Sprintf("%.1f GiB", float64(total)/(1<<30))}
	if user, certain := l.farthestUse(l.layOutData()); user != nil {
		if p.User = user.place(); !certain || l.hasBytecode() {
			p.Doubt = "it depends on the order in which the linker places the data"
		}
		l.report(p)
	}
}

func (l *Link) layOutData() dataLayout {
	layout := dataLayout{start: map[liveSection]uint64{}, largeCommons: map[*symbol]uint64{}}
	var zeroed []liveSection
	for _, o := range l.objects {
		for i := range o.Sections {
			switch s := &o.Sections[i]; {
			case !s.IsNear() || !o.isLive(uint32(i)):
			case s.Type == elf.SHT_NOBITS:
				zeroed = append(zeroed, liveSection{o, uint32(i)})
			case s.Flags&elf.SHF_EXECINSTR != 0:
				layout.code += s.Size
			default:
				layout.zeroedEnd += s.Size
			}
		}
		for i, s := range o.symbols {
			if _, size := o.Extent(i); s.owner == o && s.isCommon() && (s.live || !l.line.gcSections) {
				if layout.commons += size; size >= negligible {
					layout.largeCommons[s] = size
				}
			}
		}
	}
	if l.does.has(placesCommonsFirst) {
		layout.zeroedEnd += layout.commons
	}
	for _, at := range zeroed {
		layout.start[at] = layout.zeroedEnd
		layout.zeroedEnd += at.object.Sections[at.section].Size
	}
	return layout
}

// farthestUse returns an object with a relocation that may not reach, or nil.
func (l *Link) farthestUse(layout dataLayout) (user *object, certain bool) {
	// Whichever large common comes last, it lies at least this far.
	lastCommon, unused := layout.zeroedEnd+layout.commons, map[*symbol]bool{}
	for s, size := range layout.largeCommons {
		lastCommon, unused[s] = min(lastCommon, layout.zeroedEnd+layout.commons-size), true
	}
	for _, o := range l.objects {
		for use := range o.NearUses() {
			if !o.isLive(use.In) {
				continue
			}
			at, offset := liveSection{o, use.Section}, use.Offset
			if use.Global >= 0 {
				s := o.symbols[use.Global]
				if s.isCommon() && !l.does.has(placesCommonsFirst) {
					if delete(unused, s); layout.zeroedEnd+layout.commons-layout.largeCommons[s] >= use.Reach {
						user = o
					}
					if len(unused) == 0 && lastCommon >= use.Reach {
						return o, true
					}
				}
				if s.owner == nil || s.isCommon() {
					continue
				}
				value, _ := s.owner.Extent(slices.Index(s.owner.symbols, s))
				at, offset = liveSection{s.owner, s.definition.Section}, offset+int64(value)
			}
			if start, zeroed := layout.start[at]; zeroed && int64(start)+offset >= int64(use.Reach) {
				return o, true
			} else if zeroed && int64(start+layout.code+negligible)+offset >= int64(use.Reach) {
				user = o
			}
		}
	}
	return user, false
}
