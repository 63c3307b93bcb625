package objects

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/objfile"
)

// outOfBudget is the Reason of an object that there was no time to compile.
const outOfBudget = "the compile budget ran out; the next run goes on from there"

var errModules = errors.New("it uses C++ modules, which only the build can compile in order")

// preprocess settles a task by its text if it can, and otherwise marks it to be compiled.
func (b *batch) preprocess(ctx context.Context, t *task) {
	if ctx.Err() != nil {
		b.giveUp(ctx, t, nil)
		return
	}
	if !t.now.Preprocesses() {
		t.mustCompile = true
		return
	}
	b.progress(t)
	if t.text == (textKeys{}) {
		entry, err := b.textOf(ctx, t.now)
		if _, atFault := errors.AsType[*compiler.Error](err); atFault {
			t.mustCompile = true // for the first error, which may come before this one
			return
		} else if err != nil {
			b.giveUp(ctx, t, err)
			return
		}
		b.settle(t, entry)
	}
	if t.Proves() || t.now.Command == nil {
		return
	}
	t.mustCompile = !t.mayBeSameText() || !b.take(t, b.treeText(ctx, t))
}

// treeText returns the text that the tree's object was made from, or zero keys if that cannot be had.
func (b *batch) treeText(ctx context.Context, t *task) textKeys {
	key := b.treeTextKey(t.unit)
	defer b.compiler.claim(key)()
	keys, known := cache.GetValue[textKeys](b.compiler.blobs, key)
	if !known {
		if old, err := b.textOf(ctx, t.before); err == nil {
			keys = old.Text
			cache.PutValue(b.compiler.blobs, key, keys)
		}
	}
	return keys
}

// mayBeSameText reports whether it is worth preprocessing the old text, to compare it with the new.
func (t *task) mayBeSameText() bool {
	if t.before.Command == nil || !slices.Equal(t.before.Relaxed(t.leeway).Codegen(), t.now.Relaxed(t.leeway).Codegen()) {
		return false
	}
	old, now := t.before.files.text(t.unit.Source), t.now.files.text(t.unit.Source)
	return old != nil && bytes.Equal(compiler.Squeeze([]byte(old.code()), false), compiler.Squeeze([]byte(now.code()), false))
}

// textOf preprocesses a source, and remembers the result by the files that went into it.
func (b *batch) textOf(ctx context.Context, from source) (manifestEntry, error) {
	key, err := b.manifestKey(ctx, from)
	if err != nil {
		return manifestEntry{}, err
	}
	shadow, err := b.shadow(from.files)
	if err != nil {
		return manifestEntry{}, err
	}
	output, err := b.compiler.inTurn(ctx, b.runner.Preprocess, compiler.Job{Command: from.Command, Shadow: shadow})
	if err != nil {
		return manifestEntry{}, err
	}
	if compiler.UsesModules(output.Data) {
		return manifestEntry{}, errModules
	}
	inputs, err := assemblerInputs(from, output.Data)
	if err != nil {
		return manifestEntry{}, err
	}
	entry, squeezed := manifestEntry{Read: append(output.Read, inputs...)}, compiler.Squeeze(output.Data, from.IsAssembly())
	assembled, _ := from.files.sum(inputs, nil)
	var layout cache.Key
	if from.Strict() {
		layout = from.files.layout(slices.DeleteFunc(slices.Clone(output.Read), func(path string) bool { return !b.isOwn(path) }))
	}
	for leeway := range compiler.Leeways {
		identity, err := b.runner.Identity(ctx, from.Relaxed(leeway))
		if err != nil {
			return manifestEntry{}, err
		}
		sum := sha256.Sum256(from.RelaxText(squeezed, leeway))
		entry.Text[leeway] = cache.NewKey("object 1", strconv.Itoa(int(leeway)), identity, string(sum[:]), string(assembled[:]), string(layout[:]))
	}
	return b.record(key, from, entry)
}

// assemblerInputs returns the files that a text has the assembler read, directly or not. A name that is not found
// is left to the assembler: it may stand in a branch that is not taken.
func assemblerInputs(from source, text []byte) (paths []string, err error) {
	for names := compiler.AssemblerInputs(text); len(names) > 0; names = names[1:] {
		if names[0] == "" || strings.Contains(names[0], "%") {
			return nil, errors.New("it has the assembler read a file whose name linkgraph cannot tell")
		}
		for _, dir := range from.AssemblerDirs() {
			path := names[0]
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			if file := from.files.text(path); file != nil {
				if !slices.Contains(paths, path) {
					paths, names = append(paths, path), append(names, compiler.AssemblerInputs([]byte(file.content))...)
				}
				break
			}
		}
	}
	return paths, nil
}

// record adds a text to a manifest, unless one of its files was saved while the compiler read it.
func (b *batch) record(key cache.Key, from source, entry manifestEntry) (manifestEntry, error) {
	sum, ok := from.files.sum(entry.Read, from.SearchDirs())
	if !ok || b.savedSinceStart(entry.Read) {
		return entry, errSaved
	}
	entry.Sum = sum
	if entry.Text == (textKeys{}) {
		entry.Text[compiler.Exact] = cache.NewKey("object 1", string(key[:]), string(sum[:]))
	}
	keys := b.manifests(key, from)
	// Only a source that reads none of a row's own headers is of use to other rows.
	if len(keys) > 1 && !slices.ContainsFunc(entry.Read, func(path string) bool { return from.files.replaced[b.store.Canonical(path)] != nil }) {
		keys = keys[1:]
	}
	b.compiler.addText(keys[0], entry)
	return entry, nil
}

var errSaved = errors.New("it changed while it was being compiled")

