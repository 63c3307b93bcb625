package audit

import (
	"os"
	"path/filepath"
)

func isExecutable(hostPath string) bool {
	info, err := os.Stat(hostPath)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// openError returns the reason why a regular file cannot be opened, if there is one.
func openError(hostPath string) error {
	if info, err := os.Stat(hostPath); err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := os.Open(hostPath)
	if err != nil {
		return err
	}
	return file.Close()
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// hostLocation follows the links in as much of a path of this machine as exists.
func hostLocation(name string) string {
	name, _ = filepath.Abs(name)
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return filepath.Join(hostLocation(filepath.Dir(name)), filepath.Base(name))
}
