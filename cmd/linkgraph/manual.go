//go:build manual

package main

import (
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"linkgraph/cmd/linkgraph/internal/manual"
)

// `make dist` builds with this tag to get `linkgraph man DIR EPOCH`, so that what ships carries none of it.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "man" {
		return
	}
	epoch, err := strconv.ParseInt(os.Args[3], 10, 64)
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range manual.Pages(newRootCommand(newConsole()), time.Unix(epoch, 0)) {
		if err := os.WriteFile(filepath.Join(os.Args[2], name), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(exitClean)
}
