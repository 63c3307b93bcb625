package driver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cache"
)

// choosesTools matches the options, other than those with a path, that decide which programs a driver runs.
var choosesTools = regexp.MustCompile(`^(--?target|-f(no-)?integrated-as|--no-default-config|--driver-mode)`)

// Fingerprint identifies the tools that a command would really run, seen through links and ccache: the
// driver with its spec and configuration files, the C and C++ compilers, the assembler, plugins and, unless
// the command has -c, the linker. It returns false if there is no identity to trust, as behind a script.
func (p *Prober) Fingerprint(ctx context.Context, command Command) (string, bool) {
	q := p.newQuestion(command)
	t := p.newTracker(q)
	t.addLauncher(command.Launcher)
	for i := 1; i < len(command.Args); i++ {
		switch arg := command.Args[i]; {
		case arg == "-wrapper":
			return "", false
		case strings.HasPrefix(arg, "-fplugin=") || strings.HasPrefix(arg, "-fpass-plugin="):
			_, plugin, _ := strings.Cut(arg, "=")
			t.Tools, t.Volatile = append(t.Tools, q.abs(plugin)), t.Volatile || t.add(plugin) == nil
		case pathOption.MatchString(arg) || choosesTools.MatchString(arg):
			q.Options = append(q.Options, arg)
			if slices.Contains(takesValue, arg) && i+1 < len(command.Args) {
				i++
				q.Options = append(q.Options, command.Args[i])
			}
		}
	}
	q.Args = []string{"-###", "-c", "-x", "c", os.DevNull, "-x", "c++", os.DevNull}
	reply, err := p.ask(ctx, q)
	if err != nil || reply.Volatile {
		return "", false
	}
	for line := range strings.Lines(reply.Output) {
		if words := splitQuoted(line); strings.HasPrefix(line, " ") && len(words) > 1 {
			if program, found := t.findProgram(words[0], nil); found {
				t.addProgram(program)
			}
		}
	}
	if !slices.Contains(command.Args, "-c") {
		expansion, err := p.Expand(ctx, command, "")
		if err != nil {
			return "", false
		}
		t.addProgram(expansion.toLinker.Program)
	}
	if t.Volatile {
		p.volatile.Store(true)
		return "", false
	}
	// Folders are left out, so that installing another package changes nothing.
	state := []string{q.getenv("CCC_OVERRIDE_OPTIONS"), q.getenv("GCC_COMPARE_DEBUG")}
	for _, tool := range slices.Concat(reply.Tools, t.Tools) {
		state = append(state, tool, cache.Stamp(t.add(tool)))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(state, "\x00")))), true
}

// addLauncher gives up on a launcher that may run another compiler than the one it is given.
func (t *tracker) addLauncher(launcher []string) {
	for _, word := range launcher {
		switch name := filepath.Base(word); {
		case isAssignment(word) || slices.Contains([]string{"env", "cmake", "-E", "--", "sccache"}, name):
		case name == "ccache":
			path, _ := t.findProgram(word, nil)
			t.addCcacheSettings(t.followLinks(path))
		default:
			t.Volatile = true
		}
	}
}
