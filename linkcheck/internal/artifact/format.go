package artifact

import (
	"bufio"
	"bytes"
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
)

const (
	tarBlock   = 512
	bufferSize = 256 << 10
)

// sniff takes the first tarBlock bytes of a file, or all of a shorter one.
func sniff(head []byte) format {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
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
	case isTarHeader(head):
		return tarFormat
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
