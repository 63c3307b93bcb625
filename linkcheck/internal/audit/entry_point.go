package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

var entryPoint = rule{&diag.Rule{
	Name:    "entry-point",
	Command: diag.Audit,
	Summary: "An image's entry point cannot be started.",
	Explanation: `The command is followed as a container runtime and the kernel would: the user, PATH, permissions, a script's
interpreter, the CPU, and whether the user may read the libraries. It is also followed through env, an init such as
tini, and a simple sh -c. What a script goes on to run is not.`,
}, func(r reporter) {
	if len(r.Command) == 0 {
		return
	}
	who, unknown := r.imageUser()
	start := starter{reporter: r, user: who}
	if unknown != "" {
		start.fail(unknown, "add it to the image, or give USER as a number")
		return
	}
	start.run(r.Command, false)
}}

const usualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// starter follows an image's command.
type starter struct {
	reporter
	user  user
	depth int
}

func (s starter) fail(reason, advice string) *cause {
	c, _ := s.cause(finding.Error, reason)
	c.effect, c.Reason = (&loadContext{kind: program}).effect(finding.Error), reason
	c.Files.Add(s.Command[0])
	c.Advice.Add(advice)
	return c
}

// run takes inShell for a command that a shell or execvp starts, which fall back on sh for a file with no #! line.
func (s starter) run(command []string, inShell bool) {
	const mostLevels = 8
	if s.depth++; s.depth > mostLevels {
		s.fail("its interpreters name each other", "end the chain of #! lines at a program")
		return
	}
	file := s.lookUp(command[0])
	if file == "" {
		return
	}
	if barrier := s.user.barrier(file, mayRun); barrier != "" {
		s.denied(barrier, "run "+file, "a+x")
		return
	}
	opened, _ := s.FS.Open(file)
	switch opened := opened.(type) {
	case *objfile.Module:
		if s.load(file, opened) {
			s.follow(command)
		}
	case *objfile.Other:
		s.interpret(file, opened.Text, inShell)
	}
}

func (s starter) denied(barrier, action, bits string) *cause {
	access, _ := s.AccessOf(barrier)
	if s.IsDir(barrier) {
		bits = "a+x"
	}
	return s.fail(fmt.Sprintf("the user %s may not %s, as %s has the mode %o", cmp.Or(s.User, "root"), action, barrier, access.Mode.Perm()),
		"give "+barrier+" the mode "+bits+" in the image")
}

// lookUp reports a command that is not found, and then returns "".
func (s starter) lookUp(name string) (file string) {
	isFile := func(name string) bool { _, err := s.FS.RealPath(name); return err == nil && !s.IsDir(name) }
	if strings.Contains(name, "/") {
		if !path.IsAbs(name) {
			name = s.WorkDir + "/" + name
		}
		if !isFile(name) {
			s.fail(fmt.Sprintf("there is no file %s", path.Clean(name)), "put it in the image, or correct its path")
			return ""
		}
		return name
	}
	list, isSet := s.Env["PATH"]
	if !isSet {
		list = usualPath
	}
	for dir := range strings.SplitSeq(list, ":") {
		if !path.IsAbs(dir) {
			dir = path.Join(s.WorkDir, dir)
		}
		if candidate := path.Join(dir, name); isFile(candidate) && s.user.barrier(candidate, mayRun) == "" {
			return candidate
		} else if isFile(candidate) {
			file = cmp.Or(file, candidate)
		}
	}
	if file == "" {
		c := s.fail(name+" is not on PATH", "give its full path, or add its folder to PATH")
		c.Note("PATH is " + list + ".")
		if at := slices.IndexFunc(s.binaries, func(b *binary) bool { return path.Base(b.path) == name }); at >= 0 {
			c.Note("It is at " + s.binaries[at].path + ".")
		}
	}
	return file
}

