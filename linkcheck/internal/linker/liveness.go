package linker

import (
	"debug/elf"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// With --gc-sections a linker keeps only what relocations reach from the entry point, the exports and
// the sections that run by themselves. A reference in any other section is no error.

type liveSection struct {
	object  *object
	section uint32
}

type collector struct {
	*Link
	queue []liveSection
	// companions are kept whenever their key is: exception tables, group members, linked sections.
	companions map[liveSection][]objfile.Relocation
	byName     map[string][]liveSection // sections that __start_ and __stop_ symbols can name
}

// noteRoot is called whenever an object defines a symbol or a library names it.
func (l *Link) noteRoot(s *symbol) {
	if l.line.gcSections && l.does.has(marksRootsAtOnce) && s.owner != nil && (s.seenByLibrary || l.libraryMentions(s) || l.isExported(s)) {
		l.kept = append(l.kept, liveSection{s.owner, s.definition.Section})
	}
}

// noteRivals finds the definitions that stay because a new library has them too.
func (l *Link) noteRivals(in *Input) {
	keepsHidden := l.does.has(keepsHiddenRivals) && l.line.IsProgram()
	if !l.line.gcSections || !keepsHidden && !l.does.has(marksRootsAtOnce) {
		return
	}
	for s := range l.offeredBy(in, func(s *symbol) bool { return s.owner != nil }) {
		s.rivalled = s.rivalled || keepsHidden && s.owner != nil && s.hidden()
		l.noteRoot(s)
	}
}

func (l *Link) keptForLibrary(s *symbol) bool {
	return l.does.has(collectsBeforeVersionScript) && l.hiddenBy(s) == ByVersionScript && (s.seenByLibrary || l.libraryMentions(s))
}

func (l *Link) markLiveSections() {
	if !l.line.gcSections || l.Partial {
		return
	}
	c := &collector{Link: l, companions: map[liveSection][]objfile.Relocation{}, byName: map[string][]liveSection{}}
	code := l.code()
	for _, o := range code {
		o.live = make([]bool, len(o.Sections))
	}
	for _, o := range code {
		c.index(o)
	}
	for _, o := range code {
		c.markRoots(o)
	}
	for _, root := range l.kept {
		if root.object.live != nil {
			c.mark(root.object, root.section)
		}
	}
	for _, s := range l.roots {
		c.markDefinition(s)
	}
	for s := range l.symbols.all() {
		if s.owner != nil && (l.isExported(s) || l.keptForLibrary(s) || l.keptAsVersioned(s) || s.rivalled && !s.settled && !s.seenByLibrary || s.name == "_init" || s.name == "_fini") {
			c.markDefinition(s)
		}
	}
	c.drain()
	if l.hasBytecode() && l.compiled == nil {
		c.markFromBytecode()
	}
}

func (l *Link) keptAsVersioned(s *symbol) bool {
	return l.does.has(keepsHiddenSymver) && s.definition.Version != "" && !s.hidden() && (!l.line.IsProgram() || l.line.exportDynamic)
}

// The compiler decides what stays of bytecode; see doubtOptimisedReferences.
func (c *collector) markFromBytecode() {
	for s := range c.symbols.all() {
		s.liveWithoutBytecode = s.live
	}
	for _, o := range c.objects {
		for i, s := range o.symbols {
			if o.bytecode && o.Symbols[i].Kind == objfile.Undefined {
				c.markSymbol(s)
			}
		}
	}
	c.drain()
}

func (c *collector) drain() {
	for len(c.queue) > 0 {
		next := c.queue[len(c.queue)-1]
		c.queue = c.queue[:len(c.queue)-1]
		c.ReadCode = c.ReadCode || next.object.Sections[next.section].Flags&elf.SHF_ALLOC == 0
		for r := range next.object.Relocations(int(next.section)) {
			c.follow(next.object, r)
		}
		for _, r := range c.companions[next] {
			c.follow(next.object, r)
		}
	}
}

// markUsedSymbols finds the symbols that relocations use when no section is collected.
func (l *Link) markUsedSymbols() {
	if l.line.gcSections && !l.Partial {
		return
	}
	for _, o := range l.code() {
		for i, used := range o.usedSymbols() {
			o.symbols[i].live = o.symbols[i].live || used
		}
	}
}

// usedSymbols returns which of an object's symbols a relocation in a kept section uses.
func (o *object) usedSymbols() []bool {
	if o.surviving != nil {
		return o.surviving
	}
	used := make([]bool, len(o.Symbols))
	if !o.IR.HasMachineCode() {
		for i := range used {
			used[i] = true
		}
	}
	for _, use := range o.Uses() {
		used[use.Global] = used[use.Global] || o.isLive(use.Section)
	}
	return used
}

// describes reports whether debugging information that is kept names the symbol. GNU ld then keeps the
// symbol, though not its section.
func (o *object) describes(s *symbol) bool {
	kept, named := false, false
	for i := range o.Sections {
		section := &o.Sections[i]
		kept = kept || section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOTE && o.isLive(uint32(i))
		if strings.HasPrefix(section.Name, ".debug_") {
			for r := range o.Relocations(i) {
				named = named || r.Global >= 0 && o.symbols[r.Global] == s
			}
		}
	}
	return kept && named
}

func (c *collector) index(o *object) {
	accompany := func(section, companion uint32) {
		key := liveSection{o, section}
		c.companions[key] = append(c.companions[key], objfile.Relocation{Global: -1, Section: companion})
	}
	firstOfGroup := map[int32]uint32{}
	for i := range o.Sections {
		s, number := &o.Sections[i], uint32(i)
		if s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		if s.Flags&elf.SHF_LINK_ORDER != 0 {
			accompany(s.Link, number)
		}
		if first, ok := firstOfGroup[s.Group]; ok {
			accompany(first, number)
			accompany(number, first)
		} else if s.Group != 0 && c.does.has(keepsWholeGroups) {
			firstOfGroup[s.Group] = number
		}
		if !strings.Contains(s.Name, ".") {
			c.byName[s.Name] = append(c.byName[s.Name], liveSection{o, number})
		}
	}
}

const shfRetain = 0x200000

func isAlwaysKept(s *objfile.Section) bool {
	if s.Type == elf.SHT_INIT_ARRAY || s.Type == elf.SHT_FINI_ARRAY || s.Type == elf.SHT_PREINIT_ARRAY ||
		s.Type == elf.SHT_NOTE || s.Flags&shfRetain != 0 {
		return true
	}
	for _, name := range []string{".init", ".fini", ".ctors", ".dtors", ".jcr", ".init_array", ".fini_array"} {
		if rest, ok := strings.CutPrefix(s.Name, name); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}

func (c *collector) markRoots(o *object) {
	for i := range o.Sections {
		switch s := &o.Sections[i]; {
		case s.Flags&elf.SHF_ALLOC == 0:
		case s.Name == ".eh_frame":
			c.indexFrames(o, i)
		case isAlwaysKept(s):
			c.mark(o, uint32(i))
		}
	}
}

func (c *collector) indexFrames(o *object, section int) {
	functions, personalities := o.FrameRecords(section)
	for _, r := range personalities {
		if c.does.has(keepsPersonalityRoutines) {
			c.follow(o, r)
		}
	}
	for _, record := range functions {
		key := liveSection{o, record[0].Section}
		if record[0].Global >= 0 {
			key.section = o.Symbols[record[0].Global].Section
		}
		for _, table := range record[1:] {
			c.companions[key] = append(append(c.companions[key], table), personalities...)
			if c.does.has(keepsExceptionTables) && o.Sections[table.Section].Group == 0 {
				c.follow(o, table)
			}
		}
	}
}

func (c *collector) follow(o *object, r objfile.Relocation) {
	if r.Global >= 0 {
		c.markSymbol(o.symbols[r.Global])
	} else {
		c.mark(o, r.Section)
	}
}

func (c *collector) markDefinition(s *symbol) {
	if c.compiled != nil && (s.owner == nil || s.owner.bytecode) {
		at := c.compiled.definitions[s]
		c.mark(at.object, at.section)
	} else if s.owner != nil && (!s.synthetic || !c.does.has(collectsOverriddenByDefsym)) {
		c.mark(s.owner, s.definition.Section)
	}
}

func (c *collector) markSymbol(s *symbol) {
	if s.live {
		return
	}
	if s.live = true; s.owner != nil || c.compiled != nil && c.compiled.definitions[s].object != nil {
		c.markDefinition(s)
	} else if name, ok := boundedSection(s.name); ok && !c.line.startStopGC.or(!c.does.has(keepsStartStopSections)) || strings.HasPrefix(name, "__libc_") {
		for _, section := range c.byName[name] {
			c.mark(section.object, section.section)
		}
	}
}

func (c *collector) mark(o *object, section uint32) {
	if section == 0 || o.live[section] || o.isDiscarded(section) {
		return
	}
	// .eh_frame names every function, so it must keep none of them.
	if o.live[section] = true; o.Sections[section].Name != ".eh_frame" {
		c.queue = append(c.queue, liveSection{o, section})
	}
}
