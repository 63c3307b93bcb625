package linker

import (
	"slices"
	"strings"
)

type option struct {
	takesValue bool
	apply      func(l *Line, value string)
}

// options holds every option whose effect on the verdict is known, by name without dashes.
var options = buildOptions()

// These cannot change which symbols resolve.
const (
	inertFlags = `build-id eh-frame-hdr no-eh-frame-hdr s S x X g q M t v V EL EB N n d dc dp strip-all strip-debug
		discard-all discard-locals discard-none emit-relocs print-map print-gc-sections no-print-gc-sections
		print-icf-sections print-memory-usage cref trace verbose stats demangle no-demangle relax no-relax
		sort-common warn-common no-warn-common warn-once warn-shared-textrel warn-textrel warn-execstack
		no-warn-execstack warn-rwx-segments no-warn-rwx-segments no-warn-mismatch no-warn-search-mismatch
		no-keep-memory reduce-memory-overheads threads no-threads gdb-index no-gdb-index icf color-diagnostics
		no-color-diagnostics fix-cortex-a53-843419 fix-cortex-a53-835769 fix-cortex-a8 be8 no-rosegment rosegment
		apply-dynamic-relocs no-apply-dynamic-relocs no-dynamic-linker enable-linker-version
		lto-O0 lto-O1 lto-O2 lto-O3 lto-partitions thinlto-cache-dir thinlto-jobs thinlto-cache-policy
		no-call-graph-profile-sort call-graph-profile-sort fork no-fork perf quick-exit no-quick-exit flto fno-lto
		fuse-ld check-sections no-check-sections no-warn-backrefs no-eh-frame-hdr-warn package-metadata
		no-ld-generated-unwind-info ld-generated-unwind-info no-warn-symbol-ordering time-trace no-mmap-output-file
		error-rwx-segments error-execstack no-error-rwx-segments no-error-execstack no-fat-lto-objects
		Bsymbolic-non-weak Bsymbolic-non-weak-functions dynamic-list-cpp-new dynamic-list-cpp-typeinfo`
	inertValues = `O y G Map hash-style plugin-opt dependency-file compress-debug-sections sort-section trace-symbol
		thread-count error-limit symbol-ordering-file section-ordering-file orphan-handling why-extract
		Ttext Ttext-segment Tdata Tbss image-base section-start hash-size spare-dynamic-tags mllvm out-implib`
	inertKeywords = `now lazy relro norelro noexecstack execstack origin nodelete nodlopen nodump initfirst interpose global
		combreloc nocombreloc separate-code noseparate-code separate-loadable-segments max-page-size common-page-size
		stack-size ibt shstk ibtplt cet-report force-bti pac-plt
		keep-text-section-prefix nokeep-text-section-prefix mark-plt nomark-plt x86-64-baseline x86-64-v2 x86-64-v3
		x86-64-v4 start-stop-visibility rodynamic gcs gcs-report gcs-report-dynamic bti-report memory-seal nomemory-seal`
)

// universal holds the options that every linker takes: by name, or as name=value. The linker is asked about all others.
var universal = func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(`l library L library-path T script sysroot plugin plugin-opt rpath-link rpath R ( ) start-group
		end-group as-needed no-as-needed whole-archive no-whole-archive Bstatic Bdynamic static push-state pop-state o output h soname m I
		dynamic-linker shared pie r enable-new-dtags disable-new-dtags gc-sections no-gc-sections fatal-warnings e entry u undefined init
		fini wrap defsym version-script dynamic-list exclude-libs E export-dynamic no-undefined allow-shlib-undefined
		no-allow-shlib-undefined Bsymbolic Bsymbolic-functions eh-frame-hdr s S X y O EL EB flto fno-lto fuse-ld build-id= build-id=sha1
		hash-style=gnu hash-style=both z=now z=relro z=noexecstack z=defs z=origin z=text`) {
		set[name] = true
	}
	return set
}()

// universalOnWindows is that for a link for Windows.
var universalOnWindows = strings.Fields(`l L m o e u s S sysroot plugin plugin-opt start-group end-group whole-archive no-whole-archive
	Bstatic Bdynamic shared out-implib major-image-version minor-image-version subsystem enable-auto-image-base gc-sections fuse-ld flto`)

// namesSomething lists the other options whose value is a file, a symbol or free text.
var namesSomething = strings.Fields(`Map dependency-file symbol-ordering-file section-ordering-file why-extract out-implib time-trace
	thinlto-cache-dir package-metadata trace-symbol require-defined export-dynamic-symbol export-dynamic-symbol-list
	output-def pdb exclude-symbols entry undefined wrap defsym h soname R rpath rpath-link T script version-script dynamic-list`)

// missingFrom stands in for a linker that is not installed. It has the options that projects do pass.
var missingFrom = map[string][]Kind{
	"copy-dt-needed-entries": {LLD, Mold},
	"no-dynamic-linker":      {Gold},
	"icf":                    {BFD},
	"gdb-index":              {BFD},
	"color-diagnostics":      {BFD, Gold},
	"warn-backrefs":          {BFD, Gold, Mold},
	"thinlto-cache-dir":      {BFD, Gold},
}

