package artifact

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"path"
	"strings"
)

// readAppImage unpacks the squashfs that follows the launcher's section headers.
func (u *unpacker) readAppImage(file *os.File) error {
	start, err := launcherSize(file)
	if err != nil {
		return err
	}
	image, err := openSquashfs(io.NewSectionReader(file, start, max(u.packed-start, 0)))
	if err != nil {
		return err
	}
	defer image.zstd.Close()
	return u.addSquashed(image, "", image.Root)
}

func launcherSize(file io.ReaderAt) (int64, error) {
	var ident [elf.EI_NIDENT]byte
	if _, err := file.ReadAt(ident[:], 0); err != nil {
		return 0, err
	}
	order, header := binary.ByteOrder(binary.LittleEndian), io.NewSectionReader(file, 0, tarBlock)
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	if elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS32 {
		var h elf.Header32
		err := binary.Read(header, order, &h)
		return int64(h.Shoff) + int64(h.Shentsize)*int64(h.Shnum), err
	}
	var h elf.Header64
	err := binary.Read(header, order, &h)
	return int64(h.Shoff%(1<<62)) + int64(h.Shentsize)*int64(h.Shnum), err
}

// addSquashed takes "" for the top. The limit on a name's depth ends a loop of folders.
func (u *unpacker) addSquashed(image *squashfs, name string, at inodeRef) error {
	entry, err := image.inode(at)
	if err == nil {
		err = u.countEntry()
	}
	switch {
	case err != nil:
		return err
	case entry.body != nil:
		return u.addFile(name, Access{Mode: entry.mode}, entry.size, &meter{from: entry.body, u: u})
	case entry.target != "":
		return u.add(name, &node{target: entry.target})
	case entry.listing == nil:
		return nil
	case name != "":
		if err := u.add(name, u.newFolder()); err != nil {
			return err
		}
	}
	return entry.each(func(child string, at inodeRef) error { return u.addSquashed(image, path.Join(name, child), at) })
}

// appRunPath returns the library folders that AppRun names, if it sets LD_LIBRARY_PATH.
func (a *Artifact) appRunPath() (dirs []string) {
	text, _ := a.view.ReadFile(a.Top + "/AppRun")
	if !bytes.Contains(text, []byte("LD_LIBRARY_PATH")) {
		return nil
	}
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`:;"'`, r) }) {
		// The folder follows a variable or a format that stands for the top.
		if _, rest, ok := bytes.Cut(word, []byte("/")); ok && bytes.ContainsAny(word, "$%)") && bytes.Contains(rest, []byte("lib")) {
			if dir := path.Join(a.Top, string(rest)); a.IsDir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
