package artifact

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
)

// Nothing is compressed, so that a changed byte reaches the reader behind it.
const packEveryWay = `mkdir -p t/bin t/DEBIAN; echo text > t/bin/a; ln t/bin/a t/bin/b; ln -s a t/bin/c
{ printf '\177ELF\2\1\1\0AI\2'; head -c 29 /dev/zero; printf '\100'; head -c 23 /dev/zero; } > launcher
mksquashfs t/bin payload -quiet -no-progress -noI -noD -noF -nopad && cat launcher payload > seed.AppImage
printf 'Package: aa\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\nDepends: b\n' > t/DEBIAN/control
dpkg-deb -Znone -b t seed.deb
printf 'Name: a\nVersion: 1\nRelease: 1\nSummary: a\nLicense: a\n%%description\n%%install\ncp -a %s/t/bin %%{buildroot}\n%%files\n/bin\n' "$PWD" > a.spec
rpmbuild -bb --quiet --define "_topdir $PWD/rpm" --define "_tmppath $PWD" --define '_binary_payload w.ufdio' a.spec && mv rpm/RPMS/*/*.rpm seed.rpm
true`

func FuzzPackages(f *testing.F) {
	dir := f.TempDir()
	pack := exec.Command("sh", "-c", packEveryWay)
	pack.Dir = dir
	output, _ := pack.CombinedOutput()
	seeds, _ := filepath.Glob(dir + "/seed.*")
	if len(seeds) < 3 && os.Getenv("CI") != "" {
		f.Fatalf("%s", output)
	}
	open := func(t *testing.T, path string) error {
		store := &objfile.Store{}
		defer store.Close()
		a, err := NewOpener(store, Options{}).Open(t.Context(), path)
		if err == nil {
			check(t, a.Close())
		}
		return err
	}
	sound := map[string]bool{}
	for _, seed := range seeds {
		data, _ := os.ReadFile(seed)
		sound[string(data)] = true
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := open(t, saved(t, string(data))); err != nil && sound[string(data)] {
			t.Error(err)
		}
	})
}
