package artifact

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"linkgraph/linkcheck/internal/objfile"
)

type format int

const (
	unknownFormat format = iota
	elfFormat
	zipFormat
	tarFormat
	gzipFormat
	xzFormat
	zstdFormat
	bzip2Format
	debFormat
	rpmFormat
	appImageFormat
	peFormat
	machOFormat
)

const (
	tarBlock   = 512
	bufferSize = 256 << 10
)

// sniff takes the first tarBlock bytes of a file, or all of a shorter one.
func sniff(head []byte) format {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	// An AppImage is a launcher with a mark in the padding of its ELF header.
	case objfile.IsELF(head) && len(head) > 10 && string(head[8:10]) == "AI" && (head[10] == 1 || head[10] == 2):
		return appImageFormat
	case objfile.IsELF(head):
		return elfFormat
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return zipFormat
	case starts("\x1f\x8b"):
		return gzipFormat
	case starts("\xfd7zXZ\x00"):
		return xzFormat
	// pzstd starts with a skippable frame.
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"):
		return zstdFormat
	case starts("BZh"):
		return bzip2Format
	case starts("!<arch>\ndebian-binary"):
		return debFormat
	case starts("\xed\xab\xee\xdb"):
		return rpmFormat
	case isTarHeader(head):
		return tarFormat
	case starts("MZ") && bytes.IndexByte(head, 0) >= 0:
		return peFormat
	// A Java class has the magic number of a universal file, and its version where that counts its slices.
	case starts("\xcf\xfa\xed\xfe"), starts("\xce\xfa\xed\xfe"), (starts("\xca\xfe\xba\xbe\x00\x00\x00") || starts("\xca\xfe\xba\xbf\x00\x00\x00")) && len(head) > 7 && head[7] < 30:
		return machOFormat
	}
	return unknownFormat
}

func sniffFile(file io.ReaderAt) (format, error) {
	head := make([]byte, tarBlock)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return unknownFormat, err
	}
	return sniff(head[:n]), nil
}

// isTarHeader falls back on the checksum, because the oldest format has no magic number.
func isTarHeader(head []byte) bool {
	const sumAt, sumEnd, magicAt = 148, 156, 257
	if len(head) > magicAt && bytes.HasPrefix(head[magicAt:], []byte("ustar")) {
		return true
	}
	if len(head) < tarBlock {
		return false
	}
	var sum uint64
	for i, b := range head[:tarBlock] {
		if i >= sumAt && i < sumEnd {
			b = ' '
		}
		sum += uint64(b)
	}
	stated, err := strconv.ParseUint(strings.Trim(string(head[sumAt:sumEnd]), " \x00"), 8, 32)
	return err == nil && stated == sum
}

// decompress passes on a stream that is not compressed.
func decompress(r io.Reader) (plain io.Reader, release func(), err error) {
	buffered := bufio.NewReaderSize(r, bufferSize)
	head, _ := buffered.Peek(tarBlock)
	release = func() {}
	switch sniff(head) {
	case gzipFormat:
		plain, err = gzip.NewReader(buffered)
	case xzFormat:
		plain, err = xz.NewReader(buffered)
	case bzip2Format:
		plain = bzip2.NewReader(buffered)
	case zstdFormat:
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderMaxWindow(largestWindow()))
		if err != nil {
			return nil, nil, err
		}
		return decoder, decoder.Close, nil
	default:
		plain = buffered
	}
	return plain, release, err
}
