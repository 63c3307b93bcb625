package cmakeparse

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph/build"
)

const mostRows, rowsSize = 2000, 1 << 30

// Variant is a configuration of a project, given by how it departs from the user's own.
type Variant struct {
	// Settings are cache variables, as given to -D.
	Settings map[string]string
	// Preset names a configure preset, and Toolchain a toolchain file.
	Preset, Toolchain string
	// Listfiles holds other text for files, by absolute path.
	Listfiles map[string]string
}

// Variants configures a tree's project in other ways, without touching the project or the tree.
type Variants struct {
	tree    *buildTree
	presets *presetFiles
	timeout time.Duration
	choices settings
	// generated lists what the tree's own configure and custom commands put in its build folder.
	generated []string
	options   []build.Option
	// saved is the tree's record, or nil, and latest that of the last run.
	saved  *record
	latest atomic.Pointer[record]
	// results holds those of checks, which are good only while the system stays as it is.
	results *scratch
}

// NewVariants works out which entries of a tree's cache the user chose, which can take several runs of CMake.
// Each run has the time limit, unless that is 0. The caller must Close the result.
func NewVariants(ctx context.Context, tree *Tree, timeout time.Duration) (*Variants, error) {
	t, err := openTree(tree.BuildDir)
	if err != nil {
		return nil, err
	}
	t.config = tree.Config
	v := &Variants{tree: t, presets: readPresets(t), timeout: timeout, saved: loadRecord(t.buildDir)}
	v.latest.Store(v.saved)
	if v.results, err = openTemporary(); err != nil {
		return nil, fmt.Errorf("there is no place to configure variants in: %w", err)
	}
	path := v.recordPath("choices")
	r := v.loadCurrent(path, t)
	if r != nil {
		v.choices = r.Choices
	} else if v.choices, r, err = v.findChoices(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot tell which settings of %s were chosen: %w", t.buildDir, trialError(err)), v.Close())
	} else if r != nil {
		r.Choices = v.choices
		r.saveAs(path, zip.Deflate)
	}
	r = cmp.Or(r, &record{})
	v.generated, v.options = v.generatedIn(tree, r), r.Options
	return v, nil
}

// generatedIn takes the record of a fresh run with the user's choices.
func (v *Variants) generatedIn(tree *Tree, fresh *record) []string {
	paths := slices.Collect(maps.Keys(fresh.Overlay))
	if h, ok := tree.read.History.(*history); ok {
		paths = slices.AppendSeq(paths, maps.Keys(h.generations()))
	}
	run := newFreshRun(v.tree, v.saved, v.choices)
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || strings.Contains(path, "/CMakeFiles/") || !run.leavesOut(fspath.Resolved(path))
	})
}

// Options returns those of a fresh configure with the user's choices. The tree's own plan is from a later run,
// and so lacks any that the project declares only while it is unset.
func (v *Variants) Options() []build.Option { return v.options }

// Close removes the scratch folder, and the oldest records and copies if there are too many.
func (v *Variants) Close() error {
	if path := v.recordPath(""); path != "" {
		stamps := map[string]stamp{}
		for _, file := range newFiles().entries(filepath.Dir(path), "") {
			stamps[file] = stampOf(os.Stat(file))
		}
		for _, file := range beyond(stamps, mostRows, rowsSize) {
			_ = os.Remove(file)
		}
		trimCache(filepath.Dir(cachePath(v.tree.buildDir)))
	}
	return v.results.close()
}

// Command returns the arguments of cmake, but for -B, that configure the variant afresh.
func (v *Variants) Command(variant Variant) []string {
	w, _ := v.planRow(variant, v.choices)
	args := []string{"-S", v.tree.sourceDir, "-G", w.generator}
	if name := cmp.Or(variant.Preset, w.preset.name); name != "" {
		args = append(args, "--preset", name)
	}
	return append(args, w.given.args()...)
}

// Configure returns the tree that a fresh configure of the variant would give in the user's build folder.
// If CMake refuses, the error is a *ConfigureError. It is safe for concurrent use.
func (v *Variants) Configure(ctx context.Context, variant Variant) (*Tree, error) {
	w, err := v.planRow(variant, v.choices)
	if err != nil {
		return nil, err
	}
	user, path := *v.tree, ""
	user.files, user.preset = newFiles(), w.preset
	if len(variant.Listfiles) == 0 {
		path = v.recordPath(fmt.Sprintf("%q", []any{w.generator, w.preset.env, w.preset.settings.args(), w.given.args()}))
	}
	if r := v.loadCurrent(path, &user); r != nil {
		if tree, err := v.treeOf(w, r); !errors.Is(err, errDamagedRecord) {
			return tree, err
		}
	}
	started := time.Now()
	r, reached, err := v.run(ctx, w, variant.Listfiles)
	if refusal, ok := errors.AsType[*ConfigureError](err); ok {
		if r = v.refusal(&user, refusal, reached.files, started); r == nil {
			return nil, refusal
		}
	} else if err != nil {
		return nil, trialError(err)
	}
	r.saveAs(path, zip.Deflate)
	return v.treeOf(w, r)
}

