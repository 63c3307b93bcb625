package driver

import (
	"cmp"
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
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

var (
	banners = map[linker.Kind]*regexp.Regexp{
		linker.BFD:  regexp.MustCompile(`(?m)^GNU ld (?:\(.*\)|version) (\d+)\.(\d+)`),
		linker.Gold: regexp.MustCompile(`(?m)^GNU gold \(.*\) (\d+)\.(\d+)`),
		linker.LLD:  regexp.MustCompile(`(?m)^[^(\n]*LLD (\d+)\.(\d+)`),
		linker.Mold: regexp.MustCompile(`(?m)^mold (\d+)\.(\d+)`),
	}
	searchDir = memo.Regexp(`SEARCH_DIR\("([^"]*)"\)`)
)

// identify finds the linker that a driver's command runs, and asks it what it is. wrapped is set if the driver or
// its launcher could run another than it names.
func (p *Prober) identify(ctx context.Context, q question, command []string, forced linker.Kind, wrapped bool) (*linker.Identity, linkerProbe, error) {
	path, name, err := p.findLinker(ctx, q, command, forced)
	// A GCC that was built for one linker, as Debian's for MinGW is, runs that whatever -fuse-ld says.
	mayIgnoreChoice := name != "ld" && filepath.Base(command[0]) == "collect2" && linker.ParseLine(command[1:], "").ForWindows()
	wrapped = (wrapped || mayIgnoreChoice) && forced == ""
	switch {
	case err != nil:
		return nil, linkerProbe{}, err
	case path == "" && forced != "":
		return &linker.Identity{Kind: forced, Absent: true}, linkerProbe{}, nil
	case path == "" && !wrapped:
		return nil, linkerProbe{}, &RefusedError{Message: fmt.Sprintf("%s cannot find the linker %s", filepath.Base(q.Program), name)}
	}
	probe := linkerProbe{question: question{Program: path, Dir: q.Dir, Env: q.Env}, object: p.probeObject(ctx, q, command)}
	if at := slices.Index(command, "-m"); at >= 0 && at+1 < len(command) {
		probe.emulation = command[at+1]
	}
	if wrapped {
		through := probe
		through.question = q
		behind, said := p.banner(ctx, through)
		if named, _ := p.banner(ctx, probe); behind == "" && path == "" {
			return nil, linkerProbe{}, &RefusedError{Message: fmt.Sprintf("%s cannot find the linker %s", filepath.Base(q.Program), name)}
		} else if behind == "" && q.Launcher != nil {
			return nil, linkerProbe{}, fmt.Errorf("cannot tell which linker %s runs: it says %.80q", q.title(), lastLine(said))
		} else if behind != "" && behind != named {
			probe = through
		}
	}
	key := slices.Concat([]string{probe.Program, probe.emulation, probe.object, probe.Dir}, probe.Launcher, probe.Options, probe.Env)
	id, err := p.linkers.Get(strings.Join(key, "\x00"), func() (*linker.Identity, error) { return p.describe(ctx, probe) })
	return id, probe, err
}

// findLinker returns "" for the path of a linker that is not installed.
func (p *Prober) findLinker(ctx context.Context, q question, command []string, forced linker.Kind) (path, name string, err error) {
	name = "ld"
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
			return "", name, err
		}
		program = lastLine(reply.Output)
	}
	t := p.newTracker(q)
	path, _ = t.findProgram(program, nil)
	if prefix := crossPrefix(q.Program); !filepath.IsAbs(program) && prefix != "" {
		if prefixed, ok := t.findProgram(prefix+program, nil); ok {
			path = prefixed
		}
	}
	return path, name, nil
}

// banner returns the part of a linker's answer that gives its kind and version, or "".
func (p *Prober) banner(ctx context.Context, probe linkerProbe) (banner, said string) {
	reply, err := p.say(ctx, probe, "--version")
	if err != nil {
		return "", err.Error()
	}
	for _, kind := range linker.Kinds {
		banner = cmp.Or(banner, banners[kind].FindString(reply.Output))
	}
	return banner, reply.Output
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

func (p *Prober) describe(ctx context.Context, probe linkerProbe) (*linker.Identity, error) {
	banner, said := p.banner(ctx, probe)
	id := &linker.Identity{}
	for kind, pattern := range banners {
		if m := pattern.FindStringSubmatch(banner); m != nil {
			id.Kind = kind
			id.Version[0], _ = strconv.Atoi(m[1])
			id.Version[1], _ = strconv.Atoi(m[2])
		}
	}
	switch id.Kind {
	case "":
		first, _, _ := strings.Cut(said, "\n")
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s is not a linker that linkgraph models: it says %.80q", probe.title(), first))
	case linker.Gold:
		id.SearchDirs = []string{"=/lib", "=/usr/lib"}
	case linker.BFD:
		args := []string{"--verbose"}
		if probe.emulation != "" {
			args = append(args, "-m", probe.emulation)
		}
		script, err := p.say(ctx, probe, args...)
		if err != nil {
			return nil, err
		}
		for _, m := range searchDir().FindAllStringSubmatch(script.Output, -1) {
			id.SearchDirs = append(id.SearchDirs, m[1])
		}
		id.Cross = !probe.Driver && isCross(probe.Program)
		if root, err := p.say(ctx, probe, "--print-sysroot"); err == nil && !root.Failed {
			id.Sysroot = lastLine(root.Output)
		}
	}
	id.WritesRPath = p.writesRPath(ctx, probe, id.Kind)
	return id, ctx.Err()
}

// writesRPath looks at a real output, since the default is chosen when GNU ld is built, and a wrapper can change it.
func (p *Prober) writesRPath(ctx context.Context, probe linkerProbe, kind linker.Kind) bool {
	reply, _ := p.link(ctx, probe, "-rpath", "/linkgraph-probe")
	if file, err := objfile.Parse(probeOutput, reply.Made, nil); err == nil {
		if module, ok := file.(*objfile.Module); ok && len(module.RunPath)+len(module.RPath) > 0 {
			return module.RunPath == nil
		}
	}
	// With DT_RPATH the loader finds more, so that a wrong guess is no false error.
	return kind == linker.BFD
}
