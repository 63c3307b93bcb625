package artifact

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/klauspost/compress/flate"
)

// readZip unpacks a wheel as pip installs it, and any other zip as unzip does.
func (a *Artifact) readZip(u *unpacker, from io.ReaderAt) error {
	archive, err := zip.NewReader(from, u.packed)
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("its table of contents is missing or damaged; it may be truncated")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	// archive/zip lets no entry outgrow its stated size, so a bomb is refused before anything is written.
	var total int64
	for _, file := range archive.File {
		if err := u.afford(int64(file.UncompressedSize64)); err != nil {
			return err
		}
		total += int64(file.UncompressedSize64)
		if err := u.afford(total); err != nil {
			return err
		}
	}
	if parts := condaParts(archive.File); parts != nil {
		return u.readCondaParts(parts)
	}
	if err := a.readWheel(archive.File); err != nil {
		return err
	}
	for _, file := range archive.File {
		if err := u.addZipEntry(file, a.wheel); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) addZipEntry(file *zip.File, wheel *wheelLayout) error {
	if err := u.countEntry(); err != nil {
		return err
	}
	name, mode := file.Name, file.Mode()
	// Windows PowerShell parts names with backslashes, which unzip takes for slashes in an archive made on DOS.
	if madeOnDOS := file.CreatorVersion>>8 == 0; madeOnDOS && !strings.Contains(name, "/") {
		if name = strings.ReplaceAll(name, `\`, "/"); strings.HasSuffix(name, "/") {
			mode |= fs.ModeDir
		}
	}
	if wheel != nil {
		if _, err := u.split(name); err != nil {
			return err
		}
		name = wheel.install(name)
	}
	if mode.IsDir() {
		return u.add(name, u.newFolder())
	}
	if encrypted := file.Flags&1 != 0; encrypted {
		return fmt.Errorf("entry %q is encrypted", file.Name)
	}
	body, err := file.Open()
	if err != nil {
		return fmt.Errorf("entry %q: %w", file.Name, err)
	}
	defer func() { _ = body.Close() }()
	// pip writes a link's target as the text of a plain file.
	if mode&fs.ModeSymlink == 0 || wheel != nil {
		return u.addFile(name, Access{Mode: mode.Perm()}, int64(file.UncompressedSize64), &meter{from: body, u: u})
	}
	target, err := io.ReadAll(io.LimitReader(&meter{from: body, u: u}, syscall.PathMax))
	if err != nil {
		return fmt.Errorf("entry %q: %w", file.Name, err)
	}
	return u.add(name, &node{target: string(target)})
}
