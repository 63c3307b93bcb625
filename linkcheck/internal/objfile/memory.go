package objfile

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// Smaller files are read, which is faster than mapping them.
	mapFrom = 16 << 10
	// A process may hold only 65,530 maps. Past manyMaps, the rest are saved for large files.
	manyMaps        = 20_000
	mapFromWithMany = 1 << 20
)

// fileMemory holds the bytes of files.
type fileMemory struct {
	mu   sync.Mutex
	maps []mapping
}

type mapping struct {
	start unsafe.Pointer
	size  uintptr // whole pages
}

// OpenFile opens for reading. A pipe that has taken the file's place cannot hold it up, and Go spares
// four calls of fcntl.
func OpenFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

func (m *fileMemory) load(path string) ([]byte, error) {
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !m.shouldMap(info.Size()) {
		data := make([]byte, info.Size())
		if _, err := io.ReadFull(file, data); err != nil {
			return nil, fmt.Errorf("%s changed while it was read: %w", path, err)
		}
		return data, nil
	}
	page := uintptr(os.Getpagesize())
	size := (uintptr(info.Size()) + page - 1) / page * page
	start, err := unix.MmapPtr(int(file.Fd()), 0, nil, size, unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, &fs.PathError{Op: "mmap", Path: path, Err: err}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.maps = append(m.maps, mapping{start, size})
	return unsafe.Slice((*byte)(start), info.Size()), nil
}

func (m *fileMemory) shouldMap(size int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return size >= mapFromWithMany || size >= mapFrom && len(m.maps) < manyMaps
}

// release unmaps neighbours in one call, since each call interrupts every core.
func (m *fileMemory) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	slices.SortFunc(m.maps, func(a, b mapping) int { return cmp.Compare(uintptr(a.start), uintptr(b.start)) })
	for len(m.maps) > 0 {
		run := mapping{start: m.maps[0].start}
		for ; len(m.maps) > 0 && uintptr(m.maps[0].start) == uintptr(run.start)+run.size; m.maps = m.maps[1:] {
			run.size += m.maps[0].size
		}
		_ = unix.MunmapPtr(run.start, run.size)
	}
}