// refusal makes the record of a run that failed. It returns nil if its inputs are unknown or were edited meanwhile.
func (v *Variants) refusal(t *buildTree, err *ConfigureError, listfiles []string, started time.Time) *record {
	r := &record{Failure: cmp.Or(err.Output, "CMake gave no reason"), Seed: t.cache}
	r.noteInputs(t, slices.Concat(listfiles, t.configureInputs(), t.preset.files))
	if len(listfiles) == 0 || slices.ContainsFunc(r.Inputs, func(in input) bool { return in.Stamp.Time > started.UnixNano() }) {
		return nil
	}
	for i, in := range r.Inputs {
		r.Inputs[i].Own = t.isOwnListfile(in.Path)
	}
	r.Variables = r.variables(t)
	return r
}

func (v *Variants) treeOf(w row, r *record) (*Tree, error) {
	if r.Failure != "" {
		return nil, &ConfigureError{BuildDir: v.tree.buildDir, Output: r.Failure}
	}
	t, err := w.tree(v.tree, r)
	if err != nil {
		return nil, err
	}
	changed := *r
	changed.Overlay = maps.Clone(r.Overlay)
	maps.DeleteFunc(changed.Overlay, func(path, text string) bool {
		present, err := t.files.text(path)
		return err == nil && present == text
	})
	plan, err := changed.plan(t, false)
	if err != nil {
		return nil, err
	}
	made := plan.History.(*history).generations
	plan.Absent = slices.DeleteFunc(slices.Clone(v.generated), func(path string) bool {
		if _, written := r.Overlay[path]; written {
			return true
		}
		_, generated := made()[path]
		return generated
	})
	return treeOf(plan, nil)
}

// run configures a row from nothing.
func (v *Variants) run(ctx context.Context, w row, texts map[string]string) (*record, reached, error) {
	if v.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, v.timeout, fmt.Errorf("CMake did not finish within %s", v.timeout))
		defer cancel()
	}
	t := *v.tree
	t.files, t.preset = newFiles(), w.preset
	given := settings(merged(w.preset.settings, w.given))
	for name, value := range isolation {
		given[name] = setting{Value: value}
	}
	if _, set := given["CMAKE_MAKE_PROGRAM"]; !set && w.generator == t.cache["CMAKE_GENERATOR"] {
		given["CMAKE_MAKE_PROGRAM"] = setting{"FILEPATH", t.cache["CMAKE_MAKE_PROGRAM"]}
	}
	fresh := newFreshRun(&t, v.saved, given)
	fresh.results = fmt.Sprintf("%s/%.8x-", v.results.root, sha256.Sum256(fmt.Appendf(nil, "%q %q", w.preset.env, given[toolchainVariable].Value)))
	fresh.args = append(fresh.args, "-G"+w.generator)
	plain := fresh.args
	if _, taken := given[checksVariable]; !taken && t.cache.atLeast("3.21") {
		fresh.args = append(slices.Clone(plain), "-D"+checksVariable+"="+t.path(checksFile))
	}
	copied, err := openCopy(&t, v.latest.Load(), fresh)
	if err != nil {
		return nil, reached{}, err
	}
	defer func() { _ = copied.close() }()
	r, err := copied.configure(ctx, variant{texts: texts})
	// An error inside the replaced try_compile may be its fault, as when the project replaces it too.
	if refusal, ok := errors.AsType[*ConfigureError](err); ok && strings.Contains(refusal.Output, filepath.Base(checksFile)) {
		fresh.args = plain
		r, err = copied.configure(ctx, variant{texts: texts})
	}
	if ctx.Err() != nil {
		return nil, reached{}, context.Cause(ctx)
	} else if err != nil {
		return nil, fresh.reached, err
	}
	r.Variables, r.Unused = r.variables(&t), fresh.reached.unused
	v.latest.Store(&record{Beside: r.Beside, Outputs: r.Outputs, StartsEarly: r.StartsEarly, Inputs: r.Inputs})
	return r, fresh.reached, nil
}

// searchVariable matches the environment variables that CMake's own searches and compiler detection read.
var searchVariable = lazyRegexp(`^(CC|CXX|FC|ASM|(CMAKE_|PKG_CONFIG|CUDA|HIP)\w*|\w*(FLAGS|PATH|_ROOT|_ROOT_DIR))=`)

// systemPaths change when a package is installed or removed.
var systemPaths = []string{"/etc/ld.so.cache", "/usr/bin", "/usr/include", "/usr/local/include"}

// recordPath names a record by what made it, apart from the inputs that it lists. It is empty if there is no cache.
func (v *Variants) recordPath(subject string) string {
	tree := cachePath(v.tree.buildDir)
	if tree == "" {
		return ""
	}
	env := slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(entry string) bool { return !searchVariable().MatchString(entry) })
	system := convert(systemPaths, func(path string) stamp { return stampOf(os.Stat(path)) })
	sum := sha256.Sum256(fmt.Appendln(nil, tree, subject, env, system))
	return filepath.Join(filepath.Dir(filepath.Dir(tree)), "variants", fmt.Sprintf("%.12x%s", sum, recordSuffix))
}

func (v *Variants) loadCurrent(path string, t *buildTree) *record {
	r := readRecord(path)
	if r == nil || !maps.Equal(r.Seed, t.cache) || !r.current(t) || (match{Variables: r.Variables}).variablesChanged(t) {
		return nil
	}
	return r
}
