package driver

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/linker"
)

var (
	banners = map[linker.Kind]*regexp.Regexp{
		linker.BFD:  regexp.MustCompile(`^GNU ld (?:\(.*\)|version) (\d+)\.(\d+)`),
		linker.Gold: regexp.MustCompile(`^GNU gold \(.*\) (\d+)\.(\d+)`),
		linker.LLD:  regexp.MustCompile(`^[^(]*LLD (\d+)\.(\d+)`),
		linker.Mold: regexp.MustCompile(`^mold (\d+)\.(\d+)`),
	}
	searchDir = regexp.MustCompile(`SEARCH_DIR\("([^"]*)"\)`)
	// GNU ld does not tell whether it was built to write DT_RUNPATH. These vendors build it so. For any
	// other, DT_RPATH is assumed, with which the loader finds more.
	writesRunPath = regexp.MustCompile(`Debian|Ubuntu|Gentoo|SUSE|Raspbian`)
)

// identify finds the program that the driver would run as the linker and asks it what it is.
// It also returns the start of any further question to that program.
func (p *Prober) identify(ctx context.Context, q question, command []string, forced linker.Kind) (*linker.Identity, question, error) {
	name := "ld"
	for _, arg := range command {
		if chosen, ok := strings.CutPrefix(arg, "-fuse-ld="); ok {
			name = "ld." + chosen
		}
	}
	if forced != "" {
		name = "ld." + string(forced)
	}
	program := command[0]
	if filepath.Base(program) == "collect2" || forced != "" {
		q.Args = []string{"-print-prog-name=" + name}
		reply, err := p.ask(ctx, q)
		if err != nil {
			return nil, question{}, err
		}
		program = lastLine(reply.Output)
	}
	t := p.newTracker(q)
	path, found := t.findProgram(program, nil)
	if prefix := crossPrefix(q.Program); !filepath.IsAbs(program) && prefix != "" {
		if prefixed, ok := t.findProgram(prefix+program, nil); ok {
			path, found = prefixed, true
		}
	}
	switch {
	case !found && forced != "":
		return &linker.Identity{Kind: forced}, question{}, nil
	case !found:
		return nil, question{}, &RefusedError{Message: fmt.Sprintf("%s cannot find the linker %s", filepath.Base(q.Program), name)}
	}
	q = question{Program: path, Dir: q.Dir, Env: q.Env}
	emulation := ""
	if at := slices.Index(command, "-m"); at >= 0 && at+1 < len(command) {
		emulation, q.Args = command[at+1], command[at:at+2]
	}
	id, err := p.linkers.Get(strings.Join(append([]string{path, emulation, q.Dir}, q.Env...), "\x00"), func() (*linker.Identity, error) {
		return p.describe(ctx, q, emulation)
	})
	return id, q, err
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// crossPrefix returns "aarch64-linux-gnu-" for aarch64-linux-gnu-gcc-12.
func crossPrefix(driver string) string {
	name := strings.TrimRight(filepath.Base(driver), "-.0123456789")
	return name[:strings.LastIndexByte(name, '-')+1]
}

var hostCPU = map[string]string{
	"amd64": "x86_64", "386": "i686", "arm64": "aarch64", "arm": "arm", "ppc64le": "powerpc64le", "riscv64": "riscv64", "s390x": "s390x",
}[runtime.GOARCH]

// isCross goes by the target in a GNU ld's file name, such as aarch64-linux-gnu-ld.bfd. A wrong
// "no" only makes the model find more libraries than the linker does.
func isCross(program string) bool {
	cpu, rest, _ := strings.Cut(filepath.Base(fspath.Resolved(program)), "-")
	return hostCPU != "" && strings.Contains(rest, "linux") && !strings.HasPrefix(cpu, hostCPU)
}

func (p *Prober) describe(ctx context.Context, q question, emulation string) (*linker.Identity, error) {
	say := func(args ...string) (answer, error) {
		q.Args = args
		return p.ask(ctx, q)
	}
	banner, err := say("--version")
	if err != nil {
		return nil, err
	}
	id := &linker.Identity{}
	for kind, pattern := range banners {
		if m := pattern.FindStringSubmatch(banner.Output); m != nil {
			id.Kind = kind
			id.Version[0], _ = strconv.Atoi(m[1])
			id.Version[1], _ = strconv.Atoi(m[2])
		}
	}
	first, _, _ := strings.Cut(banner.Output, "\n")
	switch id.Kind {
	case "":
		return nil, fmt.Errorf("%s is not a linker that linkgraph models: it says %.80q", q.Program, first)
	case linker.Gold:
		id.SearchDirs = []string{"=/lib", "=/usr/lib"}
	case linker.BFD:
		id.WritesRPath = !writesRunPath.MatchString(first)
		args := []string{"--verbose"}
		if emulation != "" {
			args = append(args, "-m", emulation)
		}
		script, err := say(args...)
		if err != nil {
			return nil, err
		}
		for _, m := range searchDir.FindAllStringSubmatch(script.Output, -1) {
			id.SearchDirs = append(id.SearchDirs, m[1])
		}
		id.Cross = isCross(q.Program)
		if root, err := say("--print-sysroot"); err == nil && !root.Failed {
			id.Sysroot = strings.TrimSpace(root.Output)
		}
	}
	return id, nil
}
