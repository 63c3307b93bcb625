package cmakeparse_test

import (
	"os"
	"regexp"
	"sync"
	"testing"

	"linkgraph/cmakeparse"
)

// useCMake makes the tree's next run of CMake a shell script, in the build folder.
func (p *project) useCMake(script string) {
	path, cache := p.source+"/cmake.sh", p.build+"/CMakeCache.txt"
	must(p, os.WriteFile(path, []byte(script), 0o644))
	// Installed by a child, so that no parallel test's fork holds it open for writing when it runs.
	p.run("-E", "env", "install", path, p.source+"/cmake")
	writeFile(p, cache, regexp.MustCompile(`(?m)^CMAKE_COMMAND:.*`).ReplaceAllLiteralString(p.read(cache), "CMAKE_COMMAND:INTERNAL="+p.source+"/cmake"))
}

func TestAFailedRunKeepsTheSettings(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram, "-DMINE=kept")
		// This is what CMake does when the disk fills under its last write.
		for _, size := range []string{"0", "4096", "-3"} {
			p.useCMake("#!/bin/sh\ntruncate -s " + size + " CMakeCache.txt\n")
			before := p.read(p.build + "/CMakeCache.txt")
			p.refuses(cmakeparse.Options{}, "cannot read CMake's trace")
			equal(p, "cache is whole after a cut to "+size, p.read(p.build+"/CMakeCache.txt") == before, true)
		}
		p.useCMake("#!/bin/sh\nkill -KILL $$\n")
		p.refuses(cmakeparse.Options{}, "did not finish configuring "+p.build+": signal: killed")

		p.configure()
		equal(p, "setting", p.load().CacheValue("MINE"), "kept")
	}, ninja)
}

func TestRunsAtOnceConfigureOnce(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram)
		var runs sync.WaitGroup
		configured := make(chan string, 4)
		for range cap(configured) {
			runs.Go(func() {
				tree, err := cmakeparse.Load(p.Context(), cmakeparse.Options{BuildDir: p.build, Notify: func(why string) { configured <- why }})
				if err != nil {
					p.Error(err)
					return
				}
				equal(p, "edges", edges(tree, "app"), "PRIVATE lib")
			})
		}
		runs.Wait()
		equal(p, "runs of CMake", len(configured), 1)
	}, ninja)
}
