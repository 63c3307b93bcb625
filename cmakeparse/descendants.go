package cmakeparse

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// endDescendants asks a process and all that it started to end, and returns them. A process group of their own would
// be simpler, but would cut them off from the terminal, where FetchContent's git may ask for a password.
func endDescendants(pid int) (asked []*os.Process) {
	// Once stopped, it starts no more children, and cannot end and disown those it has.
	_ = unix.Kill(pid, unix.SIGSTOP)
	for _, child := range childrenOf(pid) {
		asked = append(asked, endDescendants(child)...)
	}
	process, _ := os.FindProcess(pid)
	_, _ = unix.Kill(pid, unix.SIGTERM), unix.Kill(pid, unix.SIGCONT)
	return append(asked, process)
}

func childrenOf(parent int) []int {
	var children []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent ...", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == strconv.Itoa(parent) {
			children = append(children, pid)
		}
	}
	return children
}
