package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/objfile"
)

const indexerTimeout = 30 * time.Second

// canIndex tries an archiver on a copy of one member with this kind of bytecode, since that depends on the plugins
// that it finds. It is true if the archiver cannot be asked.
func (f *Files) canIndex(indexer []string, member *objfile.Object) bool {
	at := slices.IndexFunc(member.Symbols, func(s objfile.Symbol) bool { return s.Kind == objfile.Defined })
	if len(indexer) == 0 || at < 0 {
		return true
	}
	return f.indexers.Get(fmt.Sprint(indexer, member.IR), func() bool {
		data, _, err := member.Bytecode()
		dir, noRoom := os.MkdirTemp("", "linkgraph-probe")
		if noRoom != nil {
			return true
		}
		defer os.RemoveAll(dir)
		path := filepath.Join(dir, "probe.a")
		header := fmt.Sprintf("!<arch>\n%-16s%-12d%-6d%-6d%-8d%-10d`\n", "probe.o/", 0, 0, 0, 644, len(data))
		if err != nil || os.WriteFile(path, slices.Concat([]byte(header), data, []byte("\n")[:len(data)%2]), 0o600) != nil {
			return true
		}
		ctx, cancel := context.WithTimeout(context.Background(), indexerTimeout)
		defer cancel()
		if _, err := (&compiler.Runner{Env: f.plan.Env}).Exec(ctx, dir, append(slices.Clone(indexer), path)); err != nil {
			return true
		}
		data, _ = os.ReadFile(path)
		file, _ := objfile.Parse(path, data, nil)
		archive, ok := file.(*objfile.Archive)
		return !ok || !archive.NoIndex && len(archive.Definers(member.Symbols[at].Name)) > 0
	})
}
