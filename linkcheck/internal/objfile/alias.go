package objfile

import "debug/elf"

// StrongAlias returns the strong variable at the address of a weak one, as __environ is for environ.
// A prediction has no addresses, and so no aliases.
func (s *Module) StrongAlias(name string) (Symbol, bool) {
	d := s.dynamic
	if d == nil {
		return Symbol{}, false
	}
	d.aliasesOnce.Do(d.findAliases)
	alias, ok := d.aliases[name]
	return alias, ok
}

func (d *dynamicFile) findAliases() {
	address := func(i int) uint64 { return d.word(d.entry(i), d.pick(4, 8)) }
	strong := map[uint64]int{}
	var weak []int
	for i := 1; i < d.count(); i++ {
		switch s := d.symbol(i); {
		case !d.exported(i) || s.Absolute || elf.SymType(s.Type) != elf.STT_OBJECT:
		case s.Weak:
			weak = append(weak, i)
		case strong[address(i)] == 0:
			strong[address(i)] = i
		}
	}
	d.aliases = map[string]Symbol{}
	for _, i := range weak {
		if at := strong[address(i)]; at != 0 {
			name, _ := d.name(i)
			d.aliases[name], _ = d.named(at)
		}
	}
}
