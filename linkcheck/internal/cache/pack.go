package cache

import (
	"bufio"
	"crypto/rand"
	"errors"
	"hash/crc32"
	"os"
)

// A Pack is an entry that is written piece by piece, and of which few pieces are ever read. It is not
// compressed, since that takes several times as long as the copying.
type Pack struct {
	blobs  *Blobs
	key    Key
	file   *os.File
	writer *bufio.Writer
	size   int64
}

// Piece says where some bytes lie in a pack.
type Piece struct {
	Pack         Key
	Offset, Size int64
	Checksum     uint32
}

// NewPack touches no file yet. The caller must Close it.
func (b *Blobs) NewPack() *Pack { return &Pack{blobs: b, key: NewKey("pack 2", rand.Text())} }

// Size counts the bytes added so far.
func (p *Pack) Size() int64 { return p.size }

// Add does not report failure. Blobs.Piece will find the piece missing.
func (p *Pack) Add(data []byte) Piece {
	if p.writer == nil {
		p.file = p.blobs.create()
		p.writer = bufio.NewWriterSize(p.file, 256<<10)
	}
	piece := Piece{Pack: p.key, Offset: p.size, Size: int64(len(data)), Checksum: crc32.ChecksumIEEE(data)}
	p.size += piece.Size
	_, _ = p.writer.Write(data) // Flush repeats the error
	return piece
}

// Close makes the pieces readable.
func (p *Pack) Close() {
	if p.file != nil {
		p.blobs.publish(p.file, p.key, p.writer.Flush())
	}
}

// Piece returns what Pack.Add was given, if it is there and whole.
func (b *Blobs) Piece(piece Piece) ([]byte, bool) {
	file, err := os.Open(b.Path(piece.Pack))
	if err != nil {
		return nil, false
	}
	data := make([]byte, piece.Size)
	_, err = file.ReadAt(data, piece.Offset)
	return data, errors.Join(err, file.Close()) == nil && crc32.ChecksumIEEE(data) == piece.Checksum
}
