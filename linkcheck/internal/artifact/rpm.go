package artifact

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/sassoftware/go-rpmutils/cpio"
)

// An RPM is a lead, a header of signatures, the header proper and a compressed cpio archive. The headers are read here
// because the library's own reader brings cgo with it.

const (
	tagFileSizes  = 1028
	tagFileModes  = 1030
	tagRequires   = 1049
	tagFileInodes = 1096
	tagDirIndexes = 1116
	tagBaseNames  = 1117
	tagDirNames   = 1118
	tagLongSizes  = 5008
	tagFileCaps   = 5010
)

var errRPMHeader = errors.New("its RPM header is damaged")

// rpmHeader holds arrays by tag.
type rpmHeader struct {
	index []struct{ Tag, Type, Offset, Count uint32 }
	data  []byte
}

func readRPMHeader(from io.Reader, align uint32) (h rpmHeader, err error) {
	// These are rpm's own limits.
	const magic, mostEntries, mostBytes = 0x8eade801, 0xffff, 256 << 20
	var intro struct{ Magic, _, Entries, Size uint32 }
	if err := binary.Read(from, binary.BigEndian, &intro); err != nil {
		return h, err
	}
	if intro.Magic != magic || intro.Entries > mostEntries || intro.Size > mostBytes {
		return h, errRPMHeader
	}
	h.index = make([]struct{ Tag, Type, Offset, Count uint32 }, intro.Entries)
	if err := binary.Read(from, binary.BigEndian, h.index); err != nil {
		return h, err
	}
	h.data, err = io.ReadAll(io.LimitReader(from, int64((intro.Size+align-1)/align*align)))
	return h, err
}

func (h rpmHeader) find(tag uint32) (data []byte, count int) {
	for _, entry := range h.index {
		if entry.Tag == tag && int64(entry.Offset) <= int64(len(h.data)) {
			data = h.data[entry.Offset:]
			return data, int(min(entry.Count, uint32(len(data))))
		}
	}
	return nil, 0
}

func (h rpmHeader) strings(tag uint32) []string {
	data, count := h.find(tag)
	all := strings.SplitN(string(data), "\x00", count+1)
	return all[:min(count, len(all))]
}

func (h rpmHeader) numbers(tag uint32, width int) []uint64 {
	data, count := h.find(tag)
	values := make([]uint64, min(count, len(data)/width))
	for i := range values {
		for _, b := range data[i*width:][:width] {
			values[i] = values[i]<<8 | uint64(b)
		}
	}
	return values
}

// rpmFile is what the header says of a file. A large or new package has no other record of it.
type rpmFile struct {
	name    string
	mode    uint64
	size    int64
	capable bool
	// holder is the last of its hard links, which alone has content.
	holder *rpmFile
}

func (h rpmHeader) files() ([]*rpmFile, error) {
	names, dirs, dirOf := h.strings(tagBaseNames), h.strings(tagDirNames), h.numbers(tagDirIndexes, 4)
	modes, inodes, caps := h.numbers(tagFileModes, 2), h.numbers(tagFileInodes, 4), h.strings(tagFileCaps)
	sizes := append(h.numbers(tagLongSizes, 8), h.numbers(tagFileSizes, 4)...)
	if min(len(dirOf), len(modes), len(sizes)) < len(names) {
		return nil, errRPMHeader
	}
	files, holders := make([]*rpmFile, len(names)), map[uint64]*rpmFile{}
	for i := len(names) - 1; i >= 0; i-- {
		if dirOf[i] >= uint64(len(dirs)) || int64(sizes[i]) < 0 || len(dirs[dirOf[i]]) >= syscall.PathMax {
			return nil, errRPMHeader
		}
		f := &rpmFile{name: dirs[dirOf[i]] + names[i], mode: modes[i], size: int64(sizes[i]), capable: i < len(caps) && caps[i] != ""}
		switch kind := f.mode & syscall.S_IFMT; {
		case kind == syscall.S_IFREG && i < len(inodes) && inodes[i] != 0 && holders[inodes[i]] != nil:
			f.holder, f.size = holders[inodes[i]], 0
		case kind == syscall.S_IFREG && i < len(inodes):
			holders[inodes[i]] = f
		case kind != syscall.S_IFREG && kind != syscall.S_IFLNK:
			f.size = 0
		}
		files[i] = f
	}
	return files, nil
}

func (a *Artifact) readRPM(u *unpacker, file io.Reader) error {
	const leadSize = 96
	from := bufio.NewReader(file)
	if _, err := from.Discard(leadSize); err != nil {
		return err
	}
	if _, err := readRPMHeader(from, 8); err != nil {
		return err
	}
	header, err := readRPMHeader(from, 1)
	if err != nil {
		return err
	}
	for _, name := range header.strings(tagRequires) {
		a.require(name)
	}
	files, err := header.files()
	if err != nil {
		return err
	}
	plain, release, err := decompress(from)
	if err != nil {
		return err
	}
	defer release()
	return u.readPayload(&meter{from: plain, u: u}, files)
}

func (u *unpacker) readPayload(from io.Reader, files []*rpmFile) error {
	sizes, byName := make([]int64, len(files)), map[string]*rpmFile{}
	for i, f := range files {
		sizes[i], byName[strings.TrimPrefix(f.name, "/")] = f.size, f
	}
	archive := cpio.NewReaderWithSizes(cutShort{from}, sizes)
	var links []*rpmFile
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		f := byName[strings.TrimPrefix(entry.Filename(), "./")]
		if entry.IsStripped() {
			f = files[entry.Index()]
		}
		if f == nil {
			return errors.New("its payload has a file that its header lacks")
		}
		if f.holder != nil {
			links = append(links, f)
		} else if err := u.addRPMFile(f, archive); err != nil {
			return err
		}
	}
	for _, f := range links {
		if err := u.addHardLink(f.name, f.holder.name); err != nil {
			return err
		}
	}
	return nil
}

// cutShort keeps the end of a stream from passing for cpio's end mark.
type cutShort struct{ io.Reader }

func (r cutShort) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		if err = nil; n == 0 {
			err = io.ErrUnexpectedEOF
		}
	}
	return n, err
}

func (u *unpacker) addRPMFile(f *rpmFile, body io.Reader) error {
	if err := u.countEntry(); err != nil {
		return err
	}
	switch f.mode & syscall.S_IFMT {
	case syscall.S_IFDIR:
		return u.add(f.name, u.newFolder())
	case syscall.S_IFLNK:
		target, err := io.ReadAll(io.LimitReader(body, syscall.PathMax))
		return errors.Join(err, u.add(f.name, &node{target: string(target)}))
	case syscall.S_IFREG:
		access := Access{Mode: fs.FileMode(f.mode).Perm(), Capable: f.capable}
		if f.mode&syscall.S_ISUID != 0 {
			access.Mode |= fs.ModeSetuid
		}
		if f.mode&syscall.S_ISGID != 0 {
			access.Mode |= fs.ModeSetgid
		}
		return u.addFile(f.name, access, f.size, body)
	}
	return nil
}
