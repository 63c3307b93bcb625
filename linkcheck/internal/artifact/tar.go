package artifact

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// readTar takes a plain or compressed tarball.
func (u *unpacker) readTar(from io.Reader) error {
	plain, release, err := decompress(from)
	if err != nil {
		return err
	}
	defer release()
	stream := &meter{from: plain, u: u}
	archive := tar.NewReader(stream)
	for {
		end := (stream.count + tarBlock - 1) / tarBlock * tarBlock
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			// Only the missing end mark shows a cut between entries. Some image builders write none.
			if stream.count <= end && u.layer == 0 {
				return io.ErrUnexpectedEOF
			}
			// The checksum of a compressed stream comes last.
			_, err = io.Copy(io.Discard, stream)
			return err
		case errors.Is(err, tar.ErrHeader) && end == 0:
			return errors.New("it does not hold a tar archive")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		}
		start := stream.count
		if err := u.addTarEntry(header, archive); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return fmt.Errorf("entry %q: %w", header.Name, err)
		}
		// The holes of a sparse file pass the meter by.
		if err := u.spend(max(header.Size-(stream.count-start), 0)); err != nil {
			return err
		}
	}
}

func (u *unpacker) addTarEntry(header *tar.Header, body io.Reader) error {
	if err := errors.Join(u.countEntry(), u.afford(header.Size)); err != nil {
		return err
	}
	_, capable := header.PAXRecords["SCHILY.xattr."+capabilityAttribute]
	access := Access{Mode: header.FileInfo().Mode() &^ fs.ModeType, UID: header.Uid, GID: header.Gid, Capable: capable}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		return u.addFile(header.Name, access, header.Size, body)
	case tar.TypeDir:
		folder := u.newFolder()
		folder.access = access
		return u.add(header.Name, folder)
	case tar.TypeSymlink:
		return u.add(header.Name, &node{target: header.Linkname})
	case tar.TypeLink:
		return u.addHardLink(header.Name, header.Linkname)
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		return u.add(header.Name, &node{})
	}
	return nil
}
