package artifact

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"pault.ag/go/debian/control"
	"pault.ag/go/debian/deb"
)

// readDeb decompresses the members itself, so that the limits hold.
func (a *Artifact) readDeb(u *unpacker, from io.ReaderAt) error {
	archive, err := deb.LoadAr(from)
	for err == nil {
		var member *deb.ArEntry
		switch member, err = archive.Next(); {
		case err != nil:
		case member.Size < 0:
			return errors.New("a member has a negative size")
		case strings.HasPrefix(member.Name, "data.tar"):
			return u.readTar(member.Data)
		case strings.HasPrefix(member.Name, "control.tar"):
			if err = a.readControl(u, member.Data); err != nil {
				err = fmt.Errorf("%s: %w", member.Name, err)
			}
		default:
			err = u.countEntry()
		}
	}
	return err
}

func (a *Artifact) readControl(u *unpacker, from io.Reader) error {
	plain, release, err := decompress(from)
	if err != nil {
		return err
	}
	defer release()
	archive := tar.NewReader(&meter{from: plain, u: u})
	for {
		header, err := archive.Next()
		if err != nil {
			return err
		}
		if path.Clean(header.Name) == "control" {
			break
		}
	}
	var fields struct {
		Depends    string
		PreDepends string `control:"Pre-Depends"`
	}
	if err := control.Unmarshal(&fields, io.LimitReader(archive, maxDocumentSize)); err != nil {
		return err
	}
	for _, relation := range strings.FieldsFunc(fields.PreDepends+","+fields.Depends, func(r rune) bool { return r == ',' || r == '|' }) {
		name, _, _ := strings.Cut(relation, "(")
		a.require(strings.TrimSpace(name))
	}
	return nil
}
