package linkcheck

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/objfile"
)

// A report with no findings is kept, with the state of every file that was asked about, present or
// not. While none of them changes, a check costs one stat of each. Reports with findings are not
// kept: explaining a failure reads far more widely, and its author is about to edit something anyway.
type cleanResult struct {
	Commands [sha256.Size]byte
	Stamps   map[string]string
	Report   *Report
}

// memory is the place of one check's result in the cache.
type memory struct {
	key      []string
	commands [sha256.Size]byte
	tree     *cmakeparse.Tree
	started  time.Time
}

func newMemory(tree *cmakeparse.Tree, options Options) *memory {
	key := []string{"check", tree.BuildDir, tree.Config, options.Linker, fmt.Sprintf("%q %q", options.Targets, options.HostLibraries)}
	for _, name := range append(slices.Clone(driver.Environment), "ASAN_OPTIONS") {
		key = append(key, os.Getenv(name))
	}
	return &memory{key: key, commands: digest(tree), tree: tree, started: time.Now()}
}

// digest covers the tree as it was read, which its files may have moved on from by now.
func digest(tree *cmakeparse.Tree) (sum [sha256.Size]byte) {
	hash := sha256.New()
	write := func(lists ...[]string) {
		for _, words := range lists {
			for _, word := range words {
				_, _ = io.WriteString(hash, word+"\x00")
			}
			_, _ = io.WriteString(hash, "\n")
		}
	}
	write(tree.Caveats)
	for _, product := range tree.Products {
		write([]string{product.Target.Name, product.Output, product.NameLink, product.Unreadable}, product.Members)
		if product.Link != nil {
			write([]string{product.Link.Dir}, product.Link.Launcher, product.Link.Args)
		}
	}
	for _, call := range tree.Calls {
		write(call.Args)
	}
	hash.Sum(sum[:0])
	return sum
}

// recall returns nil unless the saved report still holds.
func (m *memory) recall() *Report {
	saved, ok := cache.Load[cleanResult](m.key...)
	if !ok || saved.Commands != m.commands {
		return nil
	}
	for path, stamp := range saved.Stamps {
		if info, _ := os.Stat(path); cache.Stamp(info) != stamp {
			return nil
		}
	}
	return saved.Report
}

func (m *memory) keep(report *Report, store *objfile.Store) {
	if len(report.Findings) > 0 || linksThroughScript(m.tree) {
		return
	}
	// File times advance in ticks, so a file written just now could change again and keep its stamp.
	const tick = 20 * time.Millisecond
	saved, settled := cleanResult{Commands: m.commands, Stamps: map[string]string{}, Report: report}, true
	note := func(path string, info fs.FileInfo) {
		saved.Stamps[path] = cache.Stamp(info)
		settled = settled && !cache.ChangedSince(info, m.started.Add(-tick))
	}
	for _, path := range m.tree.Watched() {
		info, _ := os.Stat(path)
		note(path, info)
	}
	store.Consulted(note)
	if settled {
		cache.Save(saved, m.key...)
	}
}

func linksThroughScript(tree *cmakeparse.Tree) bool {
	seen := map[string]bool{}
	for _, product := range tree.Products {
		if product.Link == nil || seen[product.Link.Args[0]] {
			continue
		}
		if seen[product.Link.Args[0]] = true; cache.IsScript(product.Link.Args[0]) {
			return true
		}
	}
	return false
}
