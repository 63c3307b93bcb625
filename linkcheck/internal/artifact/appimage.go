package artifact

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	diskfile "github.com/diskfs/go-diskfs/backend/file"
	"github.com/diskfs/go-diskfs/filesystem/squashfs"
)

// readAppImage unpacks the squashfs that follows the launcher's section headers.
func (u *unpacker) readAppImage(file *os.File) error {
	start, err := launcherSize(file)
	if err != nil {
		return err
	}
	var superblock struct {
		Magic [4]byte
		_     [36]byte
		Size  int64
	}
	if err := binary.Read(io.NewSectionReader(file, start, u.packed), binary.LittleEndian, &superblock); err != nil {
		return err
	}
	if string(superblock.Magic[:]) != "hsqs" {
		return errors.New("no squashfs follows its launcher; give the folder that --appimage-extract makes")
	}
	if superblock.Size > u.packed-start {
		return io.ErrUnexpectedEOF
	}
	contents, err := squashfs.ReadWithOptions(diskfile.New(file, true), u.packed-start, start, 0, squashfs.WithZstdMaxMemory(largestWindow()))
	if err != nil {
		return err
	}
	return u.addSquashed(contents, ".")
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

func (u *unpacker) addSquashed(contents *squashfs.FileSystem, dir string) error {
	entries, err := contents.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		info, _ := entries[i].Info()
		name := path.Join(dir, info.Name())
		switch err = u.countEntry(); {
		case err != nil:
		case path.Dir(name) != dir || path.Base(name) != info.Name():
			err = errors.New("its squashfs has a damaged name")
		case info.IsDir():
			if err = u.add(name, u.newFolder()); err == nil {
				err = u.addSquashed(contents, name)
			}
		case info.Mode()&fs.ModeSymlink != 0:
			stat, _ := info.Sys().(*squashfs.StatT)
			err = u.add(name, &node{target: stat.LinkTarget})
		case info.Mode().IsRegular():
			var body fs.File
			if body, err = contents.Open(name); err == nil {
				err = u.addFile(name, Access{Mode: info.Mode().Perm()}, info.Size(), &meter{from: body, u: u})
			}
		}
	}
	return err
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
