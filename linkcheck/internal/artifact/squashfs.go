package artifact

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// squashfs reads every table as a stream. go-diskfs allocates by the sizes that an inode states, so
// a damaged one ends the process.
type squashfs struct {
	superblock
	file *io.SectionReader
	zstd *zstd.Decoder
	// recent holds blocks that many files share: those of the tables, and fragments.
	recent map[int64][]byte
}

type superblock struct {
	Magic                          [4]byte
	_, _, BlockSize, FragmentCount uint32
	Compressor                     uint16
	_                              [5]uint16
	Root                           inodeRef
	Size, _, _                     int64
	Inodes, Folders, Fragments     int64
}

// inodeRef is the place of a table's block, and in its low 16 bits a place in that block.
type inodeRef int64

const (
	tableBlockSize                   = 8192
	zlibBlocks, xzBlocks, zstdBlocks = 1, 4, 6
)

var errSquashfs = errors.New("its squashfs is damaged")

func openSquashfs(file *io.SectionReader) (s *squashfs, err error) {
	s = &squashfs{file: file, recent: map[int64][]byte{}}
	switch err := readFields(file, &s.superblock); {
	case err != nil:
		return nil, err
	case string(s.Magic[:]) != "hsqs" || s.Compressor != zlibBlocks && s.Compressor != xzBlocks && s.Compressor != zstdBlocks:
		return nil, errors.New("no squashfs with gzip, xz or zstd follows its launcher; give the folder that --appimage-extract makes")
	case s.Size > file.Size():
		return nil, io.ErrUnexpectedEOF
	case s.BlockSize < 4<<10 || s.BlockSize > 1<<20:
		return nil, errSquashfs
	}
	s.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	return s, err
}

func readFields[T any](from io.Reader, fields *T) error {
	if err := binary.Read(from, binary.LittleEndian, fields); !errors.Is(err, io.EOF) {
		return err
	}
	return io.ErrUnexpectedEOF
}

func (s *squashfs) block(at int64, size uint32, stored bool) (data []byte, err error) {
	var from io.Reader = io.NewSectionReader(s.file, at, int64(size))
	switch {
	case stored:
	case s.Compressor == zlibBlocks:
		from, err = zlib.NewReader(from)
	case s.Compressor == xzBlocks:
		from, err = xz.NewReader(bufio.NewReader(from))
	default:
		from, err = s.zstd, s.zstd.Reset(from)
	}
	most := max(int(s.BlockSize), tableBlockSize)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(from, int64(most)+1))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSquashfs, err)
	} else if len(data) == 0 || len(data) > most {
		return nil, errSquashfs
	}
	return data, nil
}

func (s *squashfs) sharedBlock(at int64, size uint32, stored bool) (data []byte, err error) {
	const most = 64
	if data = s.recent[at]; data == nil {
		if data, err = s.block(at, size, stored); len(s.recent) == most {
			clear(s.recent)
		}
		s.recent[at] = data
	}
	return data, err
}

// blocks joins what next returns into one stream.
type blocks struct {
	rest []byte
	next func() ([]byte, error)
}

func (b *blocks) Read(p []byte) (_ int, err error) {
	if len(b.rest) == 0 {
		b.rest, err = b.next()
	}
	n := copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, err
}

// table reads metadata from an offset in the block at a place.
func (s *squashfs) table(at int64, offset int) io.Reader {
	return &blocks{next: func() ([]byte, error) {
		const storedBit = 1 << 15
		var header uint16
		if at < 0 || readFields(io.NewSectionReader(s.file, at, 2), &header) != nil {
			return nil, errSquashfs
		}
		data, err := s.sharedBlock(at+2, uint32(header&^storedBit), header&storedBit != 0)
		if err != nil || offset > len(data) {
			return nil, cmp.Or(err, errSquashfs)
		}
		data, at, offset = data[offset:], at+2+int64(header&^storedBit), 0
		return data, nil
	}}
}

// inode has a body, a target or a listing, unless it is a device or the like.
type inode struct {
	mode    fs.FileMode
	size    int64
	body    io.Reader
	target  string
	listing *io.LimitedReader
}

