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
func (u *unpacker) readZip(from io.ReaderAt, size int64) (Kind, error) {
	archive, err := zip.NewReader(from, size)
	if errors.Is(err, zip.ErrFormat) {
		return "", errors.New("its table of contents is missing or damaged; it may be truncated")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return "", err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	// archive/zip lets no entry outgrow its stated size, so a bomb is refused before anything is written.
	var total int64
	for _, file := range archive.File {
		if err := u.afford(int64(file.UncompressedSize64)); err != nil {
			return "", err
		}
		total += int64(file.UncompressedSize64)
		if err := u.afford(total); err != nil {
			return "", err
		}
	}
	kind := Archive
	if isWheel(archive.File) {
		kind = Wheel
	}
	for _, file := range archive.File {
		if err := u.addZipEntry(file, kind); err != nil {
			return "", err
		}
	}
	return kind, nil
}

func (u *unpacker) addZipEntry(file *zip.File, kind Kind) error {
	if err := u.countEntry(); err != nil {
		return err
	}
	name, mode := file.Name, file.Mode()
	if kind == Wheel {
		name = installedName(name)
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
	if mode&fs.ModeSymlink == 0 || kind == Wheel {
		return u.addFile(name, mode, int64(file.UncompressedSize64), &meter{from: body, u: u})
	}
	target, err := io.ReadAll(io.LimitReader(&meter{from: body, u: u}, syscall.PathMax))
	if err != nil {
		return fmt.Errorf("entry %q: %w", file.Name, err)
	}
	return u.add(name, &node{target: string(target)})
}

// isWheel asks for exactly one distribution, as pip does: a zip of site-packages holds several.
func isWheel(files []*zip.File) bool {
	described := map[string]bool{}
	for _, file := range files {
		if dir, name, _ := strings.Cut(file.Name, "/"); strings.HasSuffix(dir, ".dist-info") && name == "WHEEL" {
			described[dir] = true
		}
	}
	return len(described) == 1
}

func installedName(name string) string {
	dir, rest, _ := strings.Cut(name, "/")
	if scheme, inner, _ := strings.Cut(rest, "/"); strings.HasSuffix(dir, ".data") && (scheme == "platlib" || scheme == "purelib") {
		return inner
	}
	return name
}
