package linkcheck

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/replay"
)

// A report with no findings is kept, with the state of every file that was asked about, present or
// not. While none of them changes, a check costs one stat of each. Reports with findings are not
// kept: explaining a failure reads far more widely, and its author is about to edit something anyway.
type cachedReport struct {
	Plan [sha256.Size]byte
	// Stamps has a stamp, a colon and a path in each line. The build tool's files come first, since any build changes them.
	Stamps string
	Report *Report
}

// reportCache is the place of one check's report in the cache.
type reportCache struct {
	key  []string
	plan [sha256.Size]byte
	// started is a moment before any file was looked at.
	started time.Time
}

func newReportCache(plan *build.Plan, options Options, mode objects.Mode, started time.Time) reportCache {
	key := []string{"check", plan.BuildDir, plan.Config, options.Linker, fmt.Sprintf("%q %q %d", options.Targets, options.HostLibraries, mode)}
	return reportCache{key: slices.Concat(key, driver.Environment(nil), loader.OwnLibraryPath(), loader.OwnPreload()), plan: digest(plan), started: started}
}

// digest covers the plan as it was read, which its files may have moved on from by now.
func digest(plan *build.Plan) (sum [sha256.Size]byte) {
	hash := sha256.New()
	out := bufio.NewWriter(hash)
	write := func(words ...string) {
		for _, word := range words {
			_, _ = out.WriteString(word)
			_ = out.WriteByte(0)
		}
		_ = out.WriteByte(1)
	}
	write(plan.SourceDir, plan.CMakeVersion, strconv.FormatBool(plan.Stale), strconv.FormatBool(plan.CrossCompiling))
	write(plan.Caveats...)
	write(plan.Env...)
	write(plan.Absent...)
	for _, table := range []map[string]string{plan.Cache, plan.Overlay} {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			write(key, table[key])
		}
		write()
	}
	for _, product := range plan.Products {
		digestProduct(product, write)
	}
	for _, call := range plan.Calls {
		write(call.Args...)
	}
	_ = out.Flush()
	hash.Sum(sum[:0])
	return sum
}

func digestProduct(p *build.Product, write func(...string)) {
	write(p.Target.Name, string(p.Target.Type), p.Output, p.NameLink, p.Unreadable, p.Doubt, strconv.FormatBool(p.AfterCustomStep))
	write(p.Members...)
	write(p.Resources...)
	write(p.ResponseFiles...)
	if p.Link != nil {
		write(p.Link.Dir)
		write(p.Link.Launcher...)
		write(p.Link.Args...)
	}
	last := &build.Unit{}
	for _, unit := range p.Units {
		write(unit.Source, unit.Object, unit.Language)
		// Most units of a target are compiled alike.
		if !slices.Equal(unit.Flags, last.Flags) || !slices.Equal(unit.Defines, last.Defines) || !slices.Equal(unit.IncludeDirs, last.IncludeDirs) {
			write(unit.Flags...)
			write(unit.Defines...)
			write(unit.IncludeDirs...)
		}
		last = unit
	}
}

// load returns nil unless the stored report still holds.
func (r reportCache) load() *Report {
	saved, ok := cache.Load[cachedReport](r.key...)
	if !ok || saved.Plan != r.plan {
		return nil
	}
	for line := range strings.SplitSeq(saved.Stamps, "\n") {
		stamp, path, _ := strings.Cut(line, ":")
		if info, _ := os.Stat(path); cache.Stamp(info) != stamp {
			return nil
		}
	}
	return saved.Report
}

func (r reportCache) store(report *Report, result *replay.Result) {
	if len(report.Findings) > 0 || result.Volatile() {
		return
	}
	var lines []string
	settled := true
	note := func(path string, info fs.FileInfo) {
		lines = append(lines, cache.Stamp(info)+":"+path)
		settled = settled && !cache.ChangedSince(info, r.started.Add(-cache.Tick)) && !strings.Contains(path, "\n")
	}
	for _, path := range result.Plan.History.Watched() {
		info, _ := os.Stat(path)
		note(path, info)
	}
	result.Store.Consulted(note)
	if settled {
		cache.Save(cachedReport{r.plan, strings.Join(lines, "\n"), report}, r.key...)
	}
}
