package audit

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
)

func (l *loads) hostPath() string {
	name := l.locate(l.options.Host, l.options.Root)
	if _, absent := l.FS.RealPath(name); absent != nil && !l.closed && !strings.Contains(l.options.Host, "/") {
		if found, err := exec.LookPath(l.options.Host); err == nil {
			return found
		}
	}
	return name
}

// hostLibraries returns the real paths of all that the named host loads, which its plugins may count on.
func (l *loads) hostLibraries() (map[string]bool, error) {
	if l.options.Host == "" || l.hostIsForAnotherSystem() {
		return nil, nil
	}
	process, err := l.unconfined.Load(l.hostPath())
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot take %s for the host: %w", l.options.Host, err)
	case !process.Dynamic():
		return nil, fmt.Errorf("cannot take %s for the host: it is linked statically", l.options.Host)
	case l.byPath[l.realPath(l.hostPath())] != nil:
		return nil, nil // it is audited too
	case process.NoLoader:
		return nil, fmt.Errorf("cannot take %s for the host: its loader is not there; give its system with --root", l.options.Host)
	case len(process.Missing) > 0:
		return nil, fmt.Errorf("cannot take %s for the host: it does not find %s", l.options.Host, process.Missing[0].Name)
	}
	files := map[string]bool{}
	for _, object := range process.Objects {
		files[l.realPath(object.Path)] = true
	}
	return files, nil
}

func (l *loads) startNamedHost() error {
	if l.options.Host == "" || l.hostIsForAnotherSystem() {
		return nil
	}
	process, err := l.model.Load(l.hostPath())
	if err != nil {
		return err
	}
	l.namedHost = &loadContext{Process: process, entry: process.Objects[0], certain: true, named: true}
	l.namedHost.opener = cmp.Or(l.findOpener(l.namedHost), l.namedHost.entry)
	return nil
}

// inNamedHost reports whether a context is that of a plugin whose host is known.
func (s *loadContext) inNamedHost() bool { return s.host != nil && s.host.named }
