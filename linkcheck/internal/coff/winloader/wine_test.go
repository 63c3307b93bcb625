package winloader_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/toolchaintest"
)

var (
	layouts   = flag.Int("layouts", 0, "how many random layouts to hold against Wine")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first layout")
)

// outcome is what can be seen of a load. Names are in lower case.
type outcome struct {
	// verdict is "runs", "fails" or "fails in a delay load".
	verdict string
	// loaded has the files of a run, and lacking the DLLs at which a failed load stopped.
	loaded, lacking []string
	// forwardedTo has, from the model, the lacking DLLs to which each DLL forwards.
	forwardedTo map[string][]string
}

func TestRandomLayoutsAgainstWine(t *testing.T) {
	if *layouts == 0 {
		t.Skip("give -layouts N")
	}
	toolchaintest.Need(t, "wine", "wineserver")
	dir := toolchaintest.NewDir(t)
	for name, value := range map[string]string{
		"WINEPREFIX": dir.Join("prefix"), "WINEDEBUG": "-all,err+module,warn+module",
		// Without this Wine prefers its own version.dll to a file that comes earlier in the search.
		"WINEDLLOVERRIDES": "version=n,b;mscoree,mshtml,winemenubuilder.exe=",
	} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() { _ = exec.Command("wineserver", "--kill").Run() }) //nolint:noctx // the test's context has ended
	dir.Write("prefix/.keep", "")
	// These leave processes behind, which would hold a pipe open.
	dir.Run("sh", "-c", "(wineserver --persistent && wine wineboot --init) >/dev/null 2>&1")
	parts := newParts(dir)
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*layouts); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l := randomLayout(seed, parts.For(t), toolchaintest.NewDir(t))
			got, present := l.predict(t, seen)
			want, log := l.run(present, got.forwardedTo)
			if seen[want.verdict]++; got.verdict != want.verdict || !slices.Equal(got.loaded, want.loaded) || !slices.Equal(got.lacking, want.lacking) {
				t.Errorf("the model: %+v\nWine: %+v\n%s\n%s", got, want, strings.Join(l.story, "\n"), log)
			}
			l.holdAudit(t, want)
		})
	}
	t.Log(seen)
}

// predict also returns the names that it found files for, and counts what the layout exercises.
func (l *layout) predict(t *testing.T, seen map[string]int) (o outcome, present []string) {
	files := &diskFS{}
	read := func(name string) *image.Image {
		m, err := files.Image(l.dir.Join(name))
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	loader := &winloader.Loader{FS: files}
	onPath := winloader.In(winloader.Path, l.dir.Join("path1"), l.dir.Join("path2"))
	program := winloader.In(winloader.ProgramDir, l.dir.Join("app"))
	standard := winloader.Standard(program, onPath)
	processes := []*winloader.Process{loader.Start(read("app/host.exe"), onPath)}
	if l.opens != startOnly && processes[0].Loads() {
		order := map[string]winloader.Order{
			plain:      standard,
			altered:    winloader.Altered(l.dir.Join("plugins"), onPath),
			restricted: winloader.Restricted(l.dir.Join("plugins"), program, winloader.In(winloader.Added, l.dir.Join("added"))),
		}[l.opens]
		processes = append(processes, loader.Load(winloader.Request{Image: read(l.plugin()), Host: processes[0], Order: order, Later: standard}))
	}
	o.verdict, o.forwardedTo = "runs", map[string][]string{}
	last := processes[len(processes)-1]
	if !last.Loads() {
		o.verdict = "fails"
	} else if len(last.Failures) > 0 {
		o.verdict = "fails in a delay load"
	}
	for _, p := range processes {
		for _, object := range p.Objects {
			if seen["found by "+cmp.Or(string(object.Found.Rule), "name")]++; !object.Delayed {
				present = append(present, system.FileName(object.Name))
			}
			if object.Image != nil && o.verdict == "runs" && (p == last || !object.Delayed) {
				o.loaded = append(o.loaded, strings.ToLower(strings.TrimPrefix(object.Image.Path, l.dir.Path)))
			}
		}
	}
	for _, f := range last.Failures {
		seen[[]string{"not found", "unusable", "no export"}[f.Kind]]++
		if f.Kind != winloader.NoExport && !f.Delayed {
			o.lacking = append(o.lacking, system.FileName(f.Name))
			if by := system.FileName(f.By.Name); f.Forwarded {
				o.forwardedTo[by] = append(o.forwardedTo[by], system.FileName(f.Name))
			}
		}
	}
	o.loaded, o.lacking = lists.Sorted(o.loaded), lists.Sorted(o.lacking)
	return o, present
}

var (
	wineLacks   = regexp.MustCompile(`(?:Library|Loading library) (\S+) \(which is needed by|module not found for forward '(\S+)\.[^.]+'`)
	wineModules = regexp.MustCompile(`(?m)^module Z:(.*?)\r?$`)
)

// run asks Wine. It also calls a DLL missing that is present but whose own imports fail, so those are left out.
// It never follows the forwarders of such a DLL, and so has no word on their targets.
func (l *layout) run(present []string, forwardedTo map[string][]string) (o outcome, log string) {
	log, _ = l.dir.Try("env", "WINEPATH="+l.windowsPath("path1")+";"+l.windowsPath("path2"), "FLAGS="+l.opens,
		"PLUGIN="+l.windowsPath(l.plugin()), "ADDED="+l.windowsPath("added"), "wine", "app/host.exe")
	// The host marks each step. Only the last one that it began can have failed.
	steps := strings.Split(log, "step ")
	last := steps[len(steps)-1]
	// Where Windows refuses a file for a missing export, Wine binds a stub and says so.
	if at := slices.IndexFunc(steps, func(step string) bool { return strings.Contains(step, "No implementation for") }); at >= 0 {
		last = steps[at]
	}
	switch {
	case strings.HasPrefix(last, "done"):
		o.verdict = "runs"
		for _, match := range wineModules.FindAllStringSubmatch(last, -1) {
			if rest, ok := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(match[1], `\`, "/")), strings.ToLower(l.dir.Path)); ok {
				o.loaded = append(o.loaded, rest)
			}
		}
	case strings.HasPrefix(last, "delay"):
		o.verdict = "fails in a delay load"
	default:
		o.verdict = "fails"
		for _, match := range wineLacks.FindAllStringSubmatch(last, -1) {
			if name := system.FileName(match[1] + match[2]); !slices.Contains(present, name) {
				o.lacking = append(o.lacking, name)
			} else {
				o.lacking = append(o.lacking, forwardedTo[name]...)
			}
		}
	}
	o.loaded, o.lacking = lists.Sorted(o.loaded), lists.Sorted(o.lacking)
	return o, log
}

func (l *layout) windowsPath(name string) string {
	return "Z:" + strings.ReplaceAll(l.dir.Join(name), "/", `\`)
}

type diskFS struct{ images map[string]*image.Image }

func (*diskFS) List(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (d *diskFS) Image(name string) (m *image.Image, err error) {
	if d.images == nil {
		d.images = map[string]*image.Image{}
	}
	if name = path.Clean(name); d.images[name] == nil {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if d.images[name], err = image.Read(name, data); err != nil {
			return nil, err
		}
	}
	return d.images[name], nil
}
