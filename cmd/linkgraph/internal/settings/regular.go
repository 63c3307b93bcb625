package settings

import (
	"fmt"
	"os"

	"linkgraph/cmakeparse/listfile"
)

// readRegular refuses a pipe or a device, which might never end.
func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > listfile.MaxSize) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, listfile.MaxSize>>20)
	}
	return os.ReadFile(path)
}
