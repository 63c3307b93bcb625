package ninja

import (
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
