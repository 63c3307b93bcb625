package objfile

import (
	"encoding/binary"
)

// Encode returns all that is known of a predicted module. Equal modules give equal bytes.
func (s *Module) Encode() []byte {
	const usualSymbolSize = 32
	s.decode()
	c := coder{data: make([]byte, 0, usualSymbolSize*(len(s.imports)+len(s.exports)))}
	c.header(s)
	c.symbols(s)
	return c.data
}

// DecodeModule takes what Encode returned in this build of the program, and nothing else. Names point into it.
func DecodeModule(data []byte) *Module {
	c, module := coder{data: data, reading: true}, &Module{}
	c.header(module)
	module.encoded = c.data
	return module
}

// decode comes before any use of a prediction's symbols.
func (s *Module) decode() {
	if s.encoded != nil {
		s.decodeOnce.Do(s.decodeSymbols)
	}
}

func (s *Module) decodeSymbols() {
	c := coder{data: s.encoded, reading: true}
	c.symbols(s)
	s.SetExports(s.exports)
}

// coder writes values or reads them back, so that one list of fields serves both ways.
type coder struct {
	data    []byte
	reading bool
}

func (c *coder) header(m *Module) {
	c.arch(&m.Arch)
	for _, value := range []*string{&m.Path, &m.SONAME, &m.Interpreter, &m.Unloadable} {
		c.text(value)
	}
	for _, list := range []*[]string{&m.Needed, &m.RPath, &m.RunPath, &m.Versions} {
		codeList(c, list, c.text)
	}
	c.flags(&m.Program, &m.Static, &m.NoDefaultLibs, &m.RELR, &m.Partial)
	codeList(c, &m.VersionNeeds, func(need *VersionNeed) {
		c.text(&need.Library)
		c.text(&need.Version)
		c.flags(&need.Weak)
	})
}

func (c *coder) symbols(m *Module) {
	codeList(c, &m.imports, c.symbol)
	codeList(c, &m.exports, c.symbol)
}

func (c *coder) arch(a *Arch) {
	codeNumber(c, &a.Class)
	codeNumber(c, &a.Data)
	codeNumber(c, &a.Machine)
	c.flags(&a.Windows)
}

func (c *coder) symbol(s *Symbol) {
	c.text(&s.Name)
	c.text(&s.Version)
	codeNumber(c, &s.Hash)
	codeNumber(c, &s.Section)
	codeNumber(c, &s.Kind)
	codeNumber(c, &s.Type)
	codeNumber(c, &s.Visibility)
	c.flags(&s.Weak, &s.Unique, &s.NonDefault, &s.Absolute, &s.Zeroed, &s.Unused, &s.Doubtful, &s.Untyped, &s.Alias)
}

func (c *coder) text(value *string) {
	length := len(*value)
	codeNumber(c, &length)
	if c.reading {
		*value, c.data = text(c.data[:length]), c.data[length:]
	} else {
		c.data = append(c.data, *value...)
	}
}

func (c *coder) flags(values ...*bool) {
	var bits uint32
	for i, value := range values {
		if *value {
			bits |= 1 << i
		}
	}
	codeNumber(c, &bits)
	for i := 0; c.reading && i < len(values); i++ {
		*values[i] = bits>>i&1 != 0
	}
}

func codeNumber[T ~uint8 | ~uint16 | ~uint32 | ~int32 | ~int](c *coder, value *T) {
	if c.reading {
		number, size := binary.Uvarint(c.data)
		*value, c.data = T(number), c.data[size:]
	} else {
		c.data = binary.AppendUvarint(c.data, uint64(*value))
	}
}

// codeList reads an empty list back as nil.
func codeList[T any](c *coder, list *[]T, item func(*T)) {
	length := len(*list)
	codeNumber(c, &length)
	if c.reading && length > 0 {
		*list = make([]T, length)
	}
	for i := range *list {
		item(&(*list)[i])
	}
}
