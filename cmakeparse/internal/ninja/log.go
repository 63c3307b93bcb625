package ninja

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// Log is a .ninja_log: for each output, a hash of the command that last made it.
type Log struct {
	hashes map[string]uint64
	times  map[string]int64
	hash   func([]byte) uint64
}

// ParseLog reads versions 5 to 7. Any other text gives an empty log.
func ParseLog(text string) *Log {
	header, text, _ := strings.Cut(text, "\n")
	log := &Log{hashes: map[string]uint64{}, times: map[string]int64{}}
	switch header {
	case "# ninja log v5", "# ninja log v6":
		log.hash = murmur64
	case "# ninja log v7":
		log.hash = rapidhash
	default:
		return log
	}
	for line := range strings.Lines(text) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 5 {
			log.hashes[fields[3]], _ = strconv.ParseUint(fields[4], 16, 64)
			log.times[fields[3]], _ = strconv.ParseInt(fields[2], 10, 64)
		}
	}
	return log
}

// Time returns the time that Ninja compares an output's inputs with, or the epoch if it has none.
func (l *Log) Time(output string) time.Time { return time.Unix(0, l.times[output]) }

// Ran reports whether the log knows the statement's output, and whether this very command made it.
func (l *Log) Ran(s *Statement) (known, same bool) {
	if len(s.Outputs) == 0 {
		return false, false
	}
	recorded, known := l.hashes[s.Outputs[0]]
	if !known {
		return false, false
	}
	command := s.Variable("command")
	if response := s.Variable("rspfile_content"); response != "" {
		command += ";rspfile=" + response
	}
	return true, recorded == l.hash([]byte(command))
}

var le = binary.LittleEndian

// murmur64 is MurmurHash64A with Ninja's seed.
func murmur64(data []byte) uint64 {
	const m = 0xc6a4a7935bd1e995
	h := 0xDECAFBADDECAFBAD ^ uint64(len(data))*m
	for ; len(data) >= 8; data = data[8:] {
		k := le.Uint64(data) * m
		h = (h ^ (k^k>>47)*m) * m
	}
	if len(data) > 0 {
		var tail [8]byte
		copy(tail[:], data)
		h = (h ^ le.Uint64(tail[:])) * m
	}
	h = (h ^ h>>47) * m
	return h ^ h>>47
}

// rapidhash is version 1 of that hash, for input of more than 16 bytes. No compile or link command is shorter.
func rapidhash(data []byte) uint64 {
	if len(data) <= 16 {
		return 0
	}
	secret := [3]uint64{0x2d358dccaa6c78a5, 0x8bb84b93962eacc9, 0x4b33a62ed433d4a3}
	mix := func(a, b uint64) uint64 {
		high, low := bits.Mul64(a, b)
		return high ^ low
	}
	size, rest := uint64(len(data)), data
	seed := uint64(0xbdd89aa982704029)
	seed ^= mix(seed^secret[0], secret[1]) ^ size
	if len(rest) > 48 {
		lanes := [3]uint64{seed, seed, seed}
		for ; len(rest) >= 48; rest = rest[48:] {
			for i := range lanes {
				lanes[i] = mix(le.Uint64(rest[16*i:])^secret[i], le.Uint64(rest[16*i+8:])^lanes[i])
			}
		}
		seed = lanes[0] ^ lanes[1] ^ lanes[2]
	}
	if len(rest) > 16 {
		seed = mix(le.Uint64(rest)^secret[2], le.Uint64(rest[8:])^seed^secret[1])
	}
	if len(rest) > 32 {
		seed = mix(le.Uint64(rest[16:])^secret[2], le.Uint64(rest[24:])^seed)
	}
	high, low := bits.Mul64(le.Uint64(data[size-16:])^secret[1], le.Uint64(data[size-8:])^seed)
	return mix(low^secret[0]^size, high^secret[1])
}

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