func (s *squashfs) inode(at inodeRef) (node inode, err error) {
	const folder, file, link, longFolder, longFile, longLink = 1, 2, 3, 8, 9, 10
	from := s.table(s.Inodes+int64(at>>16), int(at&0xffff))
	var header struct {
		Kind, Mode uint16
		_          [3]uint32
	}
	if err := readFields(from, &header); err != nil {
		return node, err
	}
	node.mode = fs.FileMode(header.Mode).Perm()
	// A folder's size counts three bytes that are not there.
	list := func(block uint32, offset uint16, size uint32) {
		node.listing = &io.LimitedReader{R: s.table(s.Folders+int64(block), int(offset)), N: int64(size) - 3}
	}
	switch header.Kind {
	case folder:
		var f struct {
			Block, _     uint32
			Size, Offset uint16
		}
		err = readFields(from, &f)
		list(f.Block, f.Offset, uint32(f.Size))
	case longFolder:
		var f struct {
			_, Size, Block, _ uint32
			_, Offset         uint16
		}
		err = readFields(from, &f)
		list(f.Block, f.Offset, f.Size)
	case file:
		var f struct{ Start, Fragment, Offset, Size uint32 }
		err = readFields(from, &f)
		node.size, node.body = int64(f.Size), s.body(from, extent{Start: int64(f.Start), Size: int64(f.Size), Fragment: f.Fragment, Offset: f.Offset})
	case longFile:
		var f extent
		err = readFields(from, &f)
		node.size, node.body = f.Size, s.body(from, f)
	case link, longLink:
		var f struct{ _, Size uint32 }
		if err = readFields(from, &f); err == nil {
			node.target, err = readName(from, int64(f.Size))
		}
	}
	return node, err
}

func readName(from io.Reader, size int64) (string, error) {
	if size == 0 || size >= syscall.PathMax {
		return "", errSquashfs
	}
	name := make([]byte, size)
	_, err := io.ReadFull(from, name)
	return string(name), err
}

func (folder inode) each(visit func(name string, at inodeRef) error) error {
	for folder.listing.N > 0 {
		var run struct{ Last, Block, _ uint32 }
		err := readFields(folder.listing, &run)
		for i := int64(0); i <= int64(run.Last) && err == nil; i++ {
			var entry struct{ Offset, _, _, LastByte uint16 }
			err = readFields(folder.listing, &entry)
			name, unnamed := readName(folder.listing, int64(entry.LastByte)+1)
			if err != nil || unnamed != nil || name == "." || name == ".." || strings.Contains(name, "/") {
				return errSquashfs
			}
			err = visit(name, inodeRef(run.Block)<<16|inodeRef(entry.Offset))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// extent says where a file's blocks start, and which fragment holds its tail.
type extent struct {
	Start, Size, _         int64
	_, Fragment, Offset, _ uint32
}

const storedData = 1 << 24

// body takes the rest of the inode, which is the size of each block.
func (s *squashfs) body(sizes io.Reader, e extent) io.Reader {
	const noFragment = 1<<32 - 1
	return &blocks{next: func() (data []byte, err error) {
		wanted, size := min(e.Size, int64(s.BlockSize)), uint32(0)
		switch {
		case wanted <= 0:
			return nil, io.EOF
		case wanted < int64(s.BlockSize) && e.Fragment != noFragment:
			data, err = s.fragment(e.Fragment)
			data = data[min(int(e.Offset), len(data)):]
		case readFields(sizes, &size) != nil || e.Start < 0:
		case size == 0: // a hole
			data = make([]byte, wanted)
		default:
			data, err = s.block(e.Start, size&^storedData, size&storedData != 0)
		}
		if int64(len(data)) < wanted {
			return nil, cmp.Or(err, errSquashfs)
		}
		e.Start, e.Size = e.Start+int64(size&^storedData), e.Size-wanted
		return data[:wanted], nil
	}}
}

func (s *squashfs) fragment(index uint32) ([]byte, error) {
	const entrySize, perBlock = 16, tableBlockSize / 16
	var at int64
	var entry struct {
		Start int64
		Size  uint32
	}
	if index >= s.FragmentCount || s.Fragments < 0 || readFields(io.NewSectionReader(s.file, s.Fragments+8*int64(index/perBlock), 8), &at) != nil ||
		readFields(s.table(at, int(index%perBlock)*entrySize), &entry) != nil || entry.Start < 0 {
		return nil, errSquashfs
	}
	return s.sharedBlock(entry.Start, entry.Size&^storedData, entry.Size&storedData != 0)
}