func (b *batch) savedSinceStart(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		now, _ := os.Stat(path)
		// An earlier plan may have read the file before this one started.
		read, _ := b.store.Stat(path)
		return cache.ChangedSince(now, b.past.started) || cache.Stamp(now) != cache.Stamp(read)
	})
}

// shadow returns nil if a view is the files as they are. It serves all of the batch's commands.
func (b *batch) shadow(files *view) (*compiler.Shadow, error) {
	if !files.altered() {
		return nil, nil
	}
	return b.shadows.Get(files, func() (*compiler.Shadow, error) {
		root, err := b.compiler.blobs.Scratch()
		if err == nil {
			root, err = os.MkdirTemp(root, "")
		}
		if err != nil {
			return nil, err
		}
		texts := map[string]string{}
		for path, t := range files.replaced {
			texts[path] = t.content
		}
		var commands []*compiler.Command
		dirs := map[string]bool{}
		for t, sources := range b.sources {
			for _, from := range sources {
				if from.files != files {
					continue
				}
				commands = append(commands, from.Command)
				for _, path := range slices.Concat(b.read(t.unit), from.ForcedIncludes()) {
					dirs[filepath.Dir(path)] = true
				}
				for _, dir := range from.SearchDirs() {
					dirs[dir] = true
				}
			}
		}
		maps.DeleteFunc(dirs, func(dir string, _ bool) bool { return !b.isOwn(dir) })
		return compiler.NewShadow(root, commands, slices.Collect(maps.Keys(dirs)), texts, files.absent, b.store.Canonical)
	})
}

func (t *task) cutOffKey() cache.Key { return cache.NewKey("cut off 1", t.unit.Object) }

func (b *batch) wasCutOff(t *task) bool {
	return b.compiler.limits.Budget > 0 && b.compiler.blobs.Touch(t.cutOffKey())
}

func (b *batch) compile(ctx context.Context, t *task) {
	t.mustCompile = false
	if ctx.Err() != nil {
		b.giveUp(ctx, t, nil)
		return
	}
	if t.text != (textKeys{}) {
		defer b.compiler.claim(t.text[compiler.Exact])()
		if b.take(t, textKeys{}) {
			return
		}
	}
	b.progress(t)
	started := time.Now()
	data, err := b.runCompiler(ctx, t)
	if err == nil {
		err = b.accept(t, data, Compiled)
	}
	if failure, atFault := errors.AsType[*compiler.Error](err); atFault {
		b.reject(t, failure)
	} else if err != nil {
		b.giveUp(ctx, t, err)
		if errors.Is(err, context.DeadlineExceeded) && time.Since(started) > b.compiler.limits.Budget/2 {
			b.compiler.blobs.Put(t.cutOffKey(), nil)
		}
	}
}

func (b *batch) runCompiler(ctx context.Context, t *task) ([]byte, error) {
	shadow, err := b.shadow(t.now.files)
	if err != nil {
		return nil, err
	}
	header := t.unit.Precompiled
	precompiled := header != nil && shadow == nil && b.inTree(header).Kind == Current
	output, err := b.compiler.inTurn(ctx, b.runner.Compile, compiler.Job{Command: t.now.Command, Shadow: shadow, Precompiled: precompiled})
	if err != nil {
		return nil, err
	}
	if err := objfile.Strip(output.Data); err != nil {
		return nil, err
	}
	if !t.now.Preprocesses() {
		t.text, err = b.recordWithoutText(ctx, t, output.Read)
		if err != nil {
			return nil, err
		}
	} else if b.savedSinceStart(output.Read) {
		return nil, errSaved
	}
	for leeway, key := range t.text {
		switch {
		case key == cache.Key{}:
		case leeway == int(compiler.Exact):
			b.compiler.blobs.Put(key, output.Data)
		default:
			b.compiler.blobs.Put(key, t.text[compiler.Exact][:])
		}
	}
	return output.Data, nil
}

// recordWithoutText names an object by its whole command and all the files that went into it.
func (b *batch) recordWithoutText(ctx context.Context, t *task, read []string) (textKeys, error) {
	if reason := b.waitsOn(t.unit, read); reason != "" {
		return textKeys{}, errors.New(reason)
	}
	key, err := b.manifestKey(ctx, t.now)
	for _, path := range read {
		if file := t.now.files.text(path); file != nil && err == nil {
			var inputs []string
			inputs, err = assemblerInputs(t.now, []byte(file.content))
			read = append(read, inputs...)
		}
	}
	if err != nil {
		return textKeys{}, err
	}
	entry, err := b.record(key, t.now, manifestEntry{Read: read})
	return entry.Text, err
}

// reject records a compile error, unless the build would not meet it.
func (b *batch) reject(t *task, failure *compiler.Error) {
	source := b.plan.Relative(t.unit.Source)
	file := t.now.files.text(t.unit.Source)
	switch {
	case failure.Header != "" && !b.wasInSources(t.unit, failure.Header) && b.steps.MayMakeHeader(t.product, failure.Header, t.now.SearchDirs()):
		t.Reason = source + " waits on a custom command for " + failure.Header
	case file != nil && compiler.UsesModules([]byte(file.code())):
		t.Reason = fmt.Sprintf("%s could not be compiled: %v", source, errModules)
	case b.savedSinceStart(append(b.read(t.unit), failure.File)):
		b.giveUp(context.Background(), t, errSaved)
	default:
		t.outcome = outcome{Evidence: Evidence{Broken, source + " does not compile"}, err: failure}
	}
}

// wasInSources reports whether the unit's last compile found a header among files that no step makes.
func (t *tree) wasInSources(unit *build.Unit, header string) bool {
	path := t.foundBefore(unit, header)
	return path != "" && !fspath.Within(t.plan.BuildDir, path) && !t.sourceFile(path).generated
}
