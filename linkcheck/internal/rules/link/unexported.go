package link

import (
	"path/filepath"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/replay"
)

// notExported is hiddenBy for the ways in which only a DLL keeps a symbol to itself. why is a sentence.
func notExported(p *pass, link *replay.Link, where linker.Resolution, it string) (source lookup.FlagSource, why, advice string) {
	marked, defFile := link.Replay().ExportedBy()
	advice = "mark " + it + " with __declspec(dllexport) or the project's export macro"
	switch where.HiddenBy {
	case linker.ByDllexport:
		if why = "A program exports only what is marked dllexport."; marked.Object != nil {
			why = p.UserName(p.UserAt(marked)) + " has a dllexport, and then the linker exports only what is so marked."
		}
	case linker.ByDefFile:
		why, advice = "The linker exports only what "+filepath.Base(defFile)+" lists or dllexport marks.", "list "+it+" in "+p.Plan.Relative(defFile)
	case linker.ByExcludeAll:
		source, why = p.Commands.SourceOf(link.Target, "exclude-all-symbols"), "With --exclude-all-symbols the linker exports only what dllexport marks."
	case linker.ByExcludeSymbols:
		source, why, advice = p.Commands.SourceOf(link.Target, "exclude-symbols"), "--exclude-symbols names "+it+".", "take "+it+" out of --exclude-symbols"
	case linker.ByExcludeLibs:
		if link.ArchivesObjects && p.UserAt(where.Place).Target == link.Target {
			source, why = p.Commands.SourceOf(link.Target, "exclude-libs"), "CMake's Makefiles link a DLL's own objects as an archive, so --exclude-libs ALL hides those too."
		}
	case linker.ByWeakness, linker.ByImport, linker.ByRuntime:
		why = "Automatic export leaves out what is weak, what is also imported, and the names of MinGW's runtime."
	case linker.Exported, linker.ByVisibility, linker.ByVersionScript:
	}
	return source, why, advice
}
