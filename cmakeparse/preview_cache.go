package cmakeparse

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Tools keep their real paths, even inside the project: CMake starts afresh if a compiler moves.
var toolEntry = regexp.MustCompile(`^CMAKE_\w*(:FILEPATH|(COMMAND|COMPILER|ROOT):\w+)=`)

func namesTool(entry string) bool {
	_, path, isFile := strings.Cut(strings.TrimSpace(entry), ":FILEPATH=")
	if !isFile || toolEntry.MatchString(entry) {
		return toolEntry.MatchString(entry)
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0
}

// moveCache makes the cache of the copy name the copies of these folders.
func (p *Preview) moveCache(dirs []string) error {
	path := filepath.Join(p.tree.BuildDir, cacheFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var quoted []string
	for _, dir := range dirs {
		quoted = append(quoted, regexp.QuoteMeta(dir))
	}
	inProject := regexp.MustCompile(`([=;, "']|-[LIB])((?:` + strings.Join(quoted, "|") + `)(?:[/;, "'\r\n]|$))`)
	var moved strings.Builder
	for line := range strings.Lines(string(text)) {
		if !namesTool(line) {
			line = inProject.ReplaceAllString(line, "${1}"+strings.ReplaceAll(p.root, "$", "$$")+"${2}")
		}
		moved.WriteString(line)
	}
	// What was fetched is in the copy already. A later entry overrides an earlier one.
	moved.WriteString("\nFETCHCONTENT_FULLY_DISCONNECTED:BOOL=ON\n")
	return p.write(path, moved.String())
}
