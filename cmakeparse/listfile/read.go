package listfile

import (
	"fmt"
	"os"
)

// ReadFile returns a file's text. It refuses one over MaxSize, and a pipe or a device, which might never end.
func ReadFile(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > MaxSize) {
		return "", fmt.Errorf("%s is not a regular file of at most %d MiB", path, MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}