func buildOptions() map[string]option {
	table := map[string]option{}
	valued := func(names string, apply func(*Line, string)) {
		for name := range strings.FieldsSeq(names) {
			table[name] = option{takesValue: true, apply: apply}
		}
	}
	flag := func(names string, apply func(*Line)) {
		for name := range strings.FieldsSeq(names) {
			table[name] = option{apply: func(l *Line, _ string) { apply(l) }}
		}
	}
	flag(inertFlags, func(*Line) {})
	valued(inertValues, nil)
	addInputOptions(flag, valued)
	addOutputOptions(flag, valued)
	addSymbolOptions(flag, valued)
	addWindowsOptions(flag, valued)
	return table
}

type (
	flagAdder  = func(names string, apply func(*Line))
	valueAdder = func(names string, apply func(*Line, string))
)

func addInputOptions(flag flagAdder, valued valueAdder) {
	valued("l library", func(l *Line, name string) { l.add(libraryItem, name) })
	valued("L library-path", func(l *Line, dir string) { l.SearchDirs = append(l.SearchDirs, dir) })
	valued("T script", func(l *Line, path string) { l.add(scriptItem, path) })
	valued("sysroot", func(l *Line, dir string) { l.sysroot = dir })
	valued("plugin", func(l *Line, path string) { l.plugins = append(l.plugins, path) })
	valued("rpath-link", func(l *Line, dirs string) { l.rpathLink = append(l.rpathLink, strings.Split(dirs, ":")...) })
	flag("( start-group", func(l *Line) { l.add(groupStart, "") })
	flag(") end-group", func(l *Line) { l.add(groupEnd, "") })
	flag("as-needed", func(l *Line) { l.mode.asNeeded = true })
	flag("no-as-needed", func(l *Line) { l.mode.asNeeded = false })
	flag("whole-archive", func(l *Line) { l.mode.wholeArchive = true })
	flag("no-whole-archive", func(l *Line) { l.mode.wholeArchive = false })
	flag("copy-dt-needed-entries", func(l *Line) { l.mode.copyNeeded = true })
	flag("no-copy-dt-needed-entries no-add-needed", func(l *Line) { l.mode.copyNeeded = false })
	flag("Bstatic dn non_shared", func(l *Line) { l.mode.static = true })
	flag("static", func(l *Line) { l.mode.static, l.fullyStatic = true, true })
	flag("Bdynamic dy call_shared", func(l *Line) { l.mode.static = false })
	flag("fat-lto-objects", func(l *Line) { l.fatBitcode = true })
	flag("nostdlib", func(l *Line) { l.noStandardDirs = true })
	flag("warn-backrefs", func(l *Line) { l.warnBackrefs = true })
	flag("push-state", func(l *Line) { l.saved = append(l.saved, l.mode) })
	flag("pop-state", func(l *Line) {
		if last := len(l.saved) - 1; last >= 0 {
			l.mode, l.saved = l.saved[last], l.saved[:last]
		}
	})
}

func addOutputOptions(flag flagAdder, valued valueAdder) {
	valued("o output", func(l *Line, path string) { l.Output = l.abs(path) })
	valued("h soname", func(l *Line, name string) { l.SONAME = name })
	valued("m", func(l *Line, name string) { l.emulation = name })
	valued("I dynamic-linker", func(l *Line, path string) { l.interpreter = path })
	valued("R rpath", func(l *Line, dirs string) { l.rpath = append(l.rpath, strings.Split(dirs, ":")...) })
	valued("z", applyKeyword)
	valued("pack-dyn-relocs", func(l *Line, formats string) { l.packs = strings.HasSuffix(formats, "relr") })
	flag("shared Bshareable", func(l *Line) { l.kind = sharedObject })
	flag("pie pic-executable", func(l *Line) { l.kind = pieProgram })
	flag("no-pie", func(l *Line) {
		if l.kind == pieProgram {
			l.kind = fixedProgram
		}
	})
	flag("r i relocatable", func(l *Line) { l.kind = relocatable })
	flag("enable-new-dtags", func(l *Line) { l.newTags = on })
	flag("disable-new-dtags", func(l *Line) { l.newTags = off })
	flag("gc-sections", func(l *Line) { l.gcSections = true })
	flag("no-gc-sections", func(l *Line) { l.gcSections = false })
	flag("fatal-warnings", func(l *Line) { l.fatalWarnings = true })
	flag("no-fatal-warnings", func(l *Line) { l.fatalWarnings = false })
}

