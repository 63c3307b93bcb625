package headers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

const (
	sectionPrefix = ".text.linkgraph."
	// mostRounds bounds the compiles for one question. Each leaves out what the last refused.
	mostRounds = 8
)

var probeLine = memo.Regexp(`linkgraph-probe-(\d+):`)

// Symbols returns the symbols that a library must define for each declaration: several for a constructor, of which
// any will do, and none for what the headers define themselves. It adds to Unread the roots that do not compile.
func (r *Reading) Symbols(ctx context.Context, asked []*Declaration) (map[*Declaration][]string, error) {
	object := filepath.Join(r.Scratch, "headers.o")
	asked, together := slices.Clone(asked), false
	for range mostRounds {
		if asked = slices.DeleteFunc(asked, func(d *Declaration) bool { return d == nil || r.Unread[d.root] != "" }); len(asked) == 0 {
			return nil, nil
		}
		roots := lists.Distinct(asked, func(d *Declaration) string { return d.root })
		if together {
			roots = slices.DeleteFunc(slices.Clone(r.Roots), func(root string) bool { return r.Unread[root] != "" })
		}
		_, said, failed, err := r.run(ctx, roots, probes(asked), append(r.probeOptions(), "-c", "-o", object)...)
		if err != nil {
			return nil, err
		}
		if !failed {
			return readProbes(object, asked)
		}
		first := placedError().FindStringSubmatch(said)
		refused := probeLine().FindAllStringSubmatch(said, -1)
		switch before, _, _ := strings.Cut(said, "linkgraph-probe-"); {
		case first == nil:
			return nil, fmt.Errorf("the compiler fails: %s", strings.TrimSpace(said))
		case len(refused) > 0 && !strings.Contains(before, first[0]):
			for _, m := range refused {
				if i, _ := strconv.Atoi(m[1]); i < len(asked) {
					asked[i] = nil
				}
			}
		case !together:
			together = true // a header may need another before it
		default:
			r.Unread[cmp.Or(r.rootOf[filepath.Clean(first[1])], roots[0])] = first[3]
		}
	}
	return nil, fmt.Errorf("the compiler still refuses after %d tries", mostRounds)
}

func (r *Reading) probeOptions() []string {
	options := []string{"-O0", "-g0", "-fno-lto", "-fno-builtin"}
	if r.CXX {
		options = append(options, "-fno-access-control")
	}
	return options
}

// probes gives each a section of its own, by which its symbols are known.
func probes(asked []*Declaration) string {
	var text strings.Builder
	for i, d := range asked {
		fmt.Fprintf(&text, "#line 1 \"linkgraph-probe-%d\"\n", i)
		fmt.Fprintf(&text, d.probe+"\n", fmt.Sprintf(`__attribute__((section("%s%d")))`, sectionPrefix, i), i)
	}
	return text.String()
}

func readProbes(path string, asked []*Declaration) (map[*Declaration][]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	object, err := objfile.ParseObject(path, data)
	if err != nil {
		return nil, err
	}
	symbols := map[*Declaration][]string{}
	probeIn := func(section uint32) *Declaration {
		number, isProbe := strings.CutPrefix(object.Sections[section].Name, sectionPrefix)
		if i, err := strconv.Atoi(number); isProbe && err == nil && i < len(asked) {
			return asked[i]
		}
		return nil
	}
	for _, s := range object.Symbols {
		if d := probeIn(s.Section); d != nil && !d.byAddress && !s.Weak {
			symbols[d] = append(symbols[d], s.Name)
		}
	}
	for _, use := range object.Uses() {
		// The code around an address may call the runtime.
		if d, s := probeIn(use.Section), object.Symbols[use.Global]; d != nil && d.byAddress && !s.Weak && !isRuntime(s.Name) {
			symbols[d] = append(symbols[d], s.Name)
		}
	}
	return symbols, nil
}

var runtimeName = memo.Regexp(`^(_GLOBAL_OFFSET_TABLE_|_?__tls_get_addr|__stack_chk_\w+|__(a|t|m|ub|hwa)san_\w+|__gcov\w+|_?mcount|_ZT[HW]\w+|\.TOC\.)$`)

func isRuntime(name string) bool { return runtimeName().MatchString(name) }
