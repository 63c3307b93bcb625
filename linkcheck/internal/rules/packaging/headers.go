package packaging

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/headers"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

var looksLikeCXX = memo.Regexp(`(?m)^\s*(namespace\s+\w|template\s*<|class\s+\w|#\s*include\s*<[a-z_]+>)`)

// warnOfHeaders reads the headers as their users would: those that no other includes, and through them the rest.
func (p *pass) warnOfHeaders() {
	if len(p.Headers) == 0 {
		return
	}
	cxxLibrary, roots := slices.ContainsFunc(p.libraries, p.IsForCXX), map[bool][]*install.File{}
	for _, header := range p.rootHeaders() {
		text, _ := p.Text(header.Path)
		cxx := cxxLibrary || filepath.Ext(header.Name) != ".h" || !strings.Contains(text, "__cplusplus") && looksLikeCXX().MatchString(text)
		switch {
		case p.Doubt(header) != "":
			p.Unread["the build has yet to make it"] = append(p.Unread["the build has yet to make it"], header.Name)
		case filepath.Ext(header.Name) == ".cuh" || strings.ContainsAny(header.Path, "\"\n"):
			p.Unread["only C and C++ are read"] = append(p.Unread["only C and C++ are read"], header.Name)
		default:
			roots[cxx] = append(roots[cxx], header)
		}
	}
	for _, cxx := range []bool{false, true} {
		if len(roots[cxx]) == 0 {
			continue
		}
		if err := p.readHeaders(roots[cxx], cxx); err != nil {
			p.Unread[p.Stage.Cut(err.Error())] = p.namesOf(roots[cxx])
		}
	}
}

// rootHeaders leaves out those that another includes, since it may do so only for some platform.
func (p *pass) rootHeaders() []*install.File {
	byName, includers := map[string][]*install.File{}, map[*install.File][]*install.File{}
	for _, header := range p.Headers {
		byName[filepath.Base(header.Name)] = append(byName[filepath.Base(header.Name)], header)
	}
	for _, header := range p.Headers {
		text, _ := p.Text(header.Path)
		for _, name := range compiler.FindIncludes(compiler.StripComments(text)).Names {
			if included := includedBy(header, name, byName[filepath.Base(name)]); included != nil {
				includers[included] = append(includers[included], header)
			}
		}
	}
	// Of two that include each other, either will do.
	return slices.DeleteFunc(slices.Clone(p.Headers), func(header *install.File) bool {
		return slices.ContainsFunc(includers[header], func(other *install.File) bool { return !slices.Contains(includers[other], header) })
	})
}

// includedBy chooses among namesakes as a compiler would: the one beside the includer, or else nearest an include folder.
func includedBy(header *install.File, name string, namesakes []*install.File) (found *install.File) {
	for _, file := range namesakes {
		switch {
		case file == header:
		case file.Path == filepath.Join(filepath.Dir(header.Path), name):
			return file
		case strings.HasSuffix(file.Path, "/"+name) && (found == nil || len(file.Path) < len(found.Path)):
			found = file
		}
	}
	return found
}

func (p *pass) readHeaders(roots []*install.File, cxx bool) error {
	command, err := p.Compiler(cxx)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(p.Scratch(), "headers")
	if err != nil {
		return err
	}
	reading, err := headers.Read(p.ctx, headers.Request{
		Runner: &compiler.Runner{Env: p.Plan.Env}, Command: command, CXX: cxx, Options: p.headerOptions(cxx), Scratch: scratch,
		Roots: lists.Distinct(roots, func(root *install.File) string { return p.Stage.Path(root.Path) }),
		Own:   func(path string) bool { return p.header(path) != nil },
	})
	if err != nil {
		return err
	}
	p.warnOfDependencies(reading)
	err = p.warnOfDeclarations(reading)
	for root, reason := range reading.Unread {
		reason = "it does not compile here: " + p.Stage.Cut(reason)
		p.Unread[reason] = append(p.Unread[reason], p.display(p.Stage.Cut(root)))
	}
	return err
}

// header returns the installed file that the compiler read under a path, or nil.
func (p *pass) header(path string) *install.File {
	if !strings.HasPrefix(path, p.Stage.Path("/")) {
		return nil
	}
	return p.At(p.Stage.Cut(path))
}

var standardFeature = memo.Regexp(`\bcxx_std_(2\d|17)\b`)

// compilers returns the consumers whose options the headers are read with: those of CMake, if any got that far.
func (p *pass) compilers() []*consumer.Consumer {
	targets := slices.DeleteFunc(slices.Clone(p.Consumers), func(c *consumer.Consumer) bool { return c.Kind != consumer.CMake || c.Link == nil })
	if len(targets) > 0 {
		return targets
	}
	return p.Consumers
}

// headerOptions joins theirs.
func (p *pass) headerOptions(cxx bool) (options []string) {
	standard := ""
	for _, c := range p.compilers() {
		options = append(options, c.Options()...)
	}
	for _, file := range p.Files {
		if strings.HasSuffix(file.Name, ".cmake") {
			text, _ := p.Text(file.Path)
			for _, m := range standardFeature().FindAllStringSubmatch(text, -1) {
				standard = max(standard, "-std=gnu++"+m[1])
			}
		}
	}
	for _, file := range p.libraries {
		if file.Product != nil && len(file.Product.Units) > 0 {
			for _, flag := range file.Product.Units[0].Flags {
				if strings.HasPrefix(flag, "-std=") && strings.Contains(flag, "++") {
					standard = flag
				}
			}
		}
	}
	if cxx {
		options = append(options, standard)
	}
	return lists.Unique(append(options, "-I"+p.Stage.Path(filepath.Join(p.Prefix, "include"))))
}