func addSymbolOptions(flag flagAdder, valued valueAdder) {
	valued("e entry", func(l *Line, name string) { l.entry = name })
	valued("u undefined init fini", func(l *Line, name string) { l.undefined = append(l.undefined, name) })
	valued("require-defined", func(l *Line, name string) { l.required = append(l.required, name) })
	valued("wrap", func(l *Line, name string) { l.wrapped = append(l.wrapped, name) })
	valued("defsym", func(l *Line, assignment string) { l.definitions = append(l.definitions, assignment) })
	valued("version-script", func(l *Line, path string) { l.VersionScripts = append(l.VersionScripts, path) })
	valued("dynamic-list export-dynamic-symbol-list", func(l *Line, path string) { l.dynamicLists = append(l.dynamicLists, path) })
	valued("export-dynamic-symbol", func(l *Line, name string) { l.exportedNames = append(l.exportedNames, name) })
	valued("exclude-libs", func(l *Line, names string) { l.excludeLibs = append(l.excludeLibs, splitNames(names)...) })
	valued("unresolved-symbols", applyUnresolved)
	flag("E export-dynamic", func(l *Line) { l.exportDynamic = true })
	flag("no-export-dynamic", func(l *Line) { l.exportDynamic = false })
	flag("no-undefined", func(l *Line) { l.objectUndefined = on })
	flag("no-allow-shlib-undefined", func(l *Line) { l.libraryUndefined = on })
	flag("allow-shlib-undefined", func(l *Line) { l.libraryUndefined = off })
	flag("no-undefined-version", func(l *Line) { l.undefinedVersion = on })
	flag("undefined-version", func(l *Line) { l.undefinedVersion = off })
	flag("warn-unresolved-symbols", func(l *Line) { l.onlyWarns = true })
	flag("error-unresolved-symbols", func(l *Line) { l.onlyWarns = false })
	flag("allow-multiple-definition", func(l *Line) { l.multipleDefinitions = true })
	flag("Bsymbolic", func(l *Line) { l.symbolic = true })
	flag("Bsymbolic-functions", func(l *Line) { l.symbolicFunctions = true })
	flag("Bno-symbolic", func(l *Line) { l.symbolic, l.symbolicFunctions = false, false })
}

func addWindowsOptions(flag flagAdder, valued valueAdder) {
	flag(`enable-auto-image-base disable-auto-image-base dynamicbase disable-dynamicbase no-dynamicbase nxcompat disable-nxcompat
		high-entropy-va disable-high-entropy-va large-address-aware disable-large-address-aware tsaware disable-tsaware no-seh
		disable-no-seh forceinteg no-isolation no-bind insert-timestamp no-insert-timestamp enable-reloc-section disable-reloc-section
		enable-long-section-names disable-long-section-names enable-runtime-pseudo-reloc enable-runtime-pseudo-reloc-v2
		warn-duplicate-exports default-image-base-low default-image-base-high guard-cf no-guard-cf appcontainer`, func(*Line) {})
	valued(`major-image-version minor-image-version major-os-version minor-os-version major-subsystem-version minor-subsystem-version
		stack heap file-alignment section-alignment output-def pdb`, nil)
	valued("subsystem", func(l *Line, name string) { l.windows.subsystem = name })
	valued("exclude-symbols", func(l *Line, names string) {
		l.windows.excludeSymbols = append(l.windows.excludeSymbols, splitNames(names)...)
	})
	flag("export-all-symbols", func(l *Line) { l.windows.exportAll = true })
	flag("exclude-all-symbols", func(l *Line) { l.windows.excludeAll = true })
	flag("kill-at", func(l *Line) { l.windows.killAt = true })
	flag("enable-auto-import", func(l *Line) { l.windows.autoImport = on })
	flag("disable-auto-import", func(l *Line) { l.windows.autoImport = off })
	flag("enable-stdcall-fixup", func(l *Line) { l.windows.stdcallFixup = on })
	flag("disable-stdcall-fixup", func(l *Line) { l.windows.stdcallFixup = off })
}

func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ':' })
}

func applyUnresolved(l *Line, method string) {
	switch method {
	case "ignore-all":
		l.objectUndefined, l.libraryUndefined = off, off
	case "ignore-in-object-files":
		l.objectUndefined, l.libraryUndefined = off, on
	case "ignore-in-shared-libs":
		l.objectUndefined, l.libraryUndefined = on, off
	case "report-all":
		l.objectUndefined, l.libraryUndefined = on, on
	default:
		l.unknown = append(l.unknown, "--unresolved-symbols="+method)
	}
}

func applyKeyword(l *Line, keyword string) {
	switch name, _, _ := strings.Cut(keyword, "="); name {
	case "defs":
		l.objectUndefined = on
	case "undefs":
		l.objectUndefined = off
	case "muldefs":
		l.multipleDefinitions = true
	case "text":
		l.textRelocations = on
	case "notext", "textoff":
		l.textRelocations = off
	case "pack-relative-relocs", "nopack-relative-relocs":
		l.packsForGlibc = name == "pack-relative-relocs"
	case "nodefaultlib":
		l.noDefaultLibs = true
	case "dynamic-undefined-weak", "nodynamic-undefined-weak":
		l.resolvesWeakNow = name != "dynamic-undefined-weak"
	case "start-stop-gc":
		l.startStopGC = on
	case "nostart-stop-gc":
		l.startStopGC = off
	default:
		if !slices.Contains(strings.Fields(inertKeywords), name) {
			l.unknown = append(l.unknown, "-z "+keyword)
		}
	}
}