func (s starter) interpret(file, text string, inShell bool) {
	line, _, _ := strings.Cut(text, "\n")
	rest, isScript := strings.CutPrefix(line, "#!")
	interpreter, argument, _ := strings.Cut(strings.Trim(strings.ReplaceAll(rest, "\t", " "), " "), " ")
	argument = strings.TrimLeft(argument, " ")
	switch barrier := s.user.barrier(file, mayRead); {
	case !isScript && inShell:
	case strings.HasPrefix(line, "\ufeff#!"):
		s.fail(file+" has a byte order mark before its #! line", "save it as UTF-8 without one")
	case !isScript || interpreter == "":
		s.fail(file+" is no Linux program, and has no #! line", "start it with a line such as #!/bin/sh")
	case strings.HasSuffix(rest, "\r") && (argument == "" || path.Base(interpreter) == "env"):
		s.fail(file+" has Windows line endings, so its interpreter's name ends in a carriage return", "save it with LF line endings")
	case barrier != "":
		s.denied(barrier, "read "+file, "a+r")
	case path.Base(interpreter) == "env" && argument != "" && !strings.HasPrefix(argument, "-"):
		// The kernel passes the rest of the line as one argument.
		s.run([]string{interpreter, argument}, false)
	default:
		if !strings.Contains(interpreter, "/") {
			interpreter = "./" + interpreter
		}
		s.run([]string{interpreter}, false)
	}
}

// load reports whether nothing that is particular to the entry point stops it. Other rules judge what it needs.
func (s starter) load(file string, module *objfile.Module) bool {
	if machine, known := machines[s.CPU]; known && module.Arch.Machine != machine && !compatible(module.Arch.Machine, machine) {
		s.fail(file+" is built for "+module.Arch.String()+", and the image is for "+s.CPU, "build it for the image's platform")
		return false
	}
	asRoot, err := s.loads.unconfined.Load(file)
	if err != nil || !asRoot.Dynamic() {
		return true
	}
	for _, name := range asRoot.NotPreloaded {
		c, _ := s.cause(finding.Warning, name)
		c.effect, c.Reason = "starts without a preload", name+" is not found"
		c.Files.Add(s.Command[0])
		c.Libraries.Add(name)
	}
	asUser, err := loader.New(userFS{s.FS, s.user}, s.environment()).Load(file)
	if err != nil {
		return true
	}
	for _, missing := range asUser.Missing {
		if library := asRoot.Loaded(missing.Name); library != nil {
			if barrier := s.user.barrier(library.Path, mayRead); barrier != "" {
				s.denied(barrier, "read "+missing.Name, "a+r").Libraries.Add(missing.Name)
			}
		}
	}
	return true
}

// follow goes on to the command that a wrapper runs.
func (s starter) follow(command []string) {
	rest := command[1:]
	switch path.Base(command[0]) {
	case "env", "tini", "tini-static", "dumb-init", "docker-init", "catatonit":
		if at := slices.Index(rest, "--"); at >= 0 {
			rest = rest[at+1:]
		}
		// An option or a variable could change the search.
		if len(rest) > 0 && !strings.HasPrefix(rest[0], "-") && !strings.Contains(rest[0], "=") {
			s.run(rest, true)
		}
	case "sh", "bash", "dash", "ash":
		if len(rest) > 1 && rest[0] == "-c" {
			if name := firstCommand(rest[1]); name != "" {
				s.run([]string{name}, true)
			}
		}
	}
}

var builtIns = strings.Fields(`. : [ alias break cd command echo eval exit export false hash kill local printf pwd read set shift sleep source test
	trap true type ulimit umask unset wait`)

// firstCommand returns the program of a script that is one plain command, or "".
func firstCommand(script string) string {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(parsed.Stmts) != 1 {
		return ""
	}
	call, _ := parsed.Stmts[0].Cmd.(*syntax.CallExpr)
	if call == nil || len(call.Assigns) > 0 || len(call.Args) == 0 {
		return ""
	}
	name := call.Args[0].Lit()
	if name == "exec" && len(call.Args) > 1 {
		name = call.Args[1].Lit()
	}
	if slices.Contains(builtIns, name) || strings.ContainsAny(name, `*?[~\`) || strings.HasPrefix(name, "-") || name == "exec" {
		return ""
	}
	return name
}
