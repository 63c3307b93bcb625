package ninja

import (
	"strings"
)

// ParseDeps reads a .ninja_deps of version 4 and returns the files that each output was compiled from.
// It is a series of records, each a path (which takes the next number) or an output's list of numbers.
func ParseDeps(data []byte) map[string][]string {
	const header = "# ninjadeps\n\x04\x00\x00\x00"
	deps := map[string][]string{}
	if len(data) < len(header) || string(data[:len(header)]) != header {
		return deps
	}
	var paths []string
	for data = data[len(header):]; len(data) >= 4; {
		word := le.Uint32(data)
		size, isList := int(word&^(1<<31)), word>>31 == 1
		if size < 4 || size > len(data)-4 {
			break
		}
		record := data[4 : 4+size]
		data = data[4+size:]
		if !isList {
			paths = append(paths, strings.TrimRight(string(record[:size-4]), "\x00"))
			continue
		}
		var files []string
		for at := 12; at+4 <= size; at += 4 {
			if id := int(le.Uint32(record[at:])); id < len(paths) {
				files = append(files, paths[id])
			}
		}
		if id := int(le.Uint32(record)); id < len(paths) {
			deps[paths[id]] = files
		}
	}
	return deps
}
