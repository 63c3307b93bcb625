package image

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// cursor reads a table from the front. After its first error it is at the end, and returns zeros.
type cursor struct {
	data []byte
	at   int
	what string
	err  error
}

func (c *cursor) more() bool { return c.at < len(c.data) }

func (c *cursor) fail(format string, args ...any) {
	if c.at = len(c.data); c.err == nil {
		c.err = fmt.Errorf("its "+c.what+" "+format, args...)
	}
}

// part returns a cursor over a range of the same data. If that is out of bounds, both have the error.
func (c *cursor) part(offset, size uint64, what string) *cursor {
	if whole := uint64(len(c.data)); size > 0 && (offset > whole || size > whole-offset) && c.err == nil {
		c.err = fmt.Errorf("it ends before its %s does", what)
	}
	if c.err != nil || size == 0 {
		return &cursor{what: what, err: c.err}
	}
	return &cursor{data: c.data[offset : offset+size], what: what}
}

func (c *cursor) seek(offset uint64) {
	if offset >= uint64(len(c.data)) {
		c.fail("points outside itself")
	} else if c.err == nil {
		c.at = int(offset)
	}
}

// fixed returns a field of a known, small size.
func (c *cursor) fixed(size int) []byte {
	if size > len(c.data)-c.at {
		c.fail("is cut short")
		return make([]byte, size)
	}
	c.at += size
	return c.data[c.at-size : c.at]
}

func (c *cursor) uint8() uint8 { return c.fixed(1)[0] }

func (c *cursor) uint32() uint32 { return binary.LittleEndian.Uint32(c.fixed(4)) }

// decode fills one of debug/macho's layouts.
func decode[T any](c *cursor) (value T) {
	_, _ = binary.Decode(c.fixed(binary.Size(value)), binary.LittleEndian, &value) // the size is right
	return value
}

func (c *cursor) uleb() uint64 {
	value, size := binary.Uvarint(c.data[c.at:])
	if size <= 0 {
		c.fail("has a number that is cut short or too large")
		return 0
	}
	c.at += size
	return value
}

// skipLEB passes over a number that may be signed.
func (c *cursor) skipLEB() {
	for c.uint8() >= 0x80 {
		continue
	}
}

// text reads up to a zero byte.
func (c *cursor) text() []byte {
	text, _, ended := bytes.Cut(c.data[c.at:], []byte{0})
	if !ended {
		c.fail("has a name with no end")
		return nil
	}
	c.at += len(text) + 1
	return text
}
