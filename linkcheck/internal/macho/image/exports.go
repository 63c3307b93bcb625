package image

import "cmp"

func (r *reader) readExports() error {
	if r.trie == nil {
		return r.readDefined()
	}
	return r.readTrie(r.trie)
}

// readTrie walks the export trie. A node has the size of its symbol's entry, that entry if a name ends there, and
// its edges, each a piece of a name and the offset of another node.
func (r *reader) readTrie(c *cursor) error {
	type node struct {
		name   string
		offset uint64
	}
	if !c.more() {
		return nil
	}
	visited := make([]bool, len(c.data))
	for pending := []node{{}}; len(pending) > 0 && c.err == nil; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if c.seek(next.offset); c.err != nil || visited[c.at] {
			c.fail("has a loop")
			break
		}
		visited[c.at] = true
		if size := min(c.uleb(), uint64(len(c.data))); size > 0 {
			end := uint64(c.at) + size
			r.Exports[next.name] = r.readExport(c, next.name)
			c.seek(end)
		}
		for range c.uint8() {
			r.spend(c, len(next.name))
			pending = append(pending, node{next.name + r.own(c, c.text()), c.uleb()})
		}
	}
	return c.err
}

func (r *reader) readExport(c *cursor, name string) Export {
	const reexportFlag = 8
	if c.uleb()&reexportFlag == 0 {
		return Export{}
	}
	export := Export{From: largeOrdinal(c), Name: cmp.Or(r.own(c, c.text()), name)}
	if export.From < 1 || int(export.From) > len(r.Needs) {
		c.fail("re-exports a symbol from library %d of %d", export.From, len(r.Needs))
	}
	return export
}
